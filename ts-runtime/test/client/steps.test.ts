// @vitest-environment happy-dom

import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createController } from "../../src/client/index.js";
import { programOf } from "../../src/engine/program.js";
import type { EdgeIr } from "../../src/ir/document.js";
import { focus, inReview, loaded, watch } from "../support/controller.js";
import { book, order, orderWith, pen, permit } from "../support/machines.js";
import { pass, serve, withFakeTimers } from "../support/server.js";

withFakeTimers();

describe("loading", () => {
  test("nothing is asked before the first listener", async () => {
    const { server, options } = serve(order);
    expect(createController(order, options).current().status).toBe("loading");
    await pass(10_000);
    expect(server.calls).toEqual([]);
  });

  test("a step taken before a new draft arrives is sent after it", async () => {
    const { server, options } = serve(order);
    const { flow } = watch(createController(order, options));
    expect(await flow().send("Add", pen)).toMatchObject({ ok: true });
    expect(server.routes).toEqual(["PUT", "POST advance"]);
  });

  test("a step taken before another snapshot arrives is not applied to it", async () => {
    const { server, options } = serve(order);
    server.store(order.initial());
    server.advance("Add", book);
    const { flow } = watch(createController(order, options));
    expect(await flow().send("Add", pen)).toMatchObject({ code: "conflict" });
    await pass();
    expect(flow()).toMatchObject({ context: { total_cents: 1200 }, forms: { Add: pen } });
  });

  test("a refused start shows its reason until a later one succeeds", async () => {
    const { server, options } = serve(order);
    server.refusals = ["unauthenticated"];
    const { flow } = watch(createController(order, options));
    await pass();
    expect(flow()).toMatchObject({ status: "unsaved", problem: { code: "unauthenticated" } });
    focus();
    await pass();
    expect(flow()).toMatchObject({ status: "saved", problem: undefined });
  });

  test("a wrong URL is a problem, and is asked once", async () => {
    const fetch = vi.fn(async () => Response.json({ detail: "Not Found" }, { status: 404 }));
    const { flow } = watch(createController(order, { url: "/wrong", id: "a", fetch }));
    await pass();
    await pass(60_000);
    expect(flow().status).toBe("unsaved");
    expect(flow().problem?.message).toBe("The server answered 404.");
    expect(fetch).toHaveBeenCalledOnce();
  });

  test("focus brings in another device's steps, until the last listener goes", async () => {
    const { server, flow, unsubscribe } = await loaded(order);
    server.advance("Add", pen);
    focus();
    await pass();
    expect(flow().context.total_cents).toBe(150);
    unsubscribe();
    focus();
    await pass(60_000);
    expect(server.routes).toEqual(["GET"]);
  });

  test("a draft discarded elsewhere is not created again", async () => {
    const { server, flow } = await loaded(order);
    server.draft = undefined;
    flow().send("Add", pen);
    focus();
    await pass(10_000);
    expect(flow().problem?.code).toBe("not-found");
    expect(server.draft).toBeUndefined();
  });
});

