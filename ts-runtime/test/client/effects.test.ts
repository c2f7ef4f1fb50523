// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { focus, inReview, loaded } from "../support/controller.js";
import { book, order, orderByCard, orderWith, pen } from "../support/machines.js";
import { pass, withFakeTimers } from "../support/server.js";

withFakeTimers();

test("an effect is never predicted, and no other step is taken meanwhile", async () => {
  const { server, flow } = await inReview();
  server.delays = [1000];
  flow().send("Pay");
  expect(flow()).toMatchObject({ state: "Review", status: "pending" });
  expect([flow().can("Pay"), flow().can("Back")]).toEqual([false, false]);
  await pass(1000);
  expect(flow()).toMatchObject({ state: "Paid", status: "saved", context: { receipt: "r-1" } });
});

test("a double click is one send", async () => {
  const { server, flow } = await inReview();
  const verdicts = await Promise.all([flow().send("Pay"), flow().send("Pay")]);
  expect(verdicts).toMatchObject([{ ok: true }, { ok: true }]);
  expect(server.routes).toEqual(["POST send"]);
});

test("after a lost reply the draft is loaded, and the effect is not repeated", async () => {
  const { server, flow } = await inReview();
  server.repliesToLose = 1;
  expect(await flow().send("Pay")).toMatchObject({ snapshot: { state: "Paid" } });
  await pass(60_000);
  expect(flow()).toMatchObject({ state: "Paid", status: "saved", problem: undefined });
  expect(server.routes).toEqual(["POST send", "GET"]);
});

test("an effect that arrives after it was given up for lost is still shown", async () => {
  const { server, flow } = await inReview();
  server.refusals = ["unavailable"];
  expect(await flow().send("Pay")).toMatchObject({ code: "transport-error" });
  await pass(2000);
  server.advance("Pay", { receipt: "late" });
  await pass(2000);
  expect(flow()).toMatchObject({ state: "Paid", problem: undefined });
});

test("an effect that never arrives is looked for only for a while", async () => {
  const { server, flow } = await inReview();
  server.refusals = ["unavailable"];
  await flow().send("Pay");
  for (let second = 0; second < 60; second++) await pass(1000);
  expect(server.routes).toEqual(["POST send", ...Array(15).fill("GET")]);
  expect(flow()).toMatchObject({ status: "saved", problem: { code: "transport-error" } });
});

test("an awaiting effect gives its data, and a later decline is reported", async () => {
  const { server, flow } = await inReview();
  server.effect = "awaiting";
  await flow().send("Pay");
  expect(flow()).toMatchObject({ status: "pending", awaiting: { url: "/confirm" } });
  await pass();
  server.settle("declined");
  await pass(2000);
  expect(flow()).toMatchObject({ awaiting: null, problem: { code: "declined", trigger: "Pay" } });
});

test("an effect does not wait for ever behind a slow step", async () => {
  const { server, flow } = await loaded(order);
  server.delays = [20_000];
  flow().send("Add", book);
  flow().send("Next");
  const verdict = flow().send("Pay");
  await pass(10_000);
  expect(await verdict).toMatchObject({ code: "not-sent" });
  await pass(10_000);
  expect([flow().state, flow().status, server.attempts]).toEqual(["Review", "saved", []]);
});

test("an unmounted controller starts no effect", async () => {
  const { server, flow, unsubscribe } = await loaded(order);
  flow().send("Add", book);
  flow().send("Next");
  const queued = flow().send("Pay");
  unsubscribe();
  await pass();
  const verdicts = [await queued, await flow().send("Pay")];
  expect(verdicts).toMatchObject([{ code: "not-sent" }, { code: "not-sent" }]);
  expect([server.draft.snapshot.state, server.attempts]).toEqual(["Review", []]);
});

