/** The reviewer's page. Each button commits one act, and the rules in examples/lending do the rest. */

import { parseForm } from "@trax-sm/runtime";
import { type FormEvent, useCallback, useEffect, useState } from "react";
import { api } from "./api";
import type { Application, Loan } from "./applications";
import { day, money, reference } from "./format";
import { Answers } from "./loan/Answers";
import { application as applicationMachine } from "./loan/machine";
import { hrefOf, type Route } from "./route";

type Page = { applications: Application[]; next: string | null };

type Post = (path: string, body?: object) => Promise<object | undefined>;

export function Review({ route: [after] }: { route: Route }) {
  const [page, setPage] = useState<Page>();
  const [problem, setProblem] = useState<Error>();
  const [tickReport, setTickReport] = useState("");
  const [isBusy, setBusy] = useState(false);

  const load = useCallback(() => {
    const query = after ? `?${new URLSearchParams({ after })}` : "";
    return api<Page>("GET", `lending/applications${query}`).then(setPage, setProblem);
  }, [after]);
  useEffect(() => void load(), [load]);

  const post: Post = async (path, body) => {
    setProblem(undefined);
    setBusy(true);
    const reply = await api<object>("POST", `lending/${path}`, body).catch(setProblem);
    await load();
    setBusy(false);
    return reply ?? undefined;
  };

  async function tick() {
    const fired = await post("tick");
    const counts = Object.entries(fired ?? {}).map(([rule, count]) => `${rule} × ${count}`);
    setTickReport(fired ? `The daily tick fired ${counts.join(", ") || "no rule"}.` : "");
  }

  return (
    <main>
      <header>
        <h1>Review applications</h1>
        <button type="button" onClick={tick}>
          Run the daily tick
        </button>
      </header>
      <p role="status" className="eyebrow">
        {tickReport || "Another person must decide. Switch the sign-in above to be one."}
      </p>
      {problem && (
        <p role="alert" className="problem">
          {problem.message}
        </p>
      )}
      {page?.applications.length === 0 && <p className="card">No applications yet.</p>}
      {page?.applications.map((application) => (
        <Card key={application.id} application={application} post={post} isBusy={isBusy} />
      ))}
      <nav className="actions" aria-label="Pages">
        {after && <a href={hrefOf("review")}>Newest</a>}
        {page?.next && <a href={hrefOf("review", page.next)}>Older</a>}
      </nav>
    </main>
  );
}

function Card(props: { application: Application; post: Post; isBusy: boolean }) {
  const { application, post, isBusy } = props;
  const { id, name, applicant, amount_cents, submitted, status, reviewer, loan } = application;
  const stored = application.answers
    ? applicationMachine.rehydrate(application.answers)
    : undefined;
  const decide = (approve: boolean) => post(`applications/${id}/decision`, { approve });
  return (
    <article className="card application">
      <div>
        <h2>
          {money(amount_cents)} for {name} <span className={`badge ${status}`}>{status}</span>
        </h2>
        <small>
          {reference(id)} · Sent by {applicant} on {day(submitted)}.
          {reviewer && ` Decided by ${reviewer}.`}
        </small>
        {loan && <p>{describeLoan(loan)}</p>}
      </div>
      {status === "waiting" && (
        <fieldset disabled={isBusy}>
          <button type="button" onClick={() => decide(false)}>
            Refuse
          </button>
          <button type="button" className="primary" onClick={() => decide(true)}>
            Approve
          </button>
        </fieldset>
      )}
      {loan && loan.owed_cents > 0 && <Repayment loan={loan} post={post} isBusy={isBusy} />}
      {stored?.ok && (
        <details>
          <summary>Answers</summary>
          <Answers snapshot={stored.snapshot} />
        </details>
      )}
    </article>
  );
}

/** The amount is in a text box, since the mouse wheel changes a number box. */
function Repayment({ loan, post, isBusy }: { loan: Loan; post: Post; isBusy: boolean }) {
  const [dollars, setDollars] = useState("");
  const [issue, setIssue] = useState("");
  async function record(event: FormEvent) {
    event.preventDefault();
    // The application's page for an amount knows how to read dollars, so this borrows it.
    const read = parseForm(applicationMachine, "amount", { cents: dollars });
    setIssue(read.ok ? "" : read.message);
    if (read.ok && (await post(`loans/${loan.id}/repayments`, read.input))) {
      // The box is emptied, unless another amount has been typed meanwhile.
      setDollars((typed) => (typed === dollars ? "" : typed));
    }
  }
  return (
    <form onSubmit={record}>
      <label>
        <small>Repayment, in dollars</small>
        <input inputMode="decimal" value={dollars} onChange={(e) => setDollars(e.target.value)} />
      </label>
      <button type="submit" disabled={isBusy}>
        Record
      </button>
      {issue && (
        <p role="alert" className="issue">
          {issue}
        </p>
      )}
    </form>
  );
}

function describeLoan({ owed_cents, due, reminders, letters }: Loan): string {
  if (owed_cents <= 0) return `Repaid in full. Discharge letters: ${letters}.`;
  const owing = `${money(owed_cents)} owed, due ${day(due)}.`;
  return reminders ? `${owing} Reminders: ${reminders}.` : owing;
}