describe("a step", () => {
  test("shows at once, and is saved behind the scenes", async () => {
    const { server, flow } = await loaded(order);
    const verdict = flow().send("Add", pen);
    expect(flow()).toMatchObject({ status: "saving", context: { total_cents: 150 } });
    expect(await verdict).toEqual({ ok: true, snapshot: server.draft.snapshot, setAside: {} });
    await pass();
    expect(flow().status).toBe("saved");
  });

  test("that the engine refuses is not sent, and gives issues by field", async () => {
    const { server, flow } = await loaded(order);
    expect(await flow().send("Add", { sku: "pen", quantity: 0 })).toMatchObject({ ok: false });
    expect(flow().problem).toMatchObject({ code: "guard-failed", trigger: "Add" });
    expect({ ...flow().issues }).toEqual({ quantity: "Enter at least 1." });
    expect(flow().issues.constructor).toBeUndefined();
    expect(server.calls).toEqual([]);
    flow().send("Add", pen);
    expect(flow().problem).toBeUndefined();
  });

  test("over a server-only edge is refused here", async () => {
    const { flow } = await loaded(orderWith({ Add: { serverOnly: true } }));
    expect(flow().can("Add", pen)).toBe(false);
    expect(await flow().send("Add", pen)).toMatchObject({ code: "server-only" });
  });

  describe("that an edge with withheld rules may come before", () => {
    const { edges } = programOf(order).document;
    const withheld = { ...edges[0], guards: [], context: null, serverOnly: true, withheld: true };
    const inBrowser = orderWith({}, { edges: [withheld as EdgeIr, ...edges] });

    test("is not shown, saved or built on until the server has taken it", async () => {
      const { server, options } = serve(order);
      const { flow } = watch(createController(inBrowser, { ...options, autosave: true }));
      await pass();
      const verdict = flow().send("Add", pen);
      expect(flow()).toMatchObject({ status: "pending", context: { lines: [] } });
      expect(await flow().send("Add", book)).toMatchObject({ code: "effect-in-progress" });
      expect(await verdict).toMatchObject({ snapshot: { context: { total_cents: 150 } } });
      expect(server.routes).toEqual(["PUT", "POST advance"]);
    });

    test("is refused with no server, and by the engine alone", () => {
      expect(createController(inBrowser).current().can("Add", pen)).toBe(false);
      const advanced = inBrowser.advance(inBrowser.initial(), "Add", pen);
      expect(advanced).toMatchObject({ code: "server-only" });
    });

    test("is refused here if no other edge is left", async () => {
      const { flow } = await loaded(orderWith({ Add: { serverOnly: true, withheld: true } }));
      expect(await flow().send("Add", pen)).toMatchObject({ code: "server-only" });
    });

    test("is shown at once if that edge comes after it", async () => {
      const { flow } = await loaded(orderWith({}, { edges: [...edges, withheld as EdgeIr] }));
      flow().send("Add", pen);
      expect(flow()).toMatchObject({ status: "saving", context: { total_cents: 150 } });
    });
  });

  test("whose reply is lost goes again as it first went, and applies once", async () => {
    const { server, flow } = await loaded(order);
    const input = { sku: "pen" as const, quantity: 1 };
    server.repliesToLose = 1;
    flow().send("Add", input);
    input.quantity = 9;
    await pass();
    expect(flow().status).toBe("offline");
    focus();
    await pass();
    expect(server.routes).toEqual(["POST advance", "POST advance", "GET"]);
    expect(server.calls[1]?.body).toEqual(server.calls[0]?.body);
    expect(server.draft.token).toBe("t2");
    expect(flow()).toMatchObject({ status: "saved", problem: undefined });
  });

  test("is retried when the database is unavailable", async () => {
    const { server, flow } = await loaded(order);
    server.refusals = ["unavailable"];
    const verdict = flow().send("Add", pen);
    await pass();
    await pass(250);
    expect(await verdict).toMatchObject({ ok: true });
  });

  test("that a proxy turns away is undone, and not retried", async () => {
    const { server, options } = serve(order);
    const fetch = vi.fn(server.fetch);
    const { flow } = watch(createController(order, { ...options, fetch }));
    await pass();
    fetch.mockResolvedValueOnce(new Response("<h1>Too large</h1>", { status: 413 }));
    expect(await flow().send("Add", pen)).toMatchObject({ code: "too-large" });
    await pass();
    await pass(60_000);
    expect(flow()).toMatchObject({ status: "saved", context: { lines: [] }, forms: { Add: pen } });
    expect(server.routes).not.toContain("POST advance");
  });

  test("is saved though a listener throws", async () => {
    const { server, options } = serve(order);
    const log = vi.spyOn(console, "error").mockReturnValue();
    const controller = createController(order, options);
    const error = new Error("The render failed.");
    const fail = () => {
      throw error;
    };
    onTestFinished(controller.subscribe(fail));
    await controller.current().send("Add", pen);
    expect(server.draft.snapshot.context.total_cents).toBe(150);
    expect(log).toHaveBeenCalledWith(error);
  });

  test("backs off while offline, and goes as soon as the network is back", async () => {
    const { server, flow } = await loaded(order);
    server.down = true;
    flow().send("Add", pen);
    await pass(250 + 500 + 1000 + 2000 + 4000 + 8000 + 8000);
    expect(server.calls).toHaveLength(8);
    server.down = false;
    window.dispatchEvent(new Event("online"));
    await pass();
    expect(flow().status).toBe("saved");
  });

  test("waits no longer than at first, once the server has answered again", async () => {
    const { server, flow } = await loaded(order);
    server.down = true;
    flow().send("Add", pen);
    await pass(10_000);
    server.down = false;
    await pass(8000);
    server.repliesToLose = 1;
    flow().send("Next");
    await pass();
    await pass(250);
    expect(flow()).toMatchObject({ state: "Review", status: "saved" });
  });

  test("that meets a conflict is undone with those behind it, for the server's draft", async () => {
    const { server, flow } = await loaded(order);
    server.advance("Add", book);
    const verdicts = await Promise.all([flow().send("Add", pen), flow().send("Next")]);
    expect(verdicts).toMatchObject([{ code: "conflict" }, { code: "conflict" }]);
    await pass();
    expect(flow()).toMatchObject({ ...server.draft.snapshot, forms: { Add: pen } });
    expect(server.routes).toEqual(["POST advance", "PUT forms Add"]);
  });
});