test("a commit is not shown before it is stored, and offline it is refused", async () => {
  const { server, flow } = await loaded(orderWith({}, { committed: ["Review", "Paid"] }));
  await flow().send("Add", book);
  server.down = true;
  window.dispatchEvent(new Event("offline"));
  expect(await flow().send("Next")).toMatchObject({ code: "not-sent" });
  await pass();
  server.down = false;
  await pass(8000);
  expect(server.draft.snapshot.state).toBe("Cart");
  const verdict = flow().send("Next");
  expect(flow()).toMatchObject({ state: "Cart", status: "pending" });
  expect(await verdict).toMatchObject({ snapshot: { state: "Review" } });
});

test("a decline gives its reason, and the next try has the new token", async () => {
  const { server, flow } = await inReview();
  server.effect = "declined";
  await flow().send("Pay");
  await pass();
  expect(flow()).toMatchObject({ state: "Review", status: "saved", problem: { code: "declined" } });
  server.effect = { receipt: "r-2" };
  expect(await flow().send("Pay")).toMatchObject({ snapshot: { context: { receipt: "r-2" } } });
});

test("a send that is already running is waited out", async () => {
  const { server, flow } = await inReview();
  server.effect = "effect-in-progress";
  const verdict = flow().send("Pay");
  await pass();
  expect(flow()).toMatchObject({ status: "pending", problem: undefined });
  server.settle({ receipt: "r-1" });
  await pass(2000);
  expect(await verdict).toMatchObject({ ok: true });
});

test("after a failed delivery the draft is pending, and only the effect can be sent", async () => {
  const { server, flow } = await inReview();
  server.effect = "delivery-failed";
  await flow().send("Pay");
  await pass();
  expect(flow()).toMatchObject({ status: "pending", problem: { code: "delivery-failed" } });
  expect([flow().can("Pay"), flow().can("Back")]).toEqual([true, false]);
  server.advance("Pay", { receipt: "recovered" });
  await pass(2000);
  expect(flow()).toMatchObject({ state: "Paid", status: "saved", problem: undefined });
});

test("another device's effect is polled until it settles, and no longer", async () => {
  const { server, flow } = await inReview();
  server.draft.pending = true;
  focus();
  await pass();
  await pass(2000);
  expect(flow().status).toBe("pending");
  server.advance("Pay", { receipt: "r-1" });
  await pass(2000);
  await pass(60_000);
  expect(flow().state).toBe("Paid");
  expect(server.routes).toEqual(["GET", "GET", "GET"]);
});

test("a draft that cannot be loaded until its effect has ended is polled too", async () => {
  const { server, flow } = await inReview();
  server.refusals = ["effect-in-progress"];
  focus();
  await pass();
  server.advance("Pay", { receipt: "r-1" });
  await pass(2000);
  expect(flow()).toMatchObject({ state: "Paid", problem: undefined });
});

test("can makes only the checks that come before the effect", async () => {
  const receipt = { test: ["eq", ["get", ["var", "input"], "receipt"], "r-1"], message: "Late." };
  const never = { test: false, message: "Early." };
  const late = await inReview(orderWith({ Pay: { guards: [receipt] } }));
  const early = await inReview(orderWith({ Pay: { guards: [receipt, never] } }));
  expect([late.flow().can("Pay"), early.flow().can("Pay")]).toEqual([true, false]);
});

test("a request is checked and sent, and never kept as a form", async () => {
  const { server, flow } = await loaded(orderByCard);
  flow().send("Add", pen);
  flow().send("Next");
  expect(await flow().send("Pay", {})).toMatchObject({ issues: [{ path: ["card"] }] });
  server.effect = "declined";
  await flow().send("Pay", { card: "4242" });
  await pass(1000);
  expect(server.calls.at(-1)?.body.request).toEqual({ card: "4242" });
  expect([flow().forms, server.draft.forms]).toEqual([{}, {}]);
});

test("a page that is left and brought back does not send the effect that was waiting", async () => {
  const { server, flow } = await loaded(order);
  server.delays = [1000];
  flow().send("Add", book);
  flow().send("Next");
  const verdict = flow().send("Pay");
  window.dispatchEvent(new Event("pagehide"));
  await pass(1000);
  expect([await verdict, server.attempts]).toMatchObject([{ code: "not-sent" }, []]);
});
