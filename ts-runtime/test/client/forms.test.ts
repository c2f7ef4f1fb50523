// @vitest-environment happy-dom

import { describe, expect, test, vi } from "vitest";
import { programOf } from "../../src/engine/program.js";
import { parseForm } from "../../src/index.js";
import { click, focus, inReview, loaded } from "../support/controller.js";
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

describe("typing from elsewhere that has been heard of", () => {
  async function heard() {
    const setting = await loaded(order);
    setting.flow().keepForm("Add", { sku: "", note: "" });
    await pass(400);
    setting.server.keepForm("Add", { sku: "", note: "their text" });
    focus();
    await pass();
    return setting;
  }

  test.each([
    ["boxes that missed it", { sku: "p", note: "" }, { sku: "p", note: "their text" }],
    ["boxes that show it", { sku: "p", note: "their text" }, { sku: "p", note: "their text" }],
    ["an edit of it", { sku: "", note: "their tex" }, { sku: "", note: "their tex" }],
  ])("merges with %s", async (_, typed, stored) => {
    const { server, flow } = await heard();
    flow().keepForm("Add", typed);
    await pass(400);
    expect([server.draft.forms.Add, flow().forms.Add]).toEqual([stored, stored]);
    expect(flow()).toMatchObject({ status: "saved", clashes: [] });
  });

  test.each([
    ["mine", "m", "m"],
    ["theirs", "m", "their text"],
    ["mine", "", ""],
  ] as const)("clashes in one field, until %s is chosen over %j", async (side, note, stored) => {
    const { server, flow } = await heard();
    flow().keepForm("Add", { sku: "", note });
    await pass(400);
    const clash = { trigger: "Add" as const, path: ["note"], mine: note, theirs: "their text" };
    expect(flow()).toMatchObject({ status: "unsaved", clashes: [clash] });
    expect([flow().problem?.code, server.draft.forms.Add.note]).toEqual(["conflict", "their text"]);
    flow().choose(clash, side);
    await pass();
    expect(flow()).toMatchObject({ status: "saved", problem: undefined });
    expect(server.draft.forms.Add.note).toBe(stored);
  });

  test("is erased by an app that says that its boxes held it", async () => {
    const { server, flow } = await heard();
    flow().keepForm("Add", { sku: "", note: "" }, flow().forms.Add);
    await pass(400);
    expect(server.draft.forms.Add.note).toBe("");
  });
});

describe("a list that is changed in two places", () => {
  async function clashing(shape: (rows: string[]) => object) {
    const setting = await loaded(order);
    setting.flow().keepForm("Add", { rows: shape(["first", "second"]) });
    await pass(400);
    setting.server.keepForm("Add", { rows: shape(["first", "second", "theirs"]) });
    setting.flow().keepForm("Add", { rows: shape(["second", "mine"]) });
    await pass(400);
    return setting;
  }

  test.each([
    ["an array", (rows: string[]) => rows],
    ["rows by number", (rows: string[]) => ({ ...rows })],
  ])("is a clash that keeps both whole, as %s", async (_, shape) => {
    const { server, flow } = await clashing(shape);
    const [mine, theirs] = [shape(["second", "mine"]), shape(["first", "second", "theirs"])];
    expect(flow().clashes).toEqual([{ trigger: "Add", path: ["rows"], mine, theirs }]);
    expect(server.draft.forms.Add.rows).toEqual(theirs);
  });

  test("can be settled with the rows of both", async () => {
    const { server, flow } = await clashing((rows) => rows);
    for (const clash of flow().clashes) flow().choose(clash, "both");
    await pass();
    expect(server.draft.forms.Add.rows).toEqual(["first", "second", "theirs", "mine"]);
    expect(flow().status).toBe("saved");
  });
});

