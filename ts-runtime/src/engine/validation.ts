/** Checks a value that `adopt` gave against a schema, fills in what the mode allows, and lists every issue. */

import type { InputRules, Schema } from "../ir/document.js";
import {
  ARRAY,
  adopt,
  adoptScalar,
  has,
  type Json,
  MAX_DEPTH,
  OBJECT,
  own,
  type Path,
  put,
  typeBit,
  type Value,
  wireOrder,
} from "../ir/values.js";
import type { Clock } from "./dates.js";
import type { Evaluate } from "./expressions.js";
import { brokenRules, inCase, tidied } from "./inputs.js";
import { equal } from "./operators.js";
import { fault, type Issue } from "./results.js";
import type { Field, Validator } from "./validators.js";
import { ruleIssue, schemaIssue } from "./wording/messages.js";

export const MAX_ISSUES = 100;
export const CONTEXT_ROOM = MAX_DEPTH - 1; // The snapshot's envelope takes one level.

/** Nothing is filled in, and derived fields are verified. */
export const STORED = 0;
/** Derived fields are worked out. */
export const FRESH = 1;
/** As FRESH, and a missing field takes its default. */
export const MIGRATED = 2;
/** As MIGRATED, and the `input` keyword applies to what the caller gave. */
export const INPUT = 3;
export type Mode = typeof STORED | typeof FRESH | typeof MIGRATED | typeof INPUT;

/** One validation: its mode and clock, and the issues so far. */
export interface Run {
  mode: Mode;
  now?: Clock | undefined;
  issues: Issue[];
}

/** Reports that a value fails the keyword `code` of that schema. */
function report(run: Run, path: Path, code: string, schema: Schema = {}): void {
  add(run, schemaIssue(path, code, schema));
}

function add(run: Run, issue: Issue): void {
  if (run.issues.push(issue) === MAX_ISSUES) throw run.issues;
}

/** The valid value, unless `run` gains an issue. It is a copy, except in STORED mode. */
export function validate(
  validator: Validator,
  value: Value,
  room: number,
  run: Run,
  path: Path,
): Value {
  try {
    return check(validator, value, room, run, path);
  } catch (error) {
    if (error !== run.issues) throw error;
  }
}

function below(path: Path, step: Path | Path[number]): Path {
  return path.concat(step);
}

function check(
  union: Validator | undefined,
  value: Value,
  room: number,
  run: Run,
  path: Path,
): Value {
  if (!union) return adopt(value, room);
  const bit = typeBit(value);
  if (!(union.mask & bit)) return report(run, path, "type", { type: union.types });
  const validator = union.branches ? branchFor(union, value) : union;
  if (!validator) return reportTag(union, value, run, path);
  const rules = run.mode === INPUT && validator.schema.input;
  if (rules) return checkEntered(validator, rules, value, room, run, path);
  checkConstraints(validator, value, bit, run, path);
  if (bit < ARRAY) return adoptScalar(value, bit);
  if (!room) fault();
  if (bit === ARRAY) return checkArray(validator, value, room - 1, run, path);
  return checkObject(validator, value, room - 1, run, path);
}

function checkEntered(
  validator: Validator,
  rules: InputRules,
  given: Value,
  room: number,
  run: Run,
  path: Path,
) {
  const value = tidied(validator.schema, rules, given);
  if (value === undefined) return report(run, path, "format", validator.schema);
  const before = run.issues.length;
  const accepted = checkMade(validator, value, room, run, path);
  if (typeof value !== "string" || run.issues.length > before) return accepted;
  for (const code of brokenRules(rules, value, run.now)) report(run, path, code, rules);
  const cased = inCase(rules, value);
  // It may have grown too long to store: ß becomes SS.
  const isCheckedAgain = cased !== value && run.issues.length === before;
  return isCheckedAgain ? checkMade(validator, cased, room, run, path) : cased;
}

/** Checks a value that the engine made: a default, a formula's value, or what it has tidied. */
function checkMade(validator: Validator, value: Value, room: number, run: Run, path: Path): Value {
  return check(validator, value, room, run.mode === INPUT ? { ...run, mode: MIGRATED } : run, path);
}

function checkConstraints(validator: Validator, value: Value, bit: number, run: Run, path: Path) {
  for (const { keyword, mask, holds } of validator.constraints) {
    if (mask & bit && !holds(value)) report(run, path, keyword, validator.schema);
  }
}

