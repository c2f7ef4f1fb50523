/** The measured step of each plain machine in XState, with the same guard and the same change. */

import { assign, createMachine } from "xstate";

const PRICE_CENTS = { book: 1200, pen: 150 };

function withLine({ context, event: { sku, quantity } }) {
  const others = context.lines.filter((line) => line.sku !== sku);
  const lines = [...others, { sku, quantity, unit_cents: PRICE_CENTS[sku] }];
  const total_cents = lines.reduce((sum, line) => sum + line.quantity * line.unit_cents, 0);
  return { lines, total_cents };
}

const TRANSITIONS = {
  turnstile: {
    guard: ({ event }) => ["quarter", "dollar"].includes(event.coin),
    actions: assign(({ event }) => ({ paidWith: event.coin })),
  },
  checkout: { guard: ({ context }) => context.items.length > 0 },
  order: { actions: assign(withLine) },
  loan: {
    guard: ({ context, event }) => event.amount_cents <= 4 * context.employment.income_cents,
    actions: assign(({ event }) => ({ amount_cents: event.amount_cents })),
  },
};

/** The same event also leads back, so that a running actor can take the step again and again. */
export function machineBetween(before, trigger, after) {
  const leadingTo = (target) => ({ on: { [trigger]: { target, ...TRANSITIONS[before.machine] } } });
  return createMachine({
    initial: before.state,
    context: before.context,
    states: { [after.state]: leadingTo(before.state), [before.state]: leadingTo(after.state) },
  });
}
