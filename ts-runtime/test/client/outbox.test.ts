// @vitest-environment happy-dom

// There are no Web Locks here, as on a page that is not secure. tests/browser has the real ones.

import { expect, test, vi } from "vitest";
import { createController, forgetUnsent } from "../../src/client/index.js";
import { focus, watch } from "../support/controller.js";
import { book, order, orderWith, pen } from "../support/machines.js";
import { Router } from "../support/router.js";
import { pass, serve, withFakeTimers } from "../support/server.js";

withFakeTimers();

const DAY_MS = 24 * 60 * 60 * 1000;

/** A tab that took two steps and typed while offline, and was then closed. */
async function leftUnsent(more = {}, serverTime = () => Date.now()) {
  const { server, options } = serve(order);
  server.now = serverTime;
  const { flow, unsubscribe } = watch(createController(order, { ...options, ...more }));
  await pass();
  server.down = true;
  flow().send("Add", book);
  flow().send("Add", pen);
  flow().keepForm("Remove", { sku: "p" });
  await pass();
  const { storage } = flow();
  unsubscribe();
  vi.clearAllTimers();
  server.down = false;

  async function visit(machine: object = order) {
    const { flow } = watch(createController(machine as typeof order, options));
    await pass();
    await pass();
    return flow();
  }
  return { server, visit, storage };
}

test("the next visit stores what was left, and erases it", async () => {
  const { server, visit, storage } = await leftUnsent();
  expect([storage, localStorage.length]).toEqual(["device", 1]);
  expect(await visit()).toMatchObject({ status: "saved", context: { total_cents: 1350 } });
  expect([server.draft.forms, localStorage.length]).toEqual([{ Remove: { sku: "p" } }, 0]);
});

test("another owner neither sees nor sends it, and it waits for its own", async () => {
  const { server, visit } = await leftUnsent();
  server.signedIn = new Router(order, "other");
  expect(await visit()).toMatchObject({ status: "saved", context: { lines: [] } });
  expect(server.signedIn.draft.revision).toBe(1);
  server.signedIn = server;
  expect((await visit()).context.total_cents).toBe(1350);
});

test("after a deploy the steps become forms", async () => {
  const { server, visit } = await leftUnsent();
  server.schemaHash = "next";
  const flow = await visit(orderWith({}, { schemaHash: "next" }));
  expect(flow.problem).toMatchObject({ undone: [{ input: book }, { input: pen }] });
  expect([flow.context.lines, server.draft.forms.Add]).toEqual([[], pen]);
});

test.each([
  ["at sign-out", forgetUnsent],
  ["after a week", () => vi.spyOn(Date, "now").mockReturnValue(Date.now() + 7 * DAY_MS)],
  ["if it is damaged", () => localStorage.setItem(localStorage.key(0) as string, "{")],
])("it is erased %s", async (_, happen) => {
  const { server, visit } = await leftUnsent();
  happen();
  await visit();
  expect([server.draft.revision, localStorage.length]).toEqual([1, 0]);
});

test("signing out also stops what an open page has yet to send", async () => {
  const { server, options } = serve(order);
  const { flow } = watch(createController(order, options));
  await pass();
  flow().keepForm("Add", pen);
  forgetUnsent();
  await pass(1000);
  expect([flow().forms, server.draft.forms, localStorage.length]).toEqual([{}, {}, 0]);
});

test("asked to, it keeps nothing on the device, and a remount still finds the work", async () => {
  const { visit, storage } = await leftUnsent({ storage: "memory" });
  expect([storage, localStorage.length]).toEqual(["memory", 0]);
  expect((await visit()).context.total_cents).toBe(1350);
});

test("what someone else types in the owner's tab is not kept as the owner's", async () => {
  const { server, options } = serve(order);
  const { flow } = watch(createController(order, options));
  await pass();
  server.signedIn = new Router(order, "other");
  focus();
  await pass();
  flow().keepForm("Add", pen);
  expect([flow().problem?.code, localStorage.length]).toEqual(["owner-mismatch", 0]);
  server.signedIn = server;
  focus();
  await pass(1000);
  expect([flow().status, server.draft.forms]).toEqual(["saved", {}]);
});

test.each([
  ["was a year slow, and has been put right", -365, 0],
  ["has been put a year ahead", 0, 365],
])("it is kept if the device's clock %s", async (_, before, after) => {
  const time = Date.now();
  const device = vi.spyOn(Date, "now").mockReturnValue(time + before * DAY_MS);
  const { visit } = await leftUnsent({}, () => time);
  device.mockReturnValue(time + after * DAY_MS);
  expect((await visit()).context.total_cents).toBe(1350);
});

test("a credential that never comes holds the work up no longer than a lost reply", async () => {
  const { options } = serve(order);
  const headers = vi.fn(async () => ({}));
  const { flow } = watch(createController(order, { ...options, headers }));
  await pass();
  headers.mockReturnValueOnce(new Promise(() => {}));
  flow().send("Add", book);
  await pass(30_000);
  expect(flow().status).toBe("offline");
  await pass(250);
  expect(flow()).toMatchObject({ status: "saved", context: { total_cents: 1200 } });
});
