/**
 * Full validation: checks a value against a validator, fills in what the mode allows, and lists
 * every issue. The value must be JSON already, as `adopt` gives it.
 */

import type { Schema } from "../ir/document.js";
import {
  ARRAY,
  adopt,
  adoptScalar,
  has,
  isScalarBit,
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
import type { Clock } from "./clock.js";
import { equal } from "./operators.js";
import { fault, type Issue } from "./results.js";
import type { DerivedField, InputRules, ObjectField, Validator } from "./validators.js";
import { ruleIssue, schemaIssue } from "./wording/messages.js";

export const MAX_ISSUES = 100;
/** How deep a context may nest. The snapshot's envelope takes one level. */
export const CONTEXT_ROOM = MAX_DEPTH - 1;

/** For a stored context: nothing is filled in, and derived fields are verified. */
export const STORED = 0;
/** For a step's new context: derived fields are worked out. */
export const FRESH = 1;
/** For a migrated context: as FRESH, and a missing field takes its default. */
export const MIGRATED = 2;
/** For an input: as MIGRATED, and the keyword `input` applies to what the caller gave. */
export const INPUT = 3;
export type Mode = typeof STORED | typeof FRESH | typeof MIGRATED | typeof INPUT;

export function fillsDefaults(mode: Mode): boolean {
  return mode === MIGRATED || mode === INPUT;
}

/**
 * The mode for a value that the engine made itself: a default, a formula's value, or tidied text.
 * Nobody entered it, so the rules for input do not apply to it.
 */
export function modeForMade(mode: Mode): Mode {
  return mode === INPUT ? MIGRATED : mode;
}

/** One validation: its mode and clock, and the issues so far. */
export interface ValidationRun {
  mode: Mode;
  now?: Clock | undefined;
  issues: Issue[];
}

/** Thrown in order to stop a validation that has found as many issues as are reported. */
const ENOUGH_ISSUES = {};

function add(run: ValidationRun, issue: Issue): void {
  run.issues.push(issue);
  if (run.issues.length === MAX_ISSUES) throw ENOUGH_ISSUES;
}

/** Reports that a value fails the keyword `code`, whose operand is in `schema`. */
function report(run: ValidationRun, path: Path, code: string, schema: Schema = {}): void {
  add(run, schemaIssue(path, code, schema));
}

/**
 * Gives the valid value, unless `run` gains an issue. It is a copy, except in STORED mode.
 * `room` is how many arrays and objects may nest, and `path` is where the value stands.
 */
export function validate(
  validator: Validator,
  value: Value,
  room: number,
  run: ValidationRun,
  path: Path,
): Value {
  try {
    return check(validator, value, room, run, path);
  } catch (error) {
    if (error === ENOUGH_ISSUES) return undefined;
    throw error;
  }
}

/** With no validator, any JSON value passes. */
function check(
  whole: Validator | undefined,
  value: Value,
  room: number,
  run: ValidationRun,
  path: Path,
): Value {
  if (!whole) return adopt(value, room);
  const bit = typeBit(value);
  if (!(whole.mask & bit)) return report(run, path, "type", { type: whole.types });
  const validator = whole.branches ? branchFor(whole, value) : whole;
  if (!validator) return reportTag(whole, value, run, path);
  if (run.mode === INPUT && validator.inputRules) {
    return checkEntered(validator, validator.inputRules, value, room, run, path);
  }
  for (const { mask, holds, issueAt } of validator.constraints) {
    if (mask & bit && !holds(value)) add(run, issueAt(path));
  }
  if (isScalarBit(bit)) return adoptScalar(value, bit);
  if (room === 0) fault();
  if (bit !== ARRAY) return checkObject(validator, value, room - 1, run, path);
  return value.map((item: Value, at: number) =>
    check(validator.items, item, room - 1, run, [...path, at]),
  );
}

function checkMade(
  validator: Validator,
  value: Value,
  room: number,
  run: ValidationRun,
  path: Path,
): Value {
  return check(validator, value, room, { ...run, mode: modeForMade(run.mode) }, path);
}

function checkEntered(
  validator: Validator,
  rules: InputRules,
  given: Value,
  room: number,
  run: ValidationRun,
  path: Path,
): Value {
  const { schema } = validator;
  const tidied = rules.tidy(given);
  if (tidied === undefined) return report(run, path, "format", schema);
  const issuesBefore = run.issues.length;
  const accepted = checkMade(validator, tidied, room, run, path);
  if (typeof tidied !== "string" || run.issues.length > issuesBefore) return accepted;
  for (const code of rules.brokenRules(tidied, run.now)) report(run, path, code, schema.input);
  const cased = rules.inCase(tidied);
  if (cased === tidied || run.issues.length > issuesBefore) return cased;
  // In another case the text may be too long to store: ß becomes SS.
  return checkMade(validator, cased, room, run, path);
}

function checkObject(
  validator: Validator,
  value: Value,
  room: number,
  run: ValidationRun,
  path: Path,
) {
  const { schema, givenFields, derivedFields } = validator;
  const { mode, issues } = run;
  const issuesBefore = issues.length;
  const otherNames = (mode === INPUT && schema.inputNames) || {};
  const object = mode === STORED ? value : withWireNames(value, otherNames);

  for (const field of givenFields) checkField(field, object, room, run, path);
  const canDerive = issues.length === issuesBefore;
  for (const field of derivedFields) checkDerived(field, object, canDerive, room, run, path);
  checkExtraKeys(validator, object, room, run, path);

  const invalidKeys = issues.slice(issuesBefore).map((issue) => issue.path[path.length]);
  if (!canDerive) invalidKeys.push(...derivedFields.map((field) => field.name));
  checkInvariants(validator, object, invalidKeys, run, path);
  return issues.length > issuesBefore ? undefined : object;
}

/** A shallow copy of an input, in which a field given under its other name has its name on the wire. */
export function withWireNames(given: Value, otherNames: Record<string, string>): Value {
  const object = { ...given };
  for (const [name, other] of Object.entries(otherNames)) {
    if (own(object, name) !== undefined || own(object, other) === undefined) continue;
    put(object, name, object[other]);
    delete object[other];
  }
  return object;
}

function checkField(
  field: ObjectField,
  owner: Value,
  room: number,
  run: ValidationRun,
  path: Path,
): void {
  const { name, validator } = field;
  const at = [...path, name];
  const held = own(owner, name);
  if (held !== undefined) {
    const checkHeld = field.formula ? checkMade : check;
    put(owner, name, checkHeld(validator, held, room, run, at));
  } else if (fillsDefaults(run.mode) && field.default !== undefined) {
    put(owner, name, checkMade(validator, adopt(field.default, room), room, run, at));
  } else if (field.isRequired) {
    report(run, at, "required");
  }
}

/** `canDerive` is false if a field that the formula may read has an issue. */
function checkDerived(
  field: DerivedField,
  owner: Value,
  canDerive: boolean,
  room: number,
  run: ValidationRun,
  path: Path,
): void {
  const { name, formula, isKept } = field;
  const isNewField = fillsDefaults(run.mode) && own(owner, name) === undefined;
  if (isKept && !isNewField) {
    checkField(field, owner, room, run, path);
  } else if (run.mode === STORED) {
    const issuesBefore = run.issues.length;
    checkField(field, owner, room, run, path);
    const isComparable = canDerive && run.issues.length === issuesBefore;
    if (isComparable && !followsFromFormula(field, owner, room)) {
      report(run, [...path, name], "derived");
    }
  } else if (canDerive) {
    put(owner, name, adopt(formula([owner]), room));
    checkField(field, owner, room, run, path);
  }
}

function followsFromFormula(field: DerivedField, owner: Value, room: number): boolean {
  const trial: ValidationRun = { mode: FRESH, issues: [] };
  const expected = validate(field.validator, adopt(field.formula([owner]), room), room, trial, []);
  return !trial.issues.length && equal(expected, owner[field.name]);
}

function checkExtraKeys(
  validator: Validator,
  object: Value,
  room: number,
  run: ValidationRun,
  path: Path,
) {
  const { fields, extra } = validator;
  for (const key of wireOrder(object)) {
    if (fields.has(key)) continue;
    if (extra === false) report(run, [...path, key], "additionalProperties");
    else put(object, key, check(extra, object[key], room, run, [...path, key]));
  }
}

/** `invalidKeys` have an issue or no value. An invariant that reads one of them is not tried. */
function checkInvariants(
  validator: Validator,
  object: Value,
  invalidKeys: Value[],
  run: ValidationRun,
  path: Path,
): void {
  for (const { holds, reads, at = [], message } of validator.invariants) {
    if (invalidKeys.some((key) => reads?.includes(key) ?? true)) continue;
    try {
      if (holds([object, null, run.now])) continue;
    } catch (error) {
      // The object is refused anyway, and its issues say more than a fault would.
      if (invalidKeys.length) continue;
      throw error;
    }
    add(run, ruleIssue([...path, ...at], "invariant", message));
  }
}

/** The branch of a union for the value's type, or for an object's tag. */
export function branchFor(union: Validator, value: Value): Validator | undefined {
  const tag = union.schema.discriminator;
  const bit = typeBit(value);
  if (tag === undefined || bit !== OBJECT) return union.branches?.find(({ mask }) => mask & bit);
  const held = own(value, tag) as Json;
  return union.branches?.find((branch) => tagsOf(branch, tag).includes(held));
}

function reportTag(
  { schema, branches = [] }: Validator,
  value: Value,
  run: ValidationRun,
  path: Path,
): void {
  const tag = schema.discriminator as string;
  const tags = branches.flatMap((branch) => tagsOf(branch, tag));
  if (has(value, tag)) report(run, [...path, tag], "enum", { enum: tags });
  else report(run, [...path, tag], "required");
}

/** The values of the field `tag` that choose this branch. */
function tagsOf(branch: Validator, tag: string): Json[] {
  const schema = branch.fields.get(tag)?.validator.schema ?? {};
  return "const" in schema ? [schema.const] : (schema.enum ?? []);
}