describe("an answer to a page", () => {
  const answer = { name: "Mine", kind: "company" } as const;

  test("does not clear typing that it never saw, but merges with it", async () => {
    const { server, flow } = await loaded(permit);
    flow().keepForm("organiser", answer);
    server.keepForm("organiser", { rows: ["theirs"] });
    expect(await flow().send("organiser", answer)).toMatchObject({ code: "conflict" });
    await pass(400);
    expect(server.draft.forms.organiser).toEqual({ ...answer, rows: ["theirs"] });
    const again = await flow().send("organiser", answer);
    expect(again).toMatchObject({ message: expect.stringContaining("again to replace them") });
    expect(await flow().send("organiser", answer)).toMatchObject({ ok: true });
  });

  test.each([
    { theirs: { name: "Mine", note: "Theirs" }, where: "a box that is empty here" },
    { theirs: { name: "Theirs" }, where: "a box that holds something else here" },
  ])("warns once if its boxes never took in typing in $where", async ({ theirs }) => {
    const { server, flow } = await loaded(permit);
    flow().keepForm("organiser", answer);
    await pass(400);
    server.keepForm("organiser", theirs);
    focus();
    await pass();
    const send = () => flow().send("organiser", answer);
    expect(await click(send)).toMatchObject({ code: "conflict" });
    expect(await click(send, 2)).toMatchObject({ code: "not-sent" });
    expect(server.draft.forms.organiser).toEqual(theirs);
    expect(await click(send)).toMatchObject({ ok: true });
  });

  test.each([
    { name: "Mine", verdicts: [false, true] },
    { name: "Theirs", verdicts: [true, true] },
  ])("warns once only if it would undo another's answer, as $name", async ({ name, verdicts }) => {
    const { server, flow } = await loaded(permit);
    await flow().send("organiser", answer);
    server.advance("organiser", { ...answer, name: "Theirs" });
    focus();
    await pass();
    const send = async () => (await flow().send("organiser", { name, kind: "person" })).ok;
    expect([await send(), await send()]).toEqual(verdicts);
  });

  test.each(["typing", "an answer", "a clash"])("quotes %s before replacing it", async (what) => {
    const { server, flow } = await loaded(permit);
    flow().keepForm("organiser", answer);
    await pass(400);
    const theirs = { ...answer, name: "Theirs" };
    if (what === "an answer") server.advance("organiser", theirs);
    else server.keepForm("organiser", theirs);
    if (what === "a clash") flow().keepForm("organiser", { ...answer, name: "Mine too" });
    focus();
    await pass(400);
    const send = () => flow().send("organiser", { ...answer, name: "Mine too" });
    expect(await send()).toMatchObject({ code: "conflict" });
    expect(flow().problem?.message).toContain('(name: "Theirs")');
    expect(await send()).toMatchObject({ ok: true });
  });

  test("leaves boxes whose next keystroke cannot pass for an edit of newer typing", async () => {
    const { server, flow } = await loaded(permit);
    await flow().send("organiser", answer);
    server.keepForm("organiser", { ...answer, name: "Al" });
    focus();
    await pass();
    flow().keepForm("organiser", { ...answer, name: " Mine " });
    expect(flow().clashes).toMatchObject([{ mine: " Mine ", theirs: "Al" }]);
  });

  test("that was refused for another's answer needs no second warning", async () => {
    const { server, flow } = await loaded(permit);
    server.advance("organiser", { ...answer, name: "Theirs" });
    expect(await flow().send("organiser", answer)).toMatchObject({ code: "conflict" });
    expect(await flow().send("organiser", { ...answer, name: "Ours" })).toMatchObject({ ok: true });
  });

  test("lands at once if its boxes took in the typing from elsewhere", async () => {
    const { server, flow } = await loaded(permit);
    server.keepForm("organiser", { ...answer, name: " Mine " });
    focus();
    await pass();
    expect(await flow().send("organiser", answer)).toMatchObject({ ok: true });
  });

  test("lands after this tab's own save, even if that save's reply was lost", async () => {
    const { server, flow } = await loaded(permit);
    flow().keepForm("organiser", { name: "Mi" });
    server.repliesToLose = 1;
    await pass(400);
    const verdict = flow().send("organiser", answer);
    await pass(250);
    expect([await verdict, flow().problem]).toMatchObject([{ ok: true }, undefined]);
  });
});

describe("a step that clears every form", () => {
  test("is refused once if typing has not reached this tab, and nothing is charged", async () => {
    const { server, flow } = await inReview();
    server.keepForm("Add", pen);
    expect(await flow().send("Pay")).toMatchObject({ code: "conflict" });
    expect([server.charges, flow().forms]).toEqual([[], { Add: pen }]);
    expect(await flow().send("Pay")).toMatchObject({ ok: true });
  });

  test("is refused if that typing arrives while the step waits for another request", async () => {
    const { server, flow } = await inReview();
    server.keepForm("Add", pen);
    focus();
    expect(await flow().send("Pay")).toMatchObject({ code: "conflict" });
  });

  type Flow = ReturnType<Awaited<ReturnType<typeof inReview>>["flow"]>;
  describe.each([
    { step: "a payment", isPaid: false, take: (flow: Flow) => flow.send("Pay") },
    { step: "a reset", isPaid: true, take: (flow: Flow) => flow.send("Restart") },
    { step: "a discard", isPaid: false, take: (flow: Flow) => flow.discard() },
  ])("such as $step", ({ isPaid, take }) => {
    test.each([true, false])("warns once of each new typing (received: %s)", async (isReceived) => {
      const { server, flow } = await inReview();
      if (isPaid) await flow().send("Pay");
      for (const sku of ["pe", "pen"]) {
        server.keepForm("Add", { sku });
        if (isReceived) focus();
        await pass(2000);
        expect(await click(() => take(flow()))).toMatchObject({ code: "conflict" });
        expect(server.draft.forms).toEqual({ Add: { sku } });
        expect(flow().problem?.message).toContain(`(sku: "${sku}")`);
      }
      expect(await click(() => take(flow()))).toMatchObject({ ok: true });
    });

    test("gives no warning of typing that this tab's boxes have taken in", async () => {
      const { server, flow } = await inReview();
      if (isPaid) await flow().send("Pay");
      server.keepForm("Add", { sku: "pen" });
      focus();
      await pass();
      flow().keepForm("Add", pen, flow().forms.Add);
      expect(await take(flow())).toMatchObject({ ok: true });
    });
  });

  test("is not held up by the input of this tab's own refused step", async () => {
    const { server, flow } = await inReview();
    await flow().send("Back");
    server.refusals = ["guard-failed"];
    await flow().send("Add", pen);
    await pass(2000);
    await flow().send("Next");
    expect(server.draft.forms).toEqual({ Add: pen });
    expect(await flow().send("Pay")).toMatchObject({ ok: true });
  });

  test("is not held up by this tab's own save", async () => {
    const { flow } = await inReview();
    flow().keepForm("Add", pen);
    flow().saveNow();
    expect(await flow().send("Pay")).toMatchObject({ ok: true });
  });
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
