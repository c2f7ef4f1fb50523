/** The loan application: a journey, with the draft's id and the current page in the URL. */

import { useMachine } from "@trax-sm/runtime/react";
import { useEffect } from "react";
import { drafts } from "../api";
import { hrefOf, type Route } from "../route";
import { Wizard } from "../Wizard";
import { Answers } from "./Answers";
import { Decision } from "./Decision";
import { application, type LoanFlow, type Page } from "./machine";
import { Question } from "./Question";

const CHECK = "check";

export function Loan({ route: [id = "first", asked] }: { route: Route }) {
  const flow = useMachine(application, { ...drafts, id });
  const { path, pages, next } = flow.progress;
  const hrefTo = (page: string) => hrefOf("loan", id, page);

  // A URL with no page, or with one that is off the path, leads to what is left to do.
  const page = path.find((name) => name === asked) ?? (asked === CHECK ? CHECK : (next ?? CHECK));
  useEffect(() => {
    if (flow.loaded && page !== asked) location.replace(hrefOf("loan", id, page));
  }, [flow.loaded, id, page, asked]);

  const isSent = flow.state === "Submitted";
  const steps = [
    ...path.map((name) => ({
      label: pages[name]?.title ?? name,
      isCurrent: name === page,
      isDone: pages[name]?.status === "answered",
    })),
    { label: "Check and send", isCurrent: page === CHECK && !isSent, isDone: isSent },
  ];
  const title = page === CHECK ? "Check your answers" : (pages[page]?.title ?? page);
  return (
    <Wizard
      flow={flow}
      name="Apply for a loan"
      steps={steps}
      title={isSent ? "Application sent" : title}
    >
      {isSent ? (
        <Sent flow={flow} id={id} />
      ) : page === CHECK ? (
        <Check flow={flow} hrefTo={hrefTo} />
      ) : (
        <Question flow={flow} page={page} hrefTo={hrefTo} hrefOnward={hrefOf("loan", id)} />
      )}
    </Wizard>
  );
}

function Check({ flow, hrefTo }: { flow: LoanFlow; hrefTo: (page: Page) => string }) {
  const { next, pages, path } = flow.progress;
  const unfinished = path.filter((page) => flow.forms[page] && page !== next);
  return (
    <>
      <Answers snapshot={flow} hrefTo={hrefTo} />
      {unfinished.map((page) => (
        <p key={page} className="clash">
          <a href={hrefTo(page)}>“{pages[page]?.title}” has unfinished changes</a>, which will not
          be sent.
        </p>
      ))}
      <div className="actions">
        <button type="button" onClick={() => confirm("Delete these answers?") && flow.discard()}>
          Start again
        </button>
        {next ? (
          <a href={hrefTo(next)}>Finish “{pages[next]?.title}” before you send this.</a>
        ) : (
          <button type="button" className="primary" onClick={() => flow.send("Submit")}>
            Send application
          </button>
        )}
      </div>
    </>
  );
}

function Sent({ flow, id }: { flow: LoanFlow; id: string }) {
  async function startAnother() {
    const started = await flow.startAnother();
    if (started.ok) location.assign(hrefOf("loan", started.id));
    else alert(started.message);
  }
  return (
    <>
      <Decision key={id} draftId={id} />
      <Answers snapshot={flow} />
      <div className="actions">
        <button type="button" onClick={startAnother}>
          Start another
        </button>
      </div>
    </>
  );
}
