// @vitest-environment happy-dom
// What becomes of typing when someone else changes the same draft.

import { describe, expect, test } from "vitest";
import { click, focus, inReview, loaded } from "../support/controller.js";
import { order, pen, permit } from "../support/machines.js";
import { pass, withFakeTimers } from "../support/server.js";

withFakeTimers();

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
