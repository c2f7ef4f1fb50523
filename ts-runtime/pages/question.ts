/** Enhances a page of questions: before it is posted, shows its errors and saves its typing. */

import { describeForm, type Issue, parseForm } from "../src/index.js";
import { readBoxes } from "./boxes.js";
import { clearMended, showIssues, showSummary } from "./problems.js";
import type { Question, Site } from "./site.js";
import { hasFiles, keepTyping } from "./typing.js";

export function enhanceQuestion(site: Site, form: HTMLFormElement, question: Question): void {
  const { machine, locale } = site;
  const { page, draft } = question;
  const description = describeForm(machine, page);
  const read = () => readBoxes(form, description);
  const typing = draft && keepTyping(site, form, { ...question, draft }, read);
  let phase: "editing" | "waiting" | "posting" = "editing";
  let lastRefused: string | undefined;

  function issues(): readonly Issue[] {
    const now = site.now();
    const parsed = parseForm(machine, page, read(), { locale, now });
    if (!parsed.ok) return parsed.issues;
    const flow = typing?.flow();
    if (!flow?.loaded || !flow.progress.path.includes(page)) return [];
    const { version, state, context } = flow;
    const snapshot = { machine: machine.id, version, state, context };
    const result = machine.advance(snapshot, page, parsed.input, { now });
    return result.ok ? [] : result.issues;
  }

  /** Shows any errors. If the same boxes are sent twice, the server gets to judge them. */
  function showsErrors(): boolean {
    const boxes = JSON.stringify(read());
    const found = boxes === lastRefused || hasFiles(form) ? [] : issues();
    if (!found.length) return false;
    lastRefused = boxes;
    showIssues(site, form, found);
    return true;
  }

  function showsClash(): boolean {
    const button = form.querySelector<HTMLElement>(".clash button");
    button?.focus();
    return !!button;
  }

  /** Saves first, since the server takes stored typing that differs from a post for a conflict. */
  async function postOnceStored(submitter: HTMLElement | null): Promise<void> {
    phase = "waiting";
    await typing?.settled();
    // A form cannot be submitted from inside its own submit event.
    await new Promise((resolve) => setTimeout(resolve));
    // Both must agree, since a browser that is offline can still reach a server on localhost.
    if (!navigator.onLine && typing?.flow().status === "offline") {
      showSummary(site, [site.say("unsaved.offline")]);
    } else if (!showsClash()) {
      phase = "posting";
      typing?.leave();
      form.requestSubmit(submitter);
    }
    phase = "editing";
  }

  form.addEventListener("submit", (event) => {
    if (phase === "posting") return;
    event.preventDefault();
    const isAnswer = !event.submitter?.hasAttribute("name");
    if (phase === "waiting" || showsClash() || (isAnswer && showsErrors())) return;
    postOnceStored(event.submitter);
  });

  form.addEventListener("input", ({ target }) => {
    if (form.querySelector(".invalid")) clearMended(form, issues());
    if (target instanceof HTMLInputElement && target.files) checkSize(target);
  });
  form.dataset.enhanced = "";
}

/** Refuses a file that is too large before the person has waited for it to upload. */
function checkSize(input: HTMLInputElement): void {
  const { maxBytes, tooLarge = "" } = input.dataset;
  input.setCustomValidity((input.files?.[0]?.size ?? 0) > Number(maxBytes) ? tooLarge : "");
}
