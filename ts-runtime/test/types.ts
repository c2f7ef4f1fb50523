// Checked by `npm run check`, and never run: each @ts-expect-error is a test.

import { expectTypeOf } from "vitest";
import type { PermitAnswer, PermitPage } from "../../machines/permit/permit.g.js";
import { createClient } from "../src/client/index.js";
import { type Json, machineFromIr, type NoInput, parseForm, type Snapshot } from "../src/index.js";
import { formValidator, useMachine } from "../src/react/index.js";
import { replayDifferential } from "../src/testing/index.js";
import { loan, order, pen, permit } from "./support/machines.js";

interface Shop {
  id: "shop";
  states: { Open: { note: string } };
  triggers: { Note: { text?: string }; Free: Record<string, Json>; Close: NoInput; Pay: { id: 1 } };
  effects: { Pay: { card: string } };
}

const shop = machineFromIr<Shop>("");
const cart = order.initial();

export function aStateNarrowsItsContext() {
  if (cart.state === "Paid") expectTypeOf(cart.context.receipt).toEqualTypeOf<string>();
  // @ts-expect-error only Paid has a receipt
  cart.context.receipt;
  // @ts-expect-error there is no such state
  cart.state === "Payed";
  // @ts-expect-error there is no such field
  cart.context.total;
  // @ts-expect-error it is another machine's snapshot
  loan.serialize(cart);
}

export function okNarrowsAResult() {
  const result = order.rehydrate("");
  if (result.ok) expectTypeOf(result.snapshot).toEqualTypeOf<typeof cart>();
  else expectTypeOf(result.code).toEqualTypeOf<string>();
  // @ts-expect-error a refusal has no snapshot
  result.snapshot;
}

export function anInputIsRequiredOptionalOrForbidden() {
  order.advance(cart, "Add", pen, { now: new Date() });
  order.advance(cart, "Next", undefined, { now: new Date() });
  shop.advance(shop.initial(), "Note");
  shop.advance(shop.initial(), "Note", { text: "a" });
  shop.advance(shop.initial(), "Free", { any: [1] });
  // @ts-expect-error there is no such trigger
  order.advance(cart, "Nxet");
  // @ts-expect-error the input is required
  order.advance(cart, "Add");
  // @ts-expect-error the input is forbidden
  order.advance(cart, "Next", {});
  // @ts-expect-error a field is missing
  order.can(cart, "Add", { sku: "pen" });
  // @ts-expect-error a field has the wrong value
  order.can(cart, "Add", { sku: "mug", quantity: 1 });
  // @ts-expect-error a field is unknown
  order.can(cart, "Add", { ...pen, colour: "red" });
  // @ts-expect-error an optional input is still typed
  shop.advance(shop.initial(), "Note", { text: 1 });
}

export function withoutASpecAllIsLoose() {
  const machine = machineFromIr("", { customGuards: { has: (context) => context.x === 1 } });
  expectTypeOf(machine.initial()).toEqualTypeOf<Snapshot>();
  machine.advance(machine.initial(), "Anything");
  machine.advance(machine.initial(), "Anything", 5);
  replayDifferential(order, "");
  // @ts-expect-error a guard gives a boolean
  machineFromIr("", { customGuards: { has: () => "yes" } });
}

export function useTypedFlows() {
  const flow = useMachine(order, { url: "/drafts", id: "a" });
  if (flow.state === "Paid") expectTypeOf(flow.context.receipt).toEqualTypeOf<string>();
  const { state, context } = flow;
  if (state === "Paid") expectTypeOf(context.receipt).toEqualTypeOf<string>();
  expectTypeOf(flow.forms.Add?.quantity).toEqualTypeOf<number | undefined>();
  expectTypeOf(useMachine(shop).forms.Pay?.card).toEqualTypeOf<string | undefined>();
  const address = useMachine(loan).forms.EnterAddress?.address;
  if (address) expectTypeOf(address.city).toEqualTypeOf<string | undefined>();
  flow.send("Add", pen);
  flow.send("Pay");
  useMachine(shop).send("Pay", { card: "4242" });
  // @ts-expect-error only Paid has a receipt
  flow.context.receipt;
  // @ts-expect-error there is no such state
  flow.state === "Payed";
  // @ts-expect-error there is no such trigger
  flow.send("Nxet");
  // @ts-expect-error the input is required
  flow.send("Add");
  // @ts-expect-error the input is forbidden
  flow.can("Next", pen);
  // @ts-expect-error an effect's result is not the client's to give
  flow.send("Pay", { receipt: "invented" });
  // @ts-expect-error this effect's request is required
  useMachine(shop).send("Pay");
  // @ts-expect-error there is no such trigger
  flow.keepForm("Nxet", {});
  // @ts-expect-error there is no such trigger
  flow.validator("Nxet");
  // @ts-expect-error there is no such trigger
  formValidator(flow, "Nxet");
  // @ts-expect-error there is no such trigger
  parseForm(order, "Nxet", {});
  // @ts-expect-error a stored draft needs an id
  useMachine(order, { url: "/drafts" });
  // @ts-expect-error it is another machine's snapshot
  useMachine(loan, { snapshot: cart });
}

export function theClientIsTypedToo() {
  const client = createClient(order, { url: "/drafts" });
  client.advance("a", { trigger: "Next" });
  // @ts-expect-error the input is required
  client.advance("a", { trigger: "Add" });
  // @ts-expect-error the input is forbidden
  client.advance("a", { trigger: "Next", input: pen });
  // @ts-expect-error the trigger has no effect
  client.send("a", { trigger: "Next", token: "t" });
  // @ts-expect-error a send needs the token that the user saw
  client.send("a", { trigger: "Pay" });
}

export function useJourneyTypesItsPages() {
  const flow = useMachine(permit);
  flow.send("before_you_start", {});
  flow.send("stalls", { items: [{ trader: "A" }] });
  // @ts-expect-error a page to read asks nothing
  flow.send("before_you_start", { read: true });
  // @ts-expect-error the answer lacks a question
  flow.send("organiser", { name: "A" });
  // @ts-expect-error there is no such page
  flow.send("organizer", { name: "A", kind: "person" });
  expectTypeOf<PermitAnswer<"music">>().toEqualTypeOf<{ ending_hour: number }>();

  const progress = permit.progress(flow);
  expectTypeOf(progress.next).toEqualTypeOf<PermitPage | null>();
  // @ts-expect-error Submit is a trigger, but no page
  progress.after("Submit");
  // @ts-expect-error there is no such section
  progress.sections[0]?.name === "safety";
  // @ts-expect-error a page that is off the path has no entry
  progress.pages.stalls.status;
}
