// The standard machines and handlers of conformance/README.md.

import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { canonicalJson, machineFromIr } from "../../src/index.js";
import { inCheckout } from "./project.js";

// biome-ignore lint/suspicious/noExplicitAny: cases are untyped data, and some are wrong on purpose.
export type Json = any;
export type Mode = "stored" | "fresh" | "input";
type Machine = ReturnType<typeof machineWith>;

export const free = { type: "object" };

const base = JSON.parse(readFileSync(inCheckout("conformance/base.ir.json"), "utf8"));

const standardHandlers = {
  echo: (_: Json, input: Json) => input.value,
  pair: (context: Json, input: Json) => ({ context, input }),
  nan: () => ({ value: Number.NaN }),
  raise() {
    throw new Error("on purpose");
  },
  scribble(...operands: Json[]) {
    for (const operand of operands) for (const key of Object.keys(operand)) delete operand[key];
    return {};
  },
};

export const machineWith = (keys: Json, handlers: Json = standardHandlers) =>
  machineFromIr({ ...base, ...keys }, { customGuards: handlers, customReducers: handlers });

export const record = (properties: Json) => ({
  type: "object",
  additionalProperties: false,
  properties,
  required: Object.keys(properties),
});

export const edge = (trigger: string, context: Json, to = "Free") => ({
  from: "Free",
  trigger,
  to,
  guards: [],
  context,
});

export const wire = (state: string, context: string) =>
  `{"machine":"m","version":1,"state":"${state}","context":${context}}`;

/** All of a result that is contract. */
export function outcome(machine: Machine, result: Json) {
  if (result.ok) {
    const wire = machine.serialize(result.snapshot);
    const setAside = canonicalJson(result.setAside);
    return setAside === "{}" ? { wire } : { wire, setAside };
  }
  const issues = result.issues.map((issue: Json) => [issue.code, ...issue.path]);
  return issues.length > 0 ? { code: result.code, issues } : { code: result.code };
}

/** All of a snapshot's progress that is contract. */
export function progressOf(machine: Machine, snapshot: Json, now?: string) {
  const options = now === undefined ? {} : { now: new Date(now) };
  const { next, complete, sections, path, pages, before, after } = machine.progress(
    snapshot,
    options,
  );
  return {
    next,
    complete,
    sections: sections.map(({ name, status, pages }) => [name, status, ...pages]),
    pages: path.map((name) => {
      const { status, issue }: Json = pages[name];
      return [before(name), name, after(name), status, ...(issue?.path ?? [])];
    }),
  };
}

export function advance(machine: Machine, from: Json, trigger: string, input: Json, now?: string) {
  const options = now === undefined ? {} : { now: new Date(now) };
  const result = machine.advance(from, trigger, input, options);
  expect(machine.can(from, trigger, input, options)).toBe(result.ok);
  return outcome(machine, result);
}

export const evaluator = (value: Json) =>
  machineWith({ triggers: { Go: free }, edges: [edge("Go", ["object", { value }])] });

export function checker(value: Json, $defs: Json = {}) {
  const holder = record({ value });
  return machineWith({
    states: { Free: free, Checked: holder },
    triggers: { fresh: free, input: holder },
    edges: [edge("fresh", ["var", "input"], "Checked"), edge("input", ["var", "input"])],
    $defs,
  });
}

/** The outcome of giving a checker this JSON text as its value. */
export function check(machine: Machine, mode: Mode, text: string) {
  const context = `{"value":${text}}`;
  if (mode === "stored") return outcome(machine, machine.rehydrate(wire("Checked", context)));
  return advance(machine, machine.initial(), mode, JSON.parse(context));
}
