/** The frame of any flow: its steps, whether it is saved, and the last refusal. */

import type { Rejected } from "@trax-sm/runtime";
import type { Status } from "@trax-sm/runtime/client";
import { type ReactNode, useEffect, useRef } from "react";
import { inWords } from "./format";

const STATUS: Record<Status, string> = {
  loading: "Loading…",
  saving: "Saving…",
  saved: "Saved",
  pending: "Processing…",
  offline: "Offline, will retry",
  unsaved: "Not saved",
};

interface Props {
  flow: {
    status: Status;
    loaded: boolean;
    storage: string;
    forms: object;
    problem: (Rejected & { undone: { trigger: string; input: unknown }[] }) | undefined;
  };
  name: string;
  steps: { label: string; isCurrent: boolean; isDone: boolean }[];
  title: string;
  children: ReactNode;
}

export function Wizard({ flow, name, steps, title, children }: Props) {
  const { status, loaded, storage, forms, problem } = flow;
  const position = steps.findIndex((step) => step.isCurrent);
  // An issue about a field is shown beside that field.
  const alert = problem && !problem.issues.some(({ path }) => path.length) && (
    <p role="alert" className="problem" ref={reveal}>
      {problem.message}
    </p>
  );
  // Withdrawn typing that has not come back as a form is shown, so that it can be copied.
  const lost = problem?.undone.filter(({ trigger, input }) => input && !(trigger in forms)) ?? [];
  return (
    <main className="wizard">
      <header>
        <h1>{name}</h1>
        <p role="status" className={`status ${status}`}>
          {STATUS[status]}
          {status === "offline" && storage === "memory" && ". Keep this tab open."}
        </p>
      </header>
      <ol className="steps" aria-label="Steps">
        {steps.map(({ label, isCurrent, isDone }) => (
          <li key={label} className={isDone ? "done" : ""} aria-current={loaded && isCurrent}>
            <span>{label}</span>
          </li>
        ))}
      </ol>
      {loaded ? (
        <section className="card" key={title}>
          {position >= 0 && (
            <p className="eyebrow">
              Step {position + 1} of {steps.length}
            </p>
          )}
          <Title>{title}</Title>
          {alert}
          {lost.length > 0 && (
            <p className="clash">Not saved: “{inWords(lost.map(({ input }) => input))}”</p>
          )}
          {children}
        </section>
      ) : (
        alert
      )}
    </main>
  );
}

/** Scrolls to an alert, since on a phone it may be a screen away from the button that caused it. */
function reveal(alert: HTMLElement | null) {
  alert?.scrollIntoView({ block: "nearest" });
}

/** Takes the focus, so that a screen reader announces each new step. */
function Title({ children }: { children: string }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <h2 ref={heading} tabIndex={-1}>
      {children}
    </h2>
  );
}
