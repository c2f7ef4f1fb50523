/**
 * The fast path: compiles a validator to closures that accept valid values quickly.
 *
 * A fast check gives what `validation.ts` would give, or it throws, and then that module decides.
 * So it needs no paths or messages, and may give up on anything unusual.
 */

import {
  ARRAY,
  adopt,
  adoptScalar,
  has,
  INTEGER,
  isPlain,
  isStorable,
  OBJECT,
  put,
  STRING,
  typeBit,
  type Value,
} from "../ir/values.js";
import type { Constraint, Test } from "./keywords.js";
import { equal } from "./operators.js";
import { fault } from "./results.js";
import {
  branchFor,
  fillsDefaults,
  INPUT,
  MIGRATED,
  type Mode,
  modeForMade,
  STORED,
  withWireNames,
} from "./validation.js";
import type { FastCheck, InputRules, ObjectField, Validator } from "./validators.js";

/** V8 turns an object into a slow hash table if many more keys are added to it one by one. */
const MOST_KEYS_TO_ADD = 12;

/** It is compiled when it is first needed, so a long journey starts without compiling every page. */
export function fastCheckOf(validator: Validator | undefined, mode: Mode): FastCheck {
  if (!validator) return adopt;
  validator.fastChecks[mode] ??= compileCheck(validator, mode);
  return validator.fastChecks[mode];
}

function compileCheck(validator: Validator, mode: Mode): FastCheck {
  const { mask, constraints, branches, inputRules } = validator;
  if (branches) return unionCheck(validator, branches, mode);
  if (mode === INPUT && inputRules) return enteredCheck(validator, inputRules);
  if (mask === OBJECT && !constraints.length) return objectCheck(validator, mode);
  if (mask === STRING) return stringCheck(allOf(constraints, STRING));
  if (mask === INTEGER) return integerCheck(allOf(constraints, INTEGER));
  const checkArray = mask & ARRAY ? arrayCheck(validator, mode) : fault;
  const checkObject = mask & OBJECT ? objectCheck(validator, mode) : fault;
  return (value, room, now) => {
    const bit = typeBit(value);
    if (!(mask & bit)) fault();
    for (let at = 0; at < constraints.length; at++) {
      const constraint = constraints[at] as Constraint;
      if (constraint.mask & bit && !constraint.holds(value)) fault();
    }
    if (bit === ARRAY) return checkArray(value, room, now);
    return bit === OBJECT ? checkObject(value, room, now) : adoptScalar(value, bit);
  };
}

/** One test for all the constraints that apply to a type, or none if none does. */
function allOf(constraints: Constraint[], bit: number): Test | undefined {
  const tests = constraints.filter(({ mask }) => mask & bit).map(({ holds }) => holds);
  if (!tests.length) return undefined;
  return tests.reduce((earlier, test) => (value) => earlier(value) && test(value));
}

function stringCheck(holds: Test | undefined): FastCheck {
  return (value) => {
    const isValid = typeof value === "string" && isStorable(value) && (!holds || holds(value));
    return isValid ? value : fault();
  };
}

function integerCheck(holds: Test | undefined): FastCheck {
  return (value) => {
    const isValid = Number.isSafeInteger(value) && (!holds || holds(value));
    return isValid ? adoptScalar(value, INTEGER) : fault();
  };
}

function unionCheck(union: Validator, branches: Validator[], mode: Mode): FastCheck {
  const [first, second] = branches;
  const isOptional =
    branches.length === 2 &&
    second?.schema.type === "null" &&
    !second.constraints.length &&
    !union.schema.discriminator;
  if (!isOptional) {
    return (value, room, now) =>
      fastCheckOf(branchFor(union, value) ?? fault(), mode)(value, room, now);
  }
  // Every page of a journey is such a union, so it is worth finding its branch without a search.
  let checkFirst: FastCheck | undefined;
  return (value, room, now) => {
    if (value === null) return null;
    checkFirst ??= fastCheckOf(first, mode);
    return checkFirst(value, room, now);
  };
}