function checkArray(validator: Validator, value: Value, room: number, run: Run, path: Path) {
  const items: Value[] = [];
  for (const item of value) {
    items.push(check(validator.items, item, room, run, below(path, items.length)));
  }
  return items;
}

function checkObject(validator: Validator, value: Value, room: number, run: Run, path: Path) {
  const { fields, given, derived, extra, invariants } = validator;
  const { mode, issues } = run;
  const before = issues.length;
  const object = mode === STORED ? value : { ...value };
  if (mode === INPUT && validator.schema.inputNames) rename(object, validator.schema.inputNames);
  for (const field of given) checkField(field, object, room, run, path);
  const computable = issues.length === before;
  for (const field of derived) checkDerived(field, object, computable, room, run, path);
  for (const name of wireOrder(object)) {
    if (fields.has(name)) continue;
    const at = below(path, name);
    if (extra === false) report(run, at, "additionalProperties");
    else put(object, name, check(extra, object[name], room, run, at));
  }
  if (invariants.length) {
    const invalid = issues.slice(before).map((issue) => issue.path[path.length]);
    if (!computable) invalid.push(...derived.map((field) => field.name));
    checkInvariants(validator, object, invalid, run, path);
  }
  return issues.length > before ? undefined : object;
}

export function rename(object: Value, otherNames: Record<string, string>): void {
  for (const [name, other] of Object.entries(otherNames)) {
    if (own(object, name) !== undefined || own(object, other) === undefined) continue;
    put(object, name, object[other]);
    delete object[other];
  }
}

/** `invalid` names the keys that have an issue or no value. No rule that reads one is tried. */
function checkInvariants(
  validator: Validator,
  object: Value,
  invalid: Value[],
  run: Run,
  path: Path,
) {
  for (const { holds, reads, at = [], message } of validator.invariants) {
    if (invalid.some((name) => reads?.includes(name) ?? true)) continue;
    try {
      if (holds([object, null, run.now])) continue;
    } catch (error) {
      // The object is refused anyway, and its issues say more than a fault would.
      if (invalid.length) continue;
      throw error;
    }
    add(run, ruleIssue(below(path, at), "invariant", message));
  }
}

function checkField(field: Field, owner: Value, room: number, run: Run, path: Path) {
  const { name, validator, required } = field;
  const held = own(owner, name);
  const takesDefault = held === undefined && run.mode >= MIGRATED && field.default !== undefined;
  const item = takesDefault ? adopt(field.default, room) : held;
  if (item === undefined) {
    if (required) report(run, below(path, name), "required");
    return;
  }
  const checkItem = takesDefault || field.formula ? checkMade : check;
  const accepted = checkItem(validator, item, room, run, below(path, name));
  put(owner, name, accepted);
}

function checkDerived(
  field: Field,
  owner: Value,
  computable: boolean,
  room: number,
  run: Run,
  path: Path,
): void {
  const { name, validator, formula, isKept } = field;
  if (isKept && (run.mode < MIGRATED || own(owner, name) !== undefined)) {
    checkField(field, owner, room, run, path);
    return;
  }
  const before = run.issues.length;
  if (run.mode === STORED) checkField(field, owner, room, run, path);
  if (!computable || run.issues.length > before) return;
  const expected = adopt((formula as Evaluate)([owner]), room);
  if (run.mode !== STORED) {
    put(owner, name, expected);
    checkField(field, owner, room, run, path);
    return;
  }
  const trial: Run = { mode: FRESH, issues: [] };
  const accepted = validate(validator, expected, room, trial, path);
  if (trial.issues.length || !equal(accepted, owner[name])) {
    report(run, below(path, name), "derived");
  }
}

/** The branch of a union for the value's type, and for an object's tag. */
export function branchFor(validator: Validator, value: Value): Validator | undefined {
  const tag = validator.schema.discriminator;
  return validator.branches?.find((branch) =>
    tag !== undefined && typeBit(value) === OBJECT
      ? tagsOf(branch, tag).includes(own(value, tag) as Json)
      : branch.mask & typeBit(value),
  );
}

function reportTag({ schema, branches }: Validator, value: Value, run: Run, path: Path): void {
  const tag = schema.discriminator as string;
  const tags = (branches as Validator[]).flatMap((branch) => tagsOf(branch, tag));
  if (has(value, tag)) report(run, below(path, tag), "enum", { enum: tags });
  else report(run, below(path, tag), "required");
}

function tagsOf(branch: Validator, tag: string): Json[] {
  const field = branch.fields.get(tag)?.validator.schema ?? {};
  return "const" in field ? [field.const] : (field.enum ?? []);
}
