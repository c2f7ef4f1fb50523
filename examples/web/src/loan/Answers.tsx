/** Every answer in words, for the applicant and for the reviewer. */

import { type Snapshot, type Summary, summarize } from "@trax-sm/runtime";
import type { ApplicationSpec } from "../../../../machines/application/application.g";
import { application, type Page } from "./machine";

// A sent application is in a state with no journey, so `progress` cannot give its pages' titles.
const TITLES: Record<Page, string> = {
  applicant: "About you",
  address: "Address",
  spouse: "Spouse",
  dependants: "Dependants",
  work: "Work",
  amount: "Loan",
};

interface Props {
  snapshot: Snapshot<ApplicationSpec>;
  hrefTo?: (page: Page) => string;
}

export function Answers({ snapshot: { context }, hrefTo }: Props) {
  const answered = (Object.keys(TITLES) as Page[]).filter((page) => context[page]);
  return answered.map((page) => (
    <div className="answer" key={page}>
      <h3>{TITLES[page]}</h3>
      <div>
        <dl>{summarize(application, page, context[page]).flatMap((each) => lines(each))}</dl>
      </div>
      {hrefTo && (
        <a href={hrefTo(page)} aria-label={`Change: ${TITLES[page]}`}>
          Change
        </a>
      )}
    </div>
  ));
}

/** A question and its answer, followed by those of the questions inside it. */
function lines({ name, label, text, parts }: Summary, within = ""): React.JSX.Element[] {
  const key = `${within}.${name}`;
  const own = (
    <div key={key} className="line">
      <dt>{label}</dt>
      <dd>{text || "None"}</dd>
    </div>
  );
  const inner = parts.flatMap((part) => lines(part, key));
  const isOnlyAHeading = !text && parts.length > 0;
  return isOnlyAHeading ? inner : [own, ...inner];
}
