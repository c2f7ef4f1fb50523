// A plain app on the documented API, with no care of its own, for the tests in tests/browser/client.

import { standardSchemaResolver } from "@hookform/resolvers/standard-schema";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { useForm } from "react-hook-form";
import { machineFromIr } from "../../src/index.js";
import type { Value } from "../../src/ir/values.js";
import { type Flow, formValidator, useMachine } from "../../src/react/index.js";

const query = new URLSearchParams(location.search);
const machine = machineFromIr(await (await fetch(`/ir/${query.get("machine")}`)).json());
const options = {
  url: `${query.get("server") ?? ""}/drafts`,
  id: "d",
  credentials: "include",
} as const;

function Order({ flow }: { flow: Flow }) {
  const { lines, total_cents }: Value = flow.context;
  const quantity = (lines[0]?.quantity ?? 0) + 1;
  const isInReview = flow.state === "Review";
  const { send } = flow;
  async function payByCard() {
    await new Promise((giveCard) => Object.assign(window, { giveCard }));
    send("Pay");
  }
  async function payWithSavedCard() {
    await Promise.resolve();
    send("Pay");
  }
  return (
    <>
      <button type="button" onClick={() => flow.send(isInReview ? "Pay" : "Next")}>
        {isInReview ? `Pay $${total_cents / 100}` : "Next"}
      </button>
      <button type="button" onClick={() => flow.send("Add", { sku: "book", quantity })}>
        Add
      </button>
      <button type="button" onClick={() => flow.send("Back")}>
        Back
      </button>
      <button type="button" onClick={payByCard}>
        Pay by card
      </button>
      <button type="button" onClick={payWithSavedCard}>
        Pay with the saved card
      </button>
      <p id="total">{total_cents / 100}</p>
    </>
  );
}

function Form({ flow, trigger, names }: { flow: Flow; trigger: string; names: string[] }) {
  const form = useForm<Value>({
    resolver: standardSchemaResolver(formValidator(flow, trigger) as Value),
    defaultValues: flow.forms[trigger],
  });
  const branch = form.watch("contact.by");
  const errorAt = (name: string) => form.getFieldState(name, form.formState).error?.message;
  return (
    <form
      onChange={() => flow.keepForm(trigger, form.getValues())}
      onSubmit={form.handleSubmit((input) => flow.send(trigger, input))}
    >
      {[...names, ...(branch ? [`contact.${branch}`] : [])].map((name) => (
        <p key={name}>
          <input aria-label={name} {...form.register(name, { valueAsNumber: name === "age" })} />
          <span id={`${name}-error`}>{errorAt(name)}</span>
        </p>
      ))}
      <button type="submit">{trigger}</button>
    </form>
  );
}

function Notes({ flow }: { flow: Flow }) {
  return (
    <>
      <button type="button" onClick={() => flow.send("Next")}>
        Next
      </button>
      <Form flow={flow} trigger="Write" names={["title", "body"]} />
      <Form
        flow={flow}
        trigger="Register"
        names={["name", "age", "email", "since", "contact.by"]}
      />
    </>
  );
}

function Draft() {
  const flow = useMachine(machine, options);
  Object.assign(window, { flow });
  const Shown = machine.id === "order" ? Order : Notes;
  return (
    <>
      {flow.status !== "loading" && <Shown flow={flow} />}
      <p id="state">{flow.state}</p>
      <p id="status">{flow.status}</p>
      <p id="problem">{flow.problem?.code}</p>
      <p id="storage">{flow.storage}</p>
    </>
  );
}

function App() {
  const [isMounted, setMounted] = useState(true);
  return (
    <>
      <button type="button" onClick={() => setMounted(!isMounted)}>
        {isMounted ? "Unmount" : "Mount"}
      </button>
      <main>{isMounted && <Draft />}</main>
    </>
  );
}

createRoot(document.body.appendChild(document.createElement("div"))).render(<App />);
