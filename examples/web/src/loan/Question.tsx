/** One page of the journey. Its boxes hold text, and the machine reads and checks it. */

import { describeForm, formatForm, type Issue } from "@trax-sm/runtime";
import { formValidator } from "@trax-sm/runtime/react";
import { type FormEvent, useState } from "react";
import { flushSync } from "react-dom";
import { type Boxes, Field } from "./Field";
import { application, type LoanFlow, type Page } from "./machine";

interface Props {
  flow: LoanFlow;
  page: Page;
  hrefTo: (page: Page) => string;
  hrefOnward: string;
}

export function Question({ flow, page, hrefTo, hrefOnward }: Props) {
  const [parseIssues, setParseIssues] = useState<Issue[]>([]);
  const answer = flow.context[page] ?? flow.setAside[page];
  const boxes = (flow.forms[page] ?? formatForm(application, page, answer)) as Boxes;
  const refusedIssues = flow.problem?.trigger === page ? flow.problem.issues : [];
  const storedIssue = flow.progress.pages[page]?.issue;
  const previous = flow.progress.before(page);

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    // The validator goes by the server's clock, where `parseForm` has the device's.
    const read = formValidator(flow, page)["~standard"].validate(boxes);
    // Each render is flushed, so that the first invalid box can be found and focused below.
    flushSync(() => setParseIssues((read.issues ?? []) as Issue[]));
    if (!read.issues) {
      const input = read.value as never;
      const isTaken = flow.can(page, input);
      flushSync(() => void flow.send(page, input));
      if (isTaken) {
        location.assign(hrefOnward);
        return;
      }
    }
    form.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }

  return (
    <form noValidate onSubmit={submit}>
      <Field
        field={describeForm(application, page)}
        path={[]}
        value={boxes}
        onChange={(edited) => flow.keepForm(page, edited, boxes)}
        issues={[...parseIssues, ...refusedIssues, ...(storedIssue ? [storedIssue] : [])]}
        clashes={flow.clashes.filter((clash) => clash.trigger === page)}
        choose={flow.choose}
      />
      <div className="actions">
        {previous && <a href={hrefTo(previous)}>Back</a>}
        {/* The second click of a double click would answer the next page before it is read. */}
        <button
          type="submit"
          className="primary"
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          Continue
        </button>
      </div>
    </form>
  );
}
