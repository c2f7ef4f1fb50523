import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fastCheckOf } from "../../src/engine/fastpath.js";
import { programOf } from "../../src/engine/program.js";
import {
  CONTEXT_ROOM,
  FRESH,
  INPUT,
  type Mode,
  STORED,
  validate,
} from "../../src/engine/validation.js";
import type { Validator } from "../../src/engine/validators.js";
import { machineFromIr } from "../../src/index.js";
import { adopt, type Value } from "../../src/ir/values.js";

const read = (path: string) =>
  JSON.parse(readFileSync(new URL(`../../../machines/${path}`, import.meta.url), "utf8"));
const ODD = [undefined, null, true, -0, 1.5, 2 ** 53, Number.NaN, "", "\0", "\ud800", [], {}];

/** Each way to change one part of a value: to replace it, drop it, or add a field to it. */
function* variants(value: Value): Generator<Value> {
  yield* ODD;
  if (!value || typeof value !== "object") return;
  if (!Array.isArray(value)) yield { ...value, unknown: 1 };
  for (const key of Object.keys(value)) {
    const { [key]: item, ...others } = value;
    if (!Array.isArray(value)) yield others;
    for (const variant of variants(item)) {
      yield Object.assign(structuredClone(value), { [key]: variant });
    }
  }
}

/** Every array and object in a value. */
function containers(value: Value): Value[] {
  const isContainer = value && typeof value === "object";
  return isContainer ? [value, ...Object.values(value).flatMap(containers)] : [];
}

function attempt(run: () => Value) {
  try {
    return run();
  } catch {
    return undefined;
  }
}

test.each(["order", "loan"])("the fast path gives what validation gives, on %s", (id) => {
  const { states } = programOf(machineFromIr(read(`${id}/${id}.ir.json`)));
  const givens = read(`${id}/differential.json`).cases.map(({ given }: Value) => given);
  const contexts = new Map<string, Value>(givens.map((one: Value) => [one.state, one.context]));
  for (const [state, context] of contexts) {
    const validator = states.get(state) as Validator;
    for (const mode of [STORED, FRESH, INPUT] as Mode[]) {
      const quickly = (value: Value) => {
        const given = structuredClone(value);
        const accepted = attempt(() => fastCheckOf(validator, mode)(given, CONTEXT_ROOM));
        const shared = containers(accepted).filter((each) => containers(given).includes(each));
        if (mode !== STORED) expect([given, shared]).toStrictEqual([value, []]);
        return accepted;
      };
      expect(quickly(context)).toEqual(context);
      for (const variant of variants(context)) {
        const accepted = quickly(variant);
        if (accepted === undefined) continue;
        const run = { mode, issues: [] };
        const inFull = validate(validator, adopt(variant, CONTEXT_ROOM), CONTEXT_ROOM, run, []);
        expect([run.issues, accepted]).toStrictEqual([[], inFull]);
      }
    }
  }
});
