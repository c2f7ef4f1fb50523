/** The controls of the stand-ins in stand_ins.py. A real app has neither. */

import { forgetUnsent } from "@trax-sm/runtime/client";
import { useEffect, useState } from "react";
import { api, user } from "./api";

interface Account {
  behaviour: string;
  is_signed_in: boolean;
}

function useAccount() {
  const [account, setAccount] = useState<Account>();
  const call = (method: string, body?: object) =>
    // If the request fails, the account that is shown stays as it was.
    api<Account>(method, "stand-in/account", body).then(setAccount, () => {});
  // biome-ignore lint/correctness/useExhaustiveDependencies: it loads once
  useEffect(() => void call("GET"), []);
  return [account, (changes: Partial<Account>) => call("PUT", changes)] as const;
}

export function SignIn() {
  const [account, change] = useAccount();
  const hasEnded = account?.is_signed_in === false;
  return (
    <aside className="sign-in" aria-label="Stand-in sign-in">
      <p>
        <strong>Stand-in sign-in.</strong> <span>No password: anyone can be anyone.</span>
      </p>
      {/* Switching signs out, and nothing of the last person's stays in this browser. */}
      <form onSubmit={forgetUnsent}>
        <input name="user" aria-label="Signed in as" defaultValue={user} required />
        <button type="submit">Switch</button>
        <button type="button" onClick={() => change({ is_signed_in: hasEnded })}>
          {hasEnded ? "Renew" : "Expire"}
        </button>
      </form>
    </aside>
  );
}

const BEHAVIOURS = { approve: "Approves", slow: "Is slow", decline: "Declines" };

export function Provider() {
  const [account, change] = useAccount();
  const chosen = account?.behaviour;
  return (
    <fieldset className="provider" disabled={!chosen}>
      <legend>The stand-in payment provider</legend>
      {Object.entries(BEHAVIOURS).map(([behaviour, label]) => (
        <label key={behaviour}>
          <input
            type="radio"
            name="behaviour"
            checked={behaviour === chosen}
            onChange={() => change({ behaviour })}
          />
          {label}
        </label>
      ))}
    </fieldset>
  );
}