describe("autosave", () => {
  test("saves the whole snapshot after each step", async () => {
    const { server, flow } = await loaded(order, true);
    await Promise.all([flow().send("Add", pen), flow().send("Next")]);
    expect(server.routes).toEqual(["PUT snapshot", "PUT snapshot"]);
    expect(server.draft.snapshot).toMatchObject({ state: "Review", context: { total_cents: 150 } });
  });

  test("does not take its own save, whose reply was lost, for a conflict", async () => {
    const { server, flow } = await loaded(order, true);
    server.repliesToLose = 1;
    const verdict = flow().send("Add", pen);
    await pass(250);
    expect(await verdict).toMatchObject({ ok: true });
  });

  test("does not overwrite another device's change", async () => {
    const { server, flow } = await loaded(order, true);
    server.advance("Add", book);
    expect(await flow().send("Add", pen)).toMatchObject({ code: "conflict" });
  });

  test("sends an effect and a reset as triggers", async () => {
    const { server, flow } = await inReview(order, true);
    await flow().send("Pay");
    await flow().send("Restart");
    expect(server.routes).toEqual(["POST send", "POST advance"]);
  });

  test.each([
    [["lines"], ["PUT snapshot", "POST advance"]],
    [["currency"], ["POST advance", "POST advance"]],
  ])(
    "with %j named, sends a change of state or of another field as a trigger",
    async (named, routes) => {
      const { server, flow } = await loaded(orderWith({}, { autosave: named }), true);
      await Promise.all([flow().send("Add", pen), flow().send("Next")]);
      expect(server.routes).toEqual(routes);
    },
  );

  test("leaves a reserved state by its trigger", async () => {
    const { flow } = await inReview(orderWith({ Restart: { reset: false } }), true);
    await flow().send("Pay");
    expect(await flow().send("Restart")).toMatchObject({ snapshot: { state: "Cart" } });
  });
});

describe("discarding", () => {
  test.each([0, 1])("starts an empty draft, with %i replies lost", async (lost) => {
    const { server, flow } = await loaded(order);
    await flow().send("Add", pen);
    flow().keepForm("Add", { sku: "bo" });
    server.repliesToLose = lost;
    expect(await flow().discard()).toMatchObject({ ok: true });
    await pass();
    await pass(2000);
    expect(flow()).toMatchObject({ status: "saved", context: { lines: [] } });
    expect([server.draft.snapshot, server.draft.forms]).toEqual([order.initial(), {}]);
  });

  test("deletes no change that was not seen", async () => {
    const { server, flow } = await loaded(order);
    server.advance("Add", book);
    expect(await flow().discard()).toMatchObject({ code: "conflict" });
    expect(flow().context.total_cents).toBe(1200);
  });

  test("is the way on from a draft that was discarded elsewhere", async () => {
    const { server, flow } = await loaded(order);
    server.draft = undefined;
    await flow().discard();
    await pass();
    expect(server.draft.snapshot).toEqual(order.initial());
  });
});

test("another draft is started under a new id, and this one is left alone", async () => {
  const { server, options } = serve(order);
  const fetch = vi.fn(server.fetch);
  const { flow } = watch(createController(order, { ...options, fetch }));
  await flow().send("Add", pen);
  const started = await flow().startAnother();
  expect(fetch.mock.lastCall?.[0]).toMatch(`/drafts/order/${started.ok && started.id}?ownerTag=`);
  expect(flow().context.total_cents).toBe(150);
});

describe("a journey", () => {
  const organiser = (kind: "charity" | "company") => ({ name: "A", kind });

  test("shows its progress and its set-aside answers before the server has them", async () => {
    const { server, flow } = await loaded(permit);
    server.down = true;
    flow().send("organiser", organiser("charity"));
    expect(flow().progress.after("organiser")).toBe("charity");
    flow().send("charity", { is_registered: true });
    flow().send("organiser", organiser("company"));
    expect(flow().setAside).toEqual({ charity: { is_registered: true } });
    await pass();
    server.down = false;
    await pass(250);
    await pass();
    expect(flow()).toMatchObject({ status: "saved", problem: undefined });
    expect(server.draft.setAside).toEqual(flow().setAside);
  });
});

describe("with no server", () => {
  test("steps and forms work, and an effect is refused", async () => {
    const { flow } = watch(createController(order));
    flow().keepForm("Add", { sku: "pen" });
    await flow().send("Add", pen);
    await flow().send("Next");
    await pass(1000);
    expect(flow()).toMatchObject({ state: "Review", status: "unsaved", forms: { Add: {} } });
    expect(await flow().send("Pay")).toMatchObject({ code: "effect-bound" });
  });

  test("a flow starts from the given snapshot", () => {
    const added = order.advance(order.initial(), "Add", pen);
    const snapshot = added.ok ? added.snapshot : undefined;
    expect(createController(order, { snapshot }).current().can("Next")).toBe(true);
  });
});
