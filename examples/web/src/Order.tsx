/** An order: a cart, a review and a payment. The machine holds every price and rule. */

import { type Flow, useMachine } from "@trax-sm/runtime/react";
import { createOrderMachine, type OrderSpec } from "../../../machines/order/order.g";
import { drafts } from "./api";
import { money } from "./format";
import { Provider } from "./standIns";
import { Wizard } from "./Wizard";

const order = createOrderMachine();

const TITLES = { Cart: "What would you like?", Review: "Check and pay", Paid: "Thank you" };

type Props = { flow: Flow<OrderSpec> };

export function Order() {
  const flow = useMachine(order, { ...drafts, id: "cart" });
  const steps = [
    { label: "Cart", isCurrent: flow.state === "Cart", isDone: flow.state !== "Cart" },
    { label: "Payment", isCurrent: flow.state === "Review", isDone: flow.state === "Paid" },
  ];
  return (
    <Wizard flow={flow} name="Your order" steps={steps} title={TITLES[flow.state]}>
      {flow.state === "Cart" && (
        <>
          <ul className="rows">
            <Product flow={flow} sku="book" />
            <Product flow={flow} sku="pen" />
            <Total flow={flow} />
          </ul>
          <div className="actions">
            <button type="button" className="primary" onClick={() => flow.send("Next")}>
              Review order
            </button>
          </div>
        </>
      )}
      {flow.state === "Review" && (
        <>
          <Bill flow={flow} />
          <Provider />
          <div className="actions">
            <button type="button" disabled={!flow.can("Back")} onClick={() => flow.send("Back")}>
              Back
            </button>
            {/* This button need not be disabled, since a second click joins the first payment. */}
            <button type="button" className="primary" onClick={() => flow.send("Pay")}>
              {flow.status === "pending" ? "Paying…" : `Pay ${money(flow.context.total_cents)}`}
            </button>
          </div>
        </>
      )}
      {flow.state === "Paid" && (
        <>
          <p className="success">
            Paid. Your receipt is <strong>{flow.context.receipt}</strong>.
          </p>
          <Bill flow={flow} />
          <button type="button" onClick={() => flow.send("Restart")}>
            Start a new order
          </button>
        </>
      )}
    </Wizard>
  );
}

function Product({ flow, sku }: Props & { sku: "book" | "pen" }) {
  const quantity = flow.context.lines.find((line) => line.sku === sku)?.quantity ?? 0;
  const setQuantity = (to: number) =>
    to > 0 ? flow.send("Add", { sku, quantity: to }) : flow.send("Remove", { sku });
  // Only the machine has the price list, so this asks it what an order of one would cost.
  const one = order.advance(order.initial(), "Add", { sku, quantity: 1 });
  return (
    <li>
      <p>
        <strong className="sku">{sku}</strong>
        {one.ok && <small>{money(one.snapshot.context.total_cents)} each</small>}
      </p>
      <div className="stepper">
        <button
          type="button"
          aria-label={`Remove a ${sku}`}
          disabled={!flow.can("Remove", { sku })}
          onClick={() => setQuantity(quantity - 1)}
        >
          −
        </button>
        <output aria-label={`Number of ${sku}s`}>{quantity}</output>
        <button
          type="button"
          aria-label={`Add a ${sku}`}
          disabled={!flow.can("Add", { sku, quantity: quantity + 1 })}
          onClick={() => setQuantity(quantity + 1)}
        >
          +
        </button>
      </div>
    </li>
  );
}

function Bill({ flow }: Props) {
  return (
    <ul className="rows">
      {flow.context.lines.map(({ sku, quantity, unit_cents }) => (
        <li key={sku}>
          <span className="sku">
            {sku} × {quantity}
          </span>
          {money(quantity * unit_cents)}
        </li>
      ))}
      <Total flow={flow} />
    </ul>
  );
}

function Total({ flow }: Props) {
  return (
    <li className="total">
      <span>Total</span> {money(flow.context.total_cents)}
    </li>
  );
}
