/** Admits a context or an input: by the fast path if it can, and otherwise by full validation. */

import { adopt, type JsonObject, NotJsonError, type Value } from "../ir/values.js";
import type { Clock } from "./clock.js";
import { fastCheckOf } from "./fastpath.js";
import { type Issue, refuse } from "./results.js";
import { CONTEXT_ROOM, INPUT, type Mode, type ValidationRun, validate } from "./validation.js";
import type { Validator } from "./validators.js";

/** Puts an issue of the given value in the words of the field that it is at. */
export type Reword = (issue: Issue, given: Value) => Issue;

/** A valid copy of the context, or a refusal. In STORED mode it may be the context itself. */
export function admitContext(
  validator: Validator,
  context: Value,
  mode: Mode,
  reword?: Reword,
): JsonObject {
  try {
    return fastCheckOf(validator, mode)(context, CONTEXT_ROOM);
  } catch {
    const given = adopt(context, CONTEXT_ROOM);
    return admitInFull("invalid-context", validator, given, { mode, issues: [] }, reword);
  }
}

/** A valid copy of the input, with its defaults filled in, or a refusal. No input counts as `{}`. */
export function admitInput(
  validator: Validator,
  input: unknown,
  now: Clock,
  reword?: Reword,
): JsonObject {
  try {
    return fastCheckOf(validator, INPUT)(input ?? {}, CONTEXT_ROOM, now);
  } catch {
    const given = adoptOrRefuse("input", input ?? {}, CONTEXT_ROOM);
    return admitInFull("guard-failed", validator, given, { mode: INPUT, now, issues: [] }, reword);
  }
}

function admitInFull(
  refusalCode: string,
  validator: Validator,
  given: Value,
  run: ValidationRun,
  reword?: Reword,
): JsonObject {
  const accepted = validate(validator, given, CONTEXT_ROOM, run, []);
  const issues = run.issues.map((issue) => reword?.(issue, given) ?? issue);
  const [first] = issues;
  return first ? refuse(refusalCode, first.message, issues) : accepted;
}

/** A copy of what a caller gave, or the refusal `malformed`. `noun` names it in the message. */
export function adoptOrRefuse(noun: string, value: unknown, room: number): Value {
  try {
    return adopt(value, room);
  } catch (error) {
    // A getter or a proxy may throw anything, and its text may quote the value.
    const reason = error instanceof NotJsonError ? error.message : "a value is not JSON";
    refuse("malformed", `The ${noun} cannot be stored: ${reason}.`);
  }
}
