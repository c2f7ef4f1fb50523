import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { canonicalJson } from "../src/index.js";
import {
  advance,
  check,
  checker,
  edge,
  evaluator,
  free,
  type Json,
  type Mode,
  machineWith,
  outcome,
  progressOf,
  record,
  wire,
} from "./support/cases.js";
import { runFormCase } from "./support/forms.js";
import { inCheckout } from "./support/project.js";

type Text = string | (string | { repeat: string; times: number })[];

const join = (text: Text) =>
  typeof text === "string"
    ? text
    : text
        .map((part) => (typeof part === "string" ? part : part.repeat.repeat(part.times)))
        .join("");
const parse = (text: Text) => JSON.parse(join(text));

const held = (expected: Json, state: string) =>
  "value" in expected ? { wire: wire(state, `{"value":${join(expected.value)}}`) } : expected;

function checked(expected: Json, mode: Mode) {
  if (!expected.issues) return held(expected, mode === "input" ? "Free" : "Checked");
  return {
    code: mode === "input" ? "guard-failed" : "invalid-context",
    issues: expected.issues.map(([code, ...path]: Json[]) => [code, "value", ...path]),
  };
}

function operate(keys: Json, given: Json) {
  const machine = machineWith(keys);
  if ("rehydrate" in given) return outcome(machine, machine.rehydrate(join(given.rehydrate)));
  if ("triggers" in given) return { names: machine.triggers(parse(given.triggers)) };
  if ("progress" in given)
    return { progress: progressOf(machine, parse(given.progress), given.now) };
  const { snapshot, trigger, input, now } = given.advance;
  return advance(machine, parse(snapshot), trigger, input && parse(input), now);
}

function run(topic: Json, given: Json) {
  const expected = given.expect;
  if ("canonical" in given) {
    expect(canonicalJson(parse(given.canonical))).toBe(join(expected.value));
  } else if ("evaluate" in given) {
    const machine = evaluator(given.evaluate);
    const input = given.input && parse(given.input);
    const actual = advance(machine, machine.initial(), "Go", input, given.now);
    expect(actual).toEqual(held(expected, "Free"));
  } else if ("check" in given) {
    const machine = checker(given.schema, given.$defs);
    for (const mode of given.modes ?? ["stored", "fresh", "input"]) {
      expect(check(machine, mode, join(given.check)), mode).toEqual(checked(expected, mode));
    }
  } else if ("schema" in given) {
    runFormCase(given);
  } else {
    const actual = operate(topic.machines[given.machine], given);
    expect(actual).toEqual(expected.wire ? { ...expected, wire: join(expected.wire) } : expected);
  }
}

// The engine logs each handler that fails, and some here fail on purpose.
vi.spyOn(console, "error").mockImplementation(() => {});

const casesFolder = inCheckout("conformance/cases");

describe.each(readdirSync(casesFolder))("%s", (file) => {
  const topic = JSON.parse(readFileSync(`${casesFolder}/${file}`, "utf8"));
  for (const given of topic.cases) test(given.name, () => run(topic, given));
});

describe("what data cannot state", () => {
  const input = ["var", "input"];
  const context = ["var", "context"];
  const keeper = (next: Json, handlers = {}) =>
    machineWith(
      {
        initial: { state: "Free", context: { rows: [1] } },
        triggers: { Go: free },
        edges: [edge("Go", next)],
      },
      handlers,
    );
  const cycle: Json = {};
  cycle.self = cycle;

  test.each([
    ["NaN", Number.NaN],
    ["a set", new Set()],
    ["a date", new Date()],
    ["a function", () => 1],
    ["a bigint", 1n],
    ["a cycle", cycle],
  ])("an input holding %s is malformed", (_, value) => {
    const machine = keeper(input);
    expect(advance(machine, machine.initial(), "Go", { value })).toEqual({ code: "malformed" });
  });

  test("an invalid Date is malformed", () => {
    const machine = keeper(input);
    expect(advance(machine, machine.initial(), "Go", {}, "never")).toEqual({ code: "malformed" });
  });

  test("a raw lone surrogate, and bytes that are not UTF-8, are malformed", () => {
    const machine = keeper(input);
    const text = wire("Free", '{"a":"\ud800"}');
    const bytes = Buffer.from(wire("Free", '{"a":"\xff"}'), "latin1");
    expect(machine.rehydrate(text)).toMatchObject({ code: "malformed" });
    expect(machine.rehydrate(bytes)).toMatchObject({ code: "malformed" });
  });

  test.each([
    ["the context", context],
    ["the input", input],
    ["a constant", ["const", { rows: [1] }]],
  ])("a result shares nothing with %s", (_, next) => {
    const machine = keeper(next);
    const [before, given] = [machine.initial(), { rows: [1] }];
    const first: Json = machine.advance(before, "Go", given);
    first.snapshot.context.rows.push(2);
    expect([before.context, machine.initial().context, given]).toEqual(
      Array(3).fill({ rows: [1] }),
    );
    expect(advance(machine, before, "Go", given)).toEqual({ wire: wire("Free", '{"rows":[1]}') });
  });

  test("a default is not shared between results", () => {
    const machine = checker(record({ rows: { default: [] } }));
    const first: Json = machine.advance(machine.initial(), "input", { value: {} });
    first.snapshot.context.value.rows.push(1);
    expect(check(machine, "input", "{}")).toEqual({ wire: wire("Free", '{"value":{"rows":[]}}') });
  });

  test.each([false, true])("a reducer that mutates changes nothing (throws: %s)", (throws) => {
    const meddle = (own: Json, given: Json) => {
      own.rows.push(2);
      given.rows.push(2);
      if (throws) throw new Error("half way");
      return own;
    };
    const machine = keeper(["customReducer", "meddle", context, input], { meddle });
    const [before, given] = [machine.initial(), { rows: [1] }];
    expect(advance(machine, before, "Go", given)).toEqual(
      throws ? { code: "internal-error" } : { wire: wire("Free", '{"rows":[1,2]}') },
    );
    expect([before.context, machine.initial().context, given]).toEqual(
      Array(3).fill({ rows: [1] }),
    );
  });

  test("a __proto__ key pollutes no prototype", () => {
    const machine = keeper(["merge", context, input]);
    const given = JSON.parse('{"__proto__":{"polluted":true}}');
    const result: Json = machine.advance(machine.initial(), "Go", given);
    expect(Object.keys(result.snapshot.context).sort()).toEqual(["__proto__", "rows"]);
    expect([result.snapshot.context.polluted, ({} as Json).polluted]).toEqual([
      undefined,
      undefined,
    ]);
  });

  test.each(["Pacific/Kiritimati", "Pacific/Pago_Pago"])("a date is unchanged in %s", (zone) => {
    vi.stubEnv("TZ", zone);
    expect(new Date(2024, 1, 29).getTimezoneOffset()).not.toBe(0);
    const today = ["dateOf", ["var", "now"]];
    const machine = evaluator(["list", ["addDays", "2024-02-29", 0], today]);
    for (const now of ["2024-02-29T00:00:00Z", "2024-02-29T23:59:59Z"]) {
      expect(advance(machine, machine.initial(), "Go", {}, now)).toEqual({
        wire: wire("Free", '{"value":["2024-02-29","2024-02-29"]}'),
      });
    }
    vi.unstubAllEnvs();
  });
});
