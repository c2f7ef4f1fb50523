// @vitest-environment happy-dom

import { expect, test, vi } from "vitest";
import { programOf } from "../../src/engine/program.js";
import { parseForm } from "../../src/index.js";
import { focus, inReview, loaded } from "../support/controller.js";
import { order, orderWith, pen, permit } from "../support/machines.js";
import { pass, withFakeTimers } from "../support/server.js";

withFakeTimers();

function hide() {
  vi.spyOn(document, "hidden", "get").mockReturnValue(true);
  document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}

test("typing is stored once, when it pauses", async () => {
  const { server, flow } = await loaded(order);
  for (const sku of ["p", "pe", "pen"]) {
    flow().keepForm("Add", { sku });
    await pass(399);
  }
  expect(flow()).toMatchObject({ status: "saving", forms: { Add: { sku: "pen" } } });
  await pass(1);
  expect(server.calls).toMatchObject([{ route: "PUT forms Add", body: { sku: "pen" } }]);
  expect(flow().status).toBe("saved");
});

test("a form is copied as JSON, so an empty number field is stored too", async () => {
  const { server, flow } = await loaded(order);
  const values = { sku: "p", quantity: Number.NaN };
  flow().keepForm("Add", values);
  values.sku = "changed";
  await pass(400);
  expect(server.draft.forms).toEqual({ Add: { sku: "p", quantity: null } });
});

test("saveNow does not wait for the pause", async () => {
  const { server, flow } = await loaded(order);
  flow().keepForm("Add", pen);
  flow().saveNow();
  await pass();
  expect([server.draft.forms, flow().status]).toEqual([{ Add: pen }, "saved"]);
});

test("null drops a form", async () => {
  const { server, flow } = await loaded(order);
  flow().keepForm("Add", pen);
  await pass(400);
  flow().keepForm("Add", null);
  expect(flow().forms.Add).toBeUndefined();
  await pass(400);
  expect(server.draft.forms).toEqual({});
});

test("hiding the page stores the typing at once, in a request that outlives it", async () => {
  const { server, flow } = await loaded(order);
  flow().keepForm("Add", pen);
  hide();
  await pass();
  expect(server.calls).toMatchObject([{ route: "PUT forms Add", keepalive: true }]);
});

test("leaving the page does not wait for a slow request", async () => {
  const { server, flow } = await loaded(order);
  server.delays = [5000];
  flow().send("Add", pen);
  flow().keepForm("Remove", { sku: "p" });
  window.dispatchEvent(new Event("pagehide"));
  await pass();
  expect(server.draft.forms).toEqual({ Remove: { sku: "p" } });
});

test("nor does it wait for a step that is to be retried", async () => {
  const { server, flow } = await loaded(order);
  server.repliesToLose = 1;
  flow().send("Add", pen);
  await pass();
  flow().keepForm("Remove", { sku: "p" });
  window.dispatchEvent(new Event("pagehide"));
  expect(server.routes).toEqual(["POST advance", "POST advance", "PUT forms Remove"]);
});

test("the last listener's going stores the typing at once", async () => {
  const { server, flow, unsubscribe } = await loaded(order);
  flow().keepForm("Add", pen);
  unsubscribe();
  await pass();
  expect(server.draft.forms).toEqual({ Add: pen });
});

test("typing that the server refuses stays, unsaved, and is tried again on focus", async () => {
  const { server, flow } = await loaded(order);
  server.refusals = ["too-large"];
  flow().keepForm("Add", pen);
  await pass(400);
  await pass(60_000);
  expect(flow()).toMatchObject({ status: "unsaved", forms: { Add: pen } });
  expect(server.calls).toHaveLength(1);
  focus();
  await pass();
  expect(flow()).toMatchObject({ status: "saved", problem: undefined, forms: { Add: pen } });
});

test.each([
  ["newer typing stays", { sku: "bo" }, { sku: "bo" }],
  ["a form dropped on sending gets the input back", null, pen],
])("when a step is refused, %s", async (_, typed, kept) => {
  const { server, flow } = await loaded(order);
  server.refusals = ["guard-failed"];
  flow().send("Add", pen);
  flow().keepForm("Add", typed);
  await pass();
  expect(flow().forms.Add).toEqual(kept);
});

test("steady typing is stored as it goes", async () => {
  const { server, flow } = await loaded(order);
  for (let keys = 1; keys <= 40; keys++) {
    flow().keepForm("Add", { sku: "x".repeat(keys) });
    await pass(250);
    expect(keys - (server.draft.forms.Add?.sku.length ?? 0)).toBeLessThan(12);
  }
  expect(server.calls).toHaveLength(5);
});

test("typing for a page that is answered elsewhere is dropped, and that is reported", async () => {
  const { server, flow } = await loaded(permit);
  flow().keepForm("organiser", { name: "Mine" });
  server.advance("organiser", { name: "Theirs", kind: "company" });
  await pass(400);
  expect([flow().forms, server.draft.forms]).toEqual([{}, {}]);
  expect(flow().problem?.undone).toEqual([{ trigger: "organiser", input: { name: "Mine" } }]);
});

test("a refused step's money comes back as a form holds it, in major units", async () => {
  const amount = { type: "integer", money: { currency: "GBP", digits: 2 } };
  const tip = { type: "object", properties: { amount }, required: ["amount"] };
  const { triggers } = programOf(order).document;
  const machine = orderWith({}, { triggers: { ...triggers, Back: tip } } as object);
  const { server, flow } = await inReview(machine);
  server.refusals = ["guard-failed"];
  await flow().send("Back", { amount: 1250 } as never);
  expect(parseForm(machine, "Back", flow().forms.Back)).toMatchObject({ input: { amount: 1250 } });
});

test("a commit clears the typing, and no late form follows it", async () => {
  const { server, flow } = await inReview();
  flow().keepForm("Add", pen);
  flow().send("Pay");
  await pass();
  await pass(1000);
  expect(flow().forms).toEqual({});
  expect(server.routes).toEqual(["POST send"]);
});

test("a commit on another device is shown, and so is the typing that came too late", async () => {
  const { server, flow } = await inReview();
  server.advance("Pay", { receipt: "r-1" });
  flow().keepForm("Add", pen);
  await pass(400);
  expect(flow()).toMatchObject({ state: "Paid", status: "saved" });
  expect([flow().forms, flow().problem?.undone]).toEqual([{}, [{ trigger: "Add", input: pen }]]);
});

test("a reset clears the forms at once, and a refused one brings them back", async () => {
  const { server, flow } = await inReview();
  await flow().send("Pay");
  flow().keepForm("Restart", {});
  await pass(400);
  flow().keepForm("Remove", { sku: "p" });
  server.refusals = ["guard-failed"];
  flow().send("Restart");
  expect(flow().forms).toEqual({});
  await pass();
  expect(flow().forms).toEqual({ Restart: {}, Remove: { sku: "p" } });
});
