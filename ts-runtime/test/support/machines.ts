// The example machines, and variants of the order for what they do not show.

import { createCheckoutMachine } from "../../../machines/checkout/checkout.g.js";
import { createLoanMachine } from "../../../machines/loan/loan.g.js";
import { createOrderMachine } from "../../../machines/order/order.g.js";
import { createPermitMachine } from "../../../machines/permit/permit.g.js";
import { programOf } from "../../src/engine/program.js";
import { machineFromIr } from "../../src/index.js";
import type { Document, EdgeIr } from "../../src/ir/document.js";

export const checkout = createCheckoutMachine();
export const loan = createLoanMachine();
export const order = createOrderMachine();
export const permit = createPermitMachine();

export const pen = { sku: "pen", quantity: 1 } as const;
export const book = { sku: "book", quantity: 1 } as const;

/** The order, with these keys changed on the edge of each trigger. */
export function orderWith(changes: Record<string, Partial<EdgeIr>>, keys?: Partial<Document>) {
  const { document } = programOf(order);
  const edges = document.edges.map((edge) => ({ ...edge, ...changes[edge.trigger] }));
  return machineFromIr({ ...document, edges, ...keys });
}

const request = {
  type: "object",
  properties: { card: { type: "string" }, remember: { type: "boolean", default: false } },
  required: ["card", "remember"],
};

export const orderByCard = orderWith({ Pay: { effect: { name: "charge", request } } });
