// What only JavaScript can give the engine. The rest is in conformance/.

import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { canonicalJson, machineFromIr } from "../../src/index.js";
import { edge, evaluator, free, type Json, machineWith, record } from "../support/cases.js";
import { loan, order, pen, permit } from "../support/machines.js";

const echo = machineWith({ triggers: { Go: free }, edges: [edge("Go", ["var", "input"])] });
const go = (input: unknown): Json => echo.advance(echo.initial(), "Go", input);

const revoked = Proxy.revocable({}, {});
revoked.revoke();
const throwing = (key: string, base = {}) =>
  Object.defineProperty({ ...base }, key, {
    enumerable: true,
    get() {
      throw new Error("a secret");
    },
  });
const cycle: Json = {};
cycle.a = cycle.b = cycle;

describe("an input", () => {
  test.each([
    ["a getter that throws", throwing("a")],
    ["a revoked proxy", { inner: revoked.proxy }],
    ["a cycle", cycle],
    ["a class instance", new (class Line {})()],
    ["a Date", new Date()],
    ["a Map", new Map()],
    ["a boxed string", Object("a")],
    ["a function", () => 1],
    ["a symbol", Symbol()],
    ["a bigint", 1n],
    ["undefined in an array", [undefined]],
    ["a vast sparse array", Array(2 ** 30)],
  ])("that holds %s is malformed", (_, value) => {
    for (const result of [go({ value }), go(value)]) {
      expect(result).toMatchObject({ ok: false, code: "malformed", issues: [] });
      expect(result.message).not.toContain("secret");
    }
  });

  test("reads an undefined property as missing", () => {
    expect(go({ a: undefined }).snapshot.context).toStrictEqual({});
    expect(order.can(order.initial(), "Add", { ...pen, more: undefined } as Json)).toBe(true);
    expect(order.advance(order.initial(), "Add", { ...pen, sku: undefined } as Json)).toMatchObject(
      {
        issues: [{ path: ["sku"], code: "required" }],
      },
    );
  });

  test.each(["\0", "\ud800"])("is malformed if a long text holds %j", (character) => {
    const long = "😀".repeat(100);
    expect(go({ text: long }).ok).toBe(true);
    expect(go({ text: long + character })).toMatchObject({ code: "malformed" });
  });

  test("does not have the fields that it only inherits", () => {
    expect(order.can(order.initial(), "Add", Object.create(pen))).toBe(false);
  });

  test("has its keys counted as they were given, without its defaults", () => {
    const counted = { ...record({ a: { default: 1 }, b: { type: "string" } }), maxProperties: 1 };
    const machine = machineWith({ triggers: { Go: counted }, edges: [edge("Go", ["const", {}])] });
    expect(machine.advance(machine.initial(), "Go", { b: 5 })).toMatchObject({
      issues: [{ path: ["b"], code: "type" }],
    });
  });

  test("may have no prototype, come from another realm, or be a proxy", () => {
    const bare = Object.assign(Object.create(null), { a: 1 });
    for (const input of [bare, runInNewContext("({ a: 1 })"), new Proxy({ a: 1 }, {})]) {
      expect(go(input).snapshot.context).toStrictEqual({ a: 1 });
    }
  });

  test("gives 0 for -0, as a stored snapshot does", () => {
    expect(go({ a: [-0] }).snapshot.context).toEqual({ a: [0] });
    const stored = order.serialize(order.initial()).replace(":0", ":-0");
    expect(order.rehydrate(stored)).toEqual({ ok: true, snapshot: order.initial(), setAside: {} });
  });
});

test("what is no snapshot is malformed, and has no triggers", () => {
  const others: Json[] = [
    null,
    undefined,
    5,
    [],
    revoked.proxy,
    throwing("state", order.initial()),
  ];
  for (const other of others) {
    expect(order.advance(other, "Next")).toMatchObject({ code: "malformed" });
    expect(order.triggers(other)).toEqual([]);
    expect(order.rehydrate(other)).toMatchObject({ code: "malformed" });
  }
});

test("a context whose getter throws is an internal error that does not quote it", () => {
  const snapshot: Json = { ...order.initial(), context: throwing("total_cents") };
  expect(order.advance(snapshot, "Next")).toStrictEqual({
    ok: false,
    code: "internal-error",
    message: "The machine's logic failed.",
    issues: [],
  });
});

test.each(["2026-01-01T00:00:00Z", 0, new Date(8e15)])("%s is no clock", (now: Json) => {
  expect(echo.advance(echo.initial(), "Go", {}, { now })).toMatchObject({ code: "malformed" });
});

test("without a clock, now is the present, and the same throughout a step", () => {
  const machine = evaluator(["list", ["var", "now"], ["var", "now"]]);
  const before = new Date().toJSON();
  const [first, second] = (machine.advance(machine.initial(), "Go") as Json).snapshot.context.value;
  expect(first >= before && first === second).toBe(true);
});

test("results share nothing with the definition or with what was given", () => {
  const added: Json = order.advance(order.initial(), "Add", pen);
  const next: Json = order.advance(added.snapshot, "Next");
  next.snapshot.context.lines[0].quantity = 7;
  expect(added.snapshot.context.lines[0].quantity).toBe(1);
  loan.initial().context.dependants.push({ name: "A", born: "2020-01-01" });
  expect(loan.initial().context.dependants).toEqual([]);
  const remove = (): Json => order.advance(order.initial(), "Remove", { sku: "pen" });
  remove().issues[0].path.push("scribble");
  expect(remove().issues[0].path).toEqual(["sku"]);
});

test("a machine is refused for another format, an unknown operator or a missing handler", () => {
  expect(() => machineFromIr({ irFormat: 3 })).toThrow("irFormat 1");
  expect(() => machineFromIr("null")).toThrow("irFormat 1");
  expect(() => evaluator(["constructor"])).toThrow("no operator 'constructor'");
  const custom = {
    triggers: { Go: free },
    edges: [edge("Go", ["customReducer", "toString", 1, 1])],
  };
  expect(() => machineWith(custom, null)).toThrow("custom reducer 'toString'");
});

test("a machine has its id, version and schema hash", () => {
  expect(order).toMatchObject({ id: "order", version: 3, schemaHash: expect.any(String) });
});

describe("canonicalJson", () => {
  test("sorts integer-like keys as text, and leaves out an undefined field", () => {
    expect(canonicalJson([{ 2: 0, 10: 0, b: undefined, a: -0 }])).toBe('[{"10":0,"2":0,"a":0}]');
  });

  test.each([[Number.NaN], [undefined], [[undefined]], [{ a: new Date() }], [new Set()], [cycle]])(
    "throws for what is not JSON (%#)",
    (value) => expect(() => canonicalJson(value)).toThrow(),
  );
});

describe("progress", () => {
  test("finds the neighbours of a page that is off the path", () => {
    const progress = permit.progress(permit.initial());
    expect([progress.before("charity"), progress.after("charity")]).toEqual([
      "organiser",
      "contact",
    ]);
    expect(() => progress.after("Submit" as never)).toThrow("not a page");
  });

  test("counts a page that the context lacks as unanswered", () => {
    const snapshot: Json = permit.initial();
    delete snapshot.context.before_you_start;
    expect(permit.progress(snapshot).next).toBe("before_you_start");
  });

  test("throws for a snapshot that advance would refuse", () => {
    expect(() => permit.progress({ ...permit.initial(), version: 2 })).toThrow("Rehydrate it");
  });
});