function enteredCheck(validator: Validator, rules: InputRules): FastCheck {
  const checkTidied = fastCheckOf(validator, MIGRATED);
  return (given, room, now) => {
    if (!(validator.mask & typeBit(given))) fault();
    const tidied = checkTidied(rules.tidy(adopt(given, room)), room, now);
    if (typeof tidied !== "string") return tidied;
    if (rules.brokenRules(tidied, now).length) fault();
    const cased = rules.inCase(tidied);
    // In another case the text may be too long to store: ß becomes SS.
    return cased === tidied ? tidied : checkTidied(cased, room, now);
  };
}

function arrayCheck(validator: Validator, mode: Mode): FastCheck {
  const checkItem = fastCheckOf(validator.items, mode);
  return (given, room, now) => {
    if (room === 0) fault();
    const items: Value[] = [];
    for (const item of given) items.push(checkItem(item, room - 1, now));
    return items;
  };
}

/** Checks an object's fields, then works out or verifies its formulas, then tries its invariants. */
function objectCheck(validator: Validator, mode: Mode): FastCheck {
  const checkFields = fieldsCheck(validator, mode);
  const formulas = validator.derivedFields.filter((field) => !field.isKept);
  const { invariants } = validator;
  if (!formulas.length && !invariants.length) return checkFields;
  return (value, room, now) => {
    const object = checkFields(value, room, now);
    for (const { name, validator, formula } of formulas) {
      const derived = formula([object]);
      if (mode !== STORED) put(object, name, checkOfMade(validator, mode)(derived, room - 1, now));
      else if (!equal(derived, object[name])) fault();
    }
    for (const { holds } of invariants) if (!holds([object, null, now])) fault();
    return object;
  };
}

function fieldsCheck(validator: Validator, mode: Mode): FastCheck {
  const fields = [...validator.fields.values()]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((field) => ({
      name: field.name,
      isRequired: field.isRequired || field.isKept,
      check: fieldCheck(field, mode),
    }));
  const fieldsByName = new Map(fields.map((field) => [field.name, field]));
  const required = fields.filter((field) => field.isRequired);
  const checkExtra = validator.extra === false ? fault : fastCheckOf(validator.extra, mode);
  const otherNames = mode === INPUT && validator.schema.inputNames;
  // A copy that starts with every required key has them sorted, so `serialize` need not sort them.
  // It is slower to make than an empty object, so it is only used where that would not do.
  const addsFields = fillsDefaults(mode) || validator.derivedFields.length > 0;
  const blank =
    (addsFields || required.length > MOST_KEYS_TO_ADD) &&
    Object.fromEntries(required.map(({ name }) => [name, undefined]));

  return (given, room, now) => {
    if (room === 0 || !isPlain(given)) fault();
    const value = otherNames ? withWireNames(given, otherNames) : given;
    let object = value;
    if (mode !== STORED) object = blank ? { ...blank } : {};

    let position = 0;
    let requiredFound = 0;
    for (const key in value) {
      // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 makes only this spelling free in a for-in loop
      if (!Object.prototype.hasOwnProperty.call(value, key)) continue;
      // Keys usually come in sorted order, and guessing the next is faster than looking it up.
      const guess = fields[position++];
      const field = guess?.name === key ? guess : fieldsByName.get(key);
      if (field?.isRequired) requiredFound++;
      else if (!field && !isStorable(key)) fault();
      const held = value[key];
      const accepted = (field ? field.check : checkExtra)(held, room - 1, now);
      if (object !== value || !Object.is(accepted, held)) put(object, key, accepted);
    }
    if (requiredFound === required.length) return object;
    for (const { name, check } of required) {
      if (!has(value, name)) put(object, name, check(undefined, room - 1, now));
    }
    return object;
  };
}

/** The check of one field. A required field that the value lacks reaches it as `undefined`. */
function fieldCheck(field: ObjectField, mode: Mode): FastCheck {
  const { validator, formula, isKept } = field;
  if (formula) {
    if (mode === STORED || isKept) return checkOfMade(validator, mode);
    // The formula is about to replace it, but what stands there now must still be JSON.
    return (outdated, room) => adopt(outdated ?? null, room);
  }
  const check = fastCheckOf(validator, mode);
  if (!fillsDefaults(mode) || field.default === undefined) return check;
  return (value, room, now) =>
    value === undefined
      ? checkOfMade(validator, mode)(field.default, room, now)
      : check(value, room, now);
}

function checkOfMade(validator: Validator, mode: Mode): FastCheck {
  return fastCheckOf(validator, modeForMade(mode));
}
