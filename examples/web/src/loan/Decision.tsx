/** Shows what became of a sent application, which the lender's records know and the draft does not. */

import { useEffect, useState } from "react";
import { api } from "../api";
import type { Application } from "../applications";
import { money, reference } from "../format";

const OUTCOMES = {
  waiting: "It is waiting for a decision.",
  approved: "It has been approved.",
  refused: "It has been refused.",
  lapsed: "It lapsed before anyone decided it. Please apply again.",
};

export function Decision({ draftId }: { draftId: string }) {
  const [application, setApplication] = useState<Application>();
  useEffect(() => {
    // If the request fails, what is shown stays until the next focus.
    const load = () =>
      api<Application>("GET", `lending/mine/${draftId}`).then(setApplication, () => {});
    load();
    addEventListener("focus", load);
    return () => removeEventListener("focus", load);
  }, [draftId]);

  if (!application) return <p className="success">We have your application.</p>;
  return (
    <p className="success">
      We have your application for {money(application.amount_cents)}. Its reference is{" "}
      <strong>{reference(application.id)}</strong>. {OUTCOMES[application.status]}
    </p>
  );
}
