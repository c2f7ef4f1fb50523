/** Admits a context or an input: by the fast path if it is valid, and otherwise with its issues. */

import { adopt, type JsonObject, NotJsonError, type Value } from "../ir/values.js";
import type { Clock } from "./dates.js";
import { acceptorOf } from "./fastpath.js";
import { type Issue, refuse } from "./results.js";
import { CONTEXT_ROOM, INPUT, type Mode, type Run, validate } from "./validation.js";
import type { Validator } from "./validators.js";

/** A valid context, or a refusal. It is a copy, except in STORED mode, whose caller owns it. */
export function admitContext(
  validator: Validator,
  context: Value,
  mode: Mode,
  reword?: Reword,
): JsonObject {
  try {
    return acceptorOf(validator, mode)(context, CONTEXT_ROOM);
  } catch {
    const given = adopt(context, CONTEXT_ROOM);
    return admitInFull("invalid-context", validator, given, { mode, issues: [] }, reword);
  }
}

/** Puts an issue of that value in the words of its field. */
export type Reword = (issue: Issue, value: Value) => Issue;

export function admitInput(
  validator: Validator,
  input: unknown,
  now: Clock,
  reword?: Reword,
): JsonObject {
  try {
    return acceptorOf(validator, INPUT)(input ?? {}, CONTEXT_ROOM, now);
  } catch {
    const given = adoptOrRefuse("input", input ?? {}, CONTEXT_ROOM);
    return admitInFull("guard-failed", validator, given, { mode: INPUT, now, issues: [] }, reword);
  }
}

function admitInFull(code: string, validator: Validator, value: Value, run: Run, reword?: Reword) {
  const accepted = validate(validator, value, CONTEXT_ROOM, run, []);
  const issues = run.issues.map((issue) => reword?.(issue, value) ?? issue);
  return issues[0] ? refuse(code, issues[0].message, issues) : accepted;
}

/** A copy of what a caller gave, whose getters and proxies may throw anything. */
export function adoptOrRefuse(noun: string, value: unknown, room: number): Value {
  try {
    return adopt(value, room);
  } catch (error) {
    const reason = error instanceof NotJsonError ? error.message : "a value is not JSON";
    refuse("malformed", `The ${noun} cannot be stored: ${reason}.`);
  }
}
