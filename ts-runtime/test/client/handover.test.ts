// @vitest-environment happy-dom

// Typing that waits while its page is answered, its questions are renamed, or its owner is unknown.

import { describe, expect, test, vi } from "vitest";
import { renameBox } from "../../src/client/core/renames.js";
import { createController } from "../../src/client/index.js";
import { programOf } from "../../src/engine/program.js";
import { type Machine, machineFromIr } from "../../src/index.js";
import type { Edit } from "../../src/ir/document.js";
import { focus, watch } from "../support/controller.js";
import { order, pen, permit } from "../support/machines.js";
import { Router } from "../support/router.js";
import { pass, serve, withFakeTimers } from "../support/server.js";

withFakeTimers();

const { document: permitIr } = programOf(permit);
const firstRelease = machineFromIr(permitIr);
const THEIRS = { name: "Theirs", kind: "company" };

function nextRelease(...edits: Omit<Edit, "states">[]) {
  const { version, migrations } = permitIr;
  const step = { from: version, states: {}, edits: edits.map((edit) => ({ ...edit, states: [] })) };
  const changes = { version: version + 1, schemaHash: "next", migrations: [...migrations, step] };
  return machineFromIr({ ...permitIr, ...changes });
}

async function opened() {
  const { server, options } = serve(firstRelease);
  async function visit(machine: Machine = firstRelease) {
    const watched = watch(createController(machine, options));
    await pass();
    await pass(400);
    return watched;
  }
  const { flow, unsubscribe } = await visit();
  /** Closes the first tab before it can send anything more. */
  async function close() {
    server.down = true;
    unsubscribe();
    await pass();
    vi.clearAllTimers();
    server.down = false;
  }
  return { server, flow, visit, close, unsubscribe };
}

describe("typing for a page that has since been answered", () => {
  const undone = [{ trigger: "organiser", input: { name: "Mine" } }];

  test("is reported by the next visit, if its tab has closed", async () => {
    const { server, flow, visit, close } = await opened();
    flow().keepForm("organiser", { name: "Mine" });
    await close();
    server.advance("organiser", THEIRS);
    expect((await visit()).flow()).toMatchObject({ problem: { code: "conflict", undone } });
    expect([server.draft.forms, localStorage.length]).toEqual([{}, 0]);
  });

  test("is reported by the next visit, if its component unmounted before it found out", async () => {
    const { server, flow, visit, unsubscribe } = await opened();
    flow().keepForm("organiser", { name: "Mine" });
    server.advance("organiser", THEIRS);
    unsubscribe();
    await pass();
    expect((await visit()).flow().problem?.undone).toEqual(undone);
  });

  test("is not reported if the answer holds it", async () => {
    const { server, flow, visit, close } = await opened();
    flow().keepForm("organiser", { name: "Theirs" });
    await close();
    server.advance("organiser", THEIRS);
    expect((await visit()).flow().problem).toBeUndefined();
  });
});

describe("after a deploy", () => {
  const rename = { path: ["organiser", "title"], to: "name" };

  test("typing in the outbox follows a rename, and merges with the stored form", async () => {
    const { server, flow, visit, close } = await opened();
    flow().keepForm("organiser", { title: "Old", kind: "" });
    await pass(400);
    flow().keepForm("organiser", { title: "Newer", kind: "" });
    await close();
    server.keepForm("organiser", { title: "Old", kind: "company" });
    const next = nextRelease(rename);
    server.deploy(next);
    expect((await visit(next)).flow()).toMatchObject({ status: "saved", clashes: [] });
    expect(server.draft.forms).toEqual({ organiser: { name: "Newer", kind: "company" } });
  });

  test("an open tab stores no old names, and its typing is there after a reload", async () => {
    const { server, flow, visit, close } = await opened();
    const next = nextRelease(rename);
    server.deploy(next);
    flow().keepForm("organiser", { title: "Typed" });
    await pass(400);
    expect([flow().status, flow().problem?.code]).toEqual(["unsaved", "schema-mismatch"]);
    await close();
    await visit(next);
    expect(server.draft.forms).toEqual({ organiser: { name: "Typed" } });
  });

  test("a waiting answer becomes the form of its renamed page", async () => {
    const { server, flow, visit, close } = await opened();
    server.down = true;
    flow().send("organiser", THEIRS);
    await close();
    const next = nextRelease({ path: ["organiser"], to: "charity" });
    server.deploy(next);
    await visit(next);
    expect(Object.keys(server.draft.forms)).toEqual(["charity"]);
  });

  test("typing for a page that was dropped is reported", async () => {
    const { server, flow, visit, close } = await opened();
    flow().keepForm("organiser", { name: "Mine" });
    await close();
    const next = nextRelease({ path: ["organiser"], to: null });
    server.deploy(next);
    const { problem, forms } = (await visit(next)).flow();
    expect([problem?.undone, forms]).toEqual([
      [{ trigger: "organiser", input: { name: "Mine" } }],
      {},
    ]);
  });

  test.each([
    [{ rows: [{ old: "1" }] }, { rows: [{ new: "1" }] }],
    [{ rows: { 0: { old: "1" } } }, { rows: { 0: { new: "1" } } }],
    [
      { "rows.0.old.day": "1", "rows.0.older": "2" },
      { "rows.0.new.day": "1", "rows.0.older": "2" },
    ],
    [{ rows: [{ "@card": { old: "1" } }] }, { rows: [{ "@card": { new: "1" } }] }],
    [
      { "rows.0.@card.old": "1", old: "2" },
      { "rows.0.@card.new": "1", old: "2" },
    ],
    [
      { "rows.0.old": "1", "rows.0.new": "2" },
      { "rows.0.old": "1", "rows.0.new": "2" },
    ],
  ])("a rename finds its box in %j", (form, renamed) => {
    renameBox(form, { path: ["rows", "old"], to: "new" });
    expect(form).toEqual(renamed);
  });
});

describe("work from before the first reply", () => {
  test("is stored for the person whom that reply names", async () => {
    const { server, options } = serve(order);
    server.delays = [1000];
    const { flow } = watch(createController(order, options));
    flow().keepForm("Add", pen);
    await pass(1000);
    expect(server.draft.forms).toEqual({ Add: pen });
  });

  describe.each(["unavailable", "unauthenticated", "schema-mismatch"])("with %s", (refusal) => {
    test.each(["before", "after"])("done %s that refusal is nobody else's", async (when) => {
      const { server, options } = serve(order);
      server.refusals = [refusal];
      const { flow } = watch(createController(order, options));
      if (when === "after") await pass();
      flow().keepForm("Remove", { sku: "secret" });
      expect(await flow().send("Add", pen)).toMatchObject({ code: "not-sent" });

      server.signedIn = new Router(order, "other");
      focus();
      await pass();
      await pass(2000);
      expect(flow()).toMatchObject({ loaded: true, problem: { code: "not-sent", undone: [] } });
      expect([flow().forms, server.signedIn.draft.revision]).toEqual([{}, 1]);
    });
  });

  test("waits through a failure if the app has given the owner's tag", async () => {
    const { server, options } = serve(order);
    server.refusals = ["unavailable"];
    const { flow } = watch(createController(order, { ...options, ownerTag: "tag-of-owner" }));
    flow().keepForm("Add", pen);
    await pass();
    await pass(1000);
    expect(server.draft.forms).toEqual({ Add: pen });
  });
});
