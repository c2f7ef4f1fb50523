// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { click, inReview, loaded } from "../support/controller.js";
import { book, order, pen } from "../support/machines.js";
import { pass, withFakeTimers } from "../support/server.js";

withFakeTimers();

/** A tap as Safari reports it, which is with a count of one however quick it is. */
async function tap<T>(timeStamp: number, handle: () => T): Promise<T> {
  const down = new PointerEvent("pointerdown", { pointerType: "touch" });
  window.dispatchEvent(Object.defineProperty(down, "timeStamp", { value: timeStamp }));
  window.dispatchEvent(new MouseEvent("click", { detail: 1 }));
  const result = handle();
  await pass();
  return result;
}

test("a double tap on Next does not pay, and a later tap does", async () => {
  const { flow } = await loaded(order);
  await flow().send("Add", book);
  await tap(1000, () => flow().send("Next"));
  expect(await tap(1200, () => flow().send("Pay"))).toMatchObject({ code: "not-sent" });
  expect(await tap(2000, () => flow().send("Pay"))).toMatchObject({ ok: true });
});

test("a second click does not pay even if its handler first waits for a card", async () => {
  const { flow } = await loaded(order);
  await flow().send("Add", book);
  await click(() => flow().send("Next"));
  await click(() => {}, 2);
  await pass(2000);
  expect(await flow().send("Pay")).toMatchObject({ code: "not-sent" });
});

test("an impatient press on Pay does not restart the order whose receipt then appears", async () => {
  const { server, flow } = await inReview();
  server.delays = [1000];
  flow().send("Pay");
  window.dispatchEvent(new PointerEvent("pointerdown", { pointerType: "mouse" }));
  await pass(1000);
  expect(await flow().send("Restart")).toMatchObject({ code: "conflict" });
  expect(flow().state).toBe("Paid");
});

test("a press does not clear the news of an undone step before it can be read", async () => {
  const { server, flow } = await loaded(order);
  server.advance("Add", book);
  await flow().send("Add", pen);
  await click(() => flow().send("Next"));
  expect(flow()).toMatchObject({ state: "Review", problem: { undone: [{ input: pen }] } });
  await pass(2000);
  expect(flow().problem).toBeUndefined();
});
