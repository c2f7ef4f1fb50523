// @vitest-environment happy-dom

import { describe, expect, test } from "vitest";
import { button, click, finishClick, focus, inReview, loaded } from "../support/controller.js";
import { book, order, pen } from "../support/machines.js";
import { pass, withFakeTimers } from "../support/server.js";

withFakeTimers();

/** A tap as Safari reports it, which is with a count of one however quick it is. */
async function tap<T>(timeStamp: number, handle: () => T): Promise<T> {
  const down = new PointerEvent("pointerdown", { pointerType: "touch" });
  window.dispatchEvent(Object.defineProperty(down, "timeStamp", { value: timeStamp }));
  return finishClick(handle);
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

const addPenElsewhere = (server: Awaited<ReturnType<typeof inReview>>["server"]) => {
  server.advance("Back");
  server.advance("Add", pen);
  server.advance("Next");
};

test("nobody pays for a change that a refresh brings in during the click", async () => {
  const { server, flow } = await inReview();
  addPenElsewhere(server);
  focus();
  expect(await flow().send("Pay")).toMatchObject({ code: "conflict" });
  expect(server.charges).toEqual([]);
});

test("nobody pays for a change that a form's reply brings in", async () => {
  const { server, flow } = await inReview();
  addPenElsewhere(server);
  flow().keepForm("Add", {});
  await pass(400);
  expect(await click(() => flow().send("Pay"))).toMatchObject({ code: "conflict" });
  expect(server.charges).toEqual([]);
});

test("nobody pays for a change that a repeated step's reply brings in", async () => {
  const { server, flow } = await loaded(order);
  await flow().send("Add", book);
  await pass();
  server.repliesToLose = 1;
  flow().send("Next");
  await pass();
  addPenElsewhere(server);
  await pass(250);
  expect(await click(() => flow().send("Pay"))).toMatchObject({ code: "conflict" });
  expect(server.charges).toEqual([]);
});

test("nobody pays for a change that comes while the handler waits for a card", async () => {
  const { server, flow } = await inReview();
  const pressed = await click(flow);
  addPenElsewhere(server);
  focus();
  await pass();
  await pass(2000);
  expect(await pressed.send("Pay")).toMatchObject({ code: "conflict" });
  expect(await click(() => pressed.send("Pay"))).toMatchObject({ ok: true });
});

test("a script pays for the flow that it has just read, after a click on the background", async () => {
  const { server, flow } = await inReview();
  await click(() => {}, 1, document.body);
  addPenElsewhere(server);
  focus();
  await pass();
  expect(await flow().send("Pay")).toMatchObject({ ok: true });
});

test("a script makes the decision that a change from elsewhere has opened up", async () => {
  const { server, flow } = await loaded(order);
  await click(() => flow().send("Add", book));
  server.advance("Next");
  focus();
  await pass();
  expect(await flow().send("Pay")).toMatchObject({ ok: true });
});

/** Lets a dearer order arrive, and then waits for this long. */
async function raisePrice(server: Parameters<typeof addPenElsewhere>[0], milliseconds: number) {
  addPenElsewhere(server);
  focus();
  await pass();
  await pass(milliseconds);
}

test.each([1, 2])("two waiting handlers both refuse a change (click count %i)", async (count) => {
  const { server, flow } = await inReview();
  const handlers = [await click(flow), await click(flow, count)];
  await raisePrice(server, 2000);
  for (const pressed of handlers) await pressed.send("Pay");
  expect([server.charges, flow().problem?.code]).toEqual([[], "conflict"]);
  expect(await click(() => flow().send("Pay"))).toMatchObject({ ok: true });
});

test("a later click does not vouch for a handler that is still waiting", async () => {
  const { server, flow } = await inReview();
  const pressed = await click(flow);
  await raisePrice(server, 2000);
  await click(() => {}, 1, button("Help"));
  expect(await pressed.send("Pay")).toMatchObject({ code: "conflict" });
});

test("a double click that began just after a change pays by neither click", async () => {
  const { server, flow } = await inReview();
  await raisePrice(server, 400);
  const first = await click(flow);
  await pass(200);
  for (const pressed of [first, await click(flow, 2)]) await pressed.send("Pay");
  expect(server.charges).toEqual([]);
});

test("a triple click on the step before does not pay through a handler that waits", async () => {
  const { server, flow } = await loaded(order);
  await flow().send("Add", book);
  await click(() => flow().send("Next"));
  for (const pressed of [await click(flow, 2), await click(flow, 3)]) await pressed.send("Pay");
  expect(server.charges).toEqual([]);
});

test("a double click whose handlers wait is one attempt, even if it is declined", async () => {
  const { server, flow } = await inReview();
  server.effect = "declined";
  for (const pressed of [await click(flow), await click(flow, 2)]) await pressed.send("Pay");
  expect([server.attempts.length, flow().problem?.code]).toEqual([1, "declined"]);
});

test.each([
  ["Pay", 1],
  ["Check your order", 0],
])("a double click that began on %s makes %i payments", async (label, payments) => {
  const { server, flow } = await inReview();
  const changing = button(label);
  await click(() => changing.replaceChildren("Pay"), 1, changing);
  await (await click(flow, 2, changing)).send("Pay");
  expect(server.charges).toHaveLength(payments);
});

test("the slower handler of a double click puts no problem on the receipt", async () => {
  const { flow } = await inReview();
  for (const pressed of [await click(flow), await click(flow, 2)]) await pressed.send("Pay");
  expect(flow()).toMatchObject({ state: "Paid", problem: undefined });
});

describe("a handler that waits", () => {
  type Setting = Awaited<ReturnType<typeof inReview>>;
  /** The ways in which a handler can reach `send`. Each gives its call, to make after the wait. */
  const WAYS: Record<string, (flow: Setting["flow"]) => () => unknown> = {
    "the flow that it began with": (flow) => {
      const pressed = flow();
      return () => pressed.send("Pay");
    },
    "a destructured send": (flow) => {
      const { send } = flow();
      return () => send("Pay");
    },
    "the latest flow": (flow) => () => flow().send("Pay"),
  };

  const tile = () => document.body.appendChild(document.createElement("div"));

  describe.each(Object.entries(WAYS))("and then calls %s", (_, handlerOf) => {
    const pressPay = ({ flow }: Setting) => click(() => handlerOf(flow));
    const clickElsewhere = () => click(() => {}, 1, button("Help"));

    test("pays if nothing has changed, whatever is clicked meanwhile", async () => {
      const setting = await inReview();
      const pay = await pressPay(setting);
      await clickElsewhere();
      expect(await pay()).toMatchObject({ ok: true });
    });

    test("does not pay a changed price after an unrelated click, and a new press does", async () => {
      const setting = await inReview();
      const pay = await pressPay(setting);
      await raisePrice(setting.server, 2000);
      await clickElsewhere();
      expect(await pay()).toMatchObject({ code: "conflict" });
      expect([setting.server.charges, setting.flow().problem?.code]).toEqual([[], "conflict"]);
      expect(await (await pressPay(setting))()).toMatchObject({ ok: true });
    });

    test.each([1, 2])("does not pay a changed price for %i presses on no button", async (count) => {
      const { server, flow } = await inReview();
      const on = tile();
      const press = () => click(() => handlerOf(flow), 1, on);
      const handlers = [];
      while (handlers.length < count) handlers.push(await press());
      await raisePrice(server, 2000);
      for (const pay of handlers) expect(await pay()).toMatchObject({ code: "conflict" });
      expect(await (await press())()).toMatchObject({ ok: true });
    });

    test("does not pay a changed price after it has taken a step", async () => {
      const setting = await loaded(order);
      await setting.flow().send("Add", book);
      const pay = await click(() => {
        setting.flow().send("Next");
        return handlerOf(setting.flow);
      });
      // Another tab of this browser reports each of its steps as it lands.
      for (const [trigger, input] of [["Back"], ["Add", pen], ["Next"]] as const) {
        setting.server.advance(trigger, input);
        focus();
        await pass(1000);
      }
      expect(await pay()).toMatchObject({ code: "conflict" });
      expect(await (await pressPay(setting))()).toMatchObject({ ok: true });
    });

    test.each([false, true])("does not pay by a late step (taken already: %s)", async (isTaken) => {
      const { server, flow } = await loaded(order);
      await flow().send("Add", book);
      const pay = await click(() => handlerOf(flow), 1, tile());
      server.advance("Add", pen);
      if (isTaken) server.advance("Next");
      focus();
      await pass(2000);
      await flow().send("Next");
      expect(await pay()).toMatchObject({ code: "conflict" });
    });

    test("is not vouched for by an unrelated button that is being held down", async () => {
      const setting = await inReview();
      const pay = await pressPay(setting);
      await raisePrice(setting.server, 2000);
      const down = new PointerEvent("pointerdown", { pointerType: "mouse", bubbles: true });
      button("Help").dispatchEvent(down);
      expect(await pay()).toMatchObject({ code: "conflict" });
    });

    test("is not vouched for by a click that follows another handler's refusal", async () => {
      const setting = await inReview();
      const [first, second] = [await pressPay(setting), await pressPay(setting)];
      await raisePrice(setting.server, 2000);
      await first();
      await clickElsewhere();
      expect(await second()).toMatchObject({ code: "conflict" });
    });

    test("is refused only once for clicks that had nothing to do with it", async () => {
      const setting = await inReview();
      for (let clicks = 0; clicks < 5; clicks++) await clickElsewhere();
      await raisePrice(setting.server, 2000);
      for (let presses = 0; presses < 2; presses++) await (await pressPay(setting))();
      expect(setting.server.charges).toHaveLength(1);
    });

    test("does not pay for a double click on Next after an unrelated click", async () => {
      const setting = await loaded(order);
      await setting.flow().send("Add", book);
      await click(() => setting.flow().send("Next"), 1, button("Next"));
      const pay = await click(() => handlerOf(setting.flow), 2);
      await clickElsewhere();
      await pay();
      expect(setting.server.charges).toEqual([]);
    });
  });

  test("after taking a step does not pay a changed price with a destructured send", async () => {
    const { server, flow } = await loaded(order);
    const { send } = flow();
    await send("Add", book);
    await click(() => send("Next"));
    await raisePrice(server, 2000);
    await click(() => {}, 1, button("Help"));
    expect(await send("Pay")).toMatchObject({ code: "conflict" });
  });
});

test("a destructured send pays at the first press for a change that has been seen", async () => {
  const { server, flow } = await inReview();
  const { send } = flow();
  await click(() => {}, 1, button("Help"));
  await raisePrice(server, 2000);
  expect(await click(() => send("Pay"))).toMatchObject({ ok: true });
});

describe("a call that no press caused, after a double click", () => {
  test("is told that it was not sent, and its next try is", async () => {
    const { flow } = await loaded(order);
    await flow().send("Add", book);
    await click(() => flow().send("Next"));
    await click(() => {}, 2, document.body);
    await flow().send("Pay");
    expect(flow().problem).toMatchObject({ code: "not-sent", trigger: "Pay" });
    expect(await flow().send("Pay")).toMatchObject({ ok: true });
  });

  test("counts if the double click only selected a word", async () => {
    const { flow } = await loaded(order);
    await flow().send("Add", book);
    for (const count of [1, 2]) await click(() => {}, count, document.body);
    await flow().send("Next");
    expect(await flow().send("Pay")).toMatchObject({ ok: true });
  });

  test("counts if a key that repeated was let go outside the page", async () => {
    const { flow } = await inReview();
    for (const repeat of [false, true]) {
      document.body.dispatchEvent(
        new KeyboardEvent("keydown", { key: " ", repeat, bubbles: true }),
      );
    }
    expect(await flow().send("Pay")).toMatchObject({ ok: true });
  });
});
