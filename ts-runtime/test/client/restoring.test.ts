// @vitest-environment happy-dom

// What becomes of the inputs of several refused steps with one trigger, which has only one form.

import { expect, test, vi } from "vitest";
import { createController } from "../../src/client/index.js";
import { button, click, loaded, watch } from "../support/controller.js";
import { book, order, pen } from "../support/machines.js";
import { pass, withFakeTimers } from "../support/server.js";

withFakeTimers();

async function refused(...inputs: { sku: "book" | "pen"; quantity: number }[]) {
  const setting = await loaded(order);
  setting.server.refusals = ["conflict"];
  await Promise.all(inputs.map((input) => setting.flow().send("Add", input)));
  await pass(400);
  return setting;
}

test("each becomes the form in its turn, as the one before is sent", async () => {
  const { server, flow } = await refused(book, pen);
  for (const input of [pen, book]) {
    expect([flow().status, flow().forms.Add, server.draft.forms.Add]).toEqual([
      "saved",
      input,
      input,
    ]);
    await flow().send("Add", input);
    await pass(400);
  }
  expect([flow().context.total_cents, localStorage.length]).toEqual([1350, 0]);
});

test("one that is still queued outlives its tab", async () => {
  const { server, unsubscribe } = await refused(book, pen);
  unsubscribe();
  vi.clearAllTimers();
  const { flow } = watch(
    createController(order, { url: "/drafts", id: "d-1", fetch: server.fetch }),
  );
  await pass();
  await flow().send("Add", pen);
  expect(flow().forms.Add).toEqual(book);
});

test("an app that drops its form after each send does not drop the next input", async () => {
  const { flow } = await refused(book, pen);
  await flow().send("Add", pen);
  flow().keepForm("Add", null);
  expect(flow().forms.Add).toEqual(book);
});

test("a person can drop each one", async () => {
  const { server, flow } = await refused(book, pen);
  for (const left of [book, undefined]) {
    await click(() => flow().keepForm("Add", null), 1, button("Cancel"));
    expect(flow().forms.Add).toEqual(left);
  }
  await pass(400);
  expect([server.draft.forms, localStorage.length]).toEqual([{}, 0]);
});

test("boxes that never showed the next input neither clash with it nor lose it", async () => {
  const { flow } = await refused(book, pen);
  await flow().send("Add", pen);
  const more = { ...pen, quantity: 5 };
  flow().keepForm("Add", more, pen);
  await pass(400);
  expect([flow().forms.Add, flow().clashes]).toEqual([more, []]);
  await flow().send("Add", more);
  expect(flow().forms.Add).toEqual(book);
});

test("an input that a later step corrected does not come back", async () => {
  const { flow } = await refused(book, { ...book, quantity: 2 });
  expect([flow().forms.Add, localStorage.length]).toEqual([{ ...book, quantity: 2 }, 0]);
});

test("a later refusal does not clash with the form that an earlier one left", async () => {
  const { server, flow } = await refused(pen);
  server.refusals = ["conflict"];
  await flow().send("Add", book);
  await pass(400);
  expect(flow()).toMatchObject({ status: "saved", forms: { Add: pen }, clashes: [] });
  await flow().send("Add", pen);
  expect(flow().forms.Add).toEqual(book);
});
