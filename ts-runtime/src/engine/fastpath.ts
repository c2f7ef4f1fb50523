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
  isPlain,
  OBJECT,
  put,
  typeBit,
  type Value,
} from "../ir/values.js";
import type { Constraint } from "./keywords.js";
import { equal } from "./operators.js";
import { fault } from "./results.js";
import {
  branchFor,
  fillsDefaults,
  INPUT,
  MIGRATED,
  type Mode,
  modeForMade,
  renameToWireNames,
  STORED,
} from "./validation.js";
import type { FastCheck, InputRules, ObjectField, Validator } from "./validators.js";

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

function objectCheck(validator: Validator, mode: Mode): FastCheck {
  const { extra, invariants, schema } = validator;
  const fields = [...validator.fields.values()]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((field) => ({
      name: field.name,
      isRequired: field.isRequired || field.isKept,
      check: fieldCheck(field, mode),
    }));
  const fieldsByName = new Map(fields.map((field) => [field.name, field]));
  const required = fields.filter((field) => field.isRequired);
  const formulas = validator.derivedFields.filter((field) => !field.isKept);
  const checkExtra = extra === false ? fault : fastCheckOf(extra, mode);
  // Defaults and formulas add fields. A copy that starts with every required key, as undefined,
  // keeps its keys sorted, so that `serialize` need not sort them.
  const addsFields = fillsDefaults(mode) || formulas.length > 0;
  const blank = addsFields && Object.fromEntries(required.map(({ name }) => [name, undefined]));

  return (value, outerRoom, now) => {
    if (outerRoom === 0 || !isPlain(value)) fault();
    const room = outerRoom - 1;
    let object = value;
    if (mode !== STORED) object = blank ? { ...blank, ...value } : { ...value };
    if (mode === INPUT && schema.inputNames) renameToWireNames(object, schema.inputNames);

    let position = 0;
    let requiredFound = 0;
    for (const key in object) {
      // Keys usually come in sorted order, and guessing the next is faster than looking it up.
      const guess = fields[position++];
      const field = guess?.name === key ? guess : fieldsByName.get(key);
      const held = object[key];
      if (field) {
        if (field.isRequired) requiredFound++;
        const accepted = field.check(held, room, now);
        if (!Object.is(accepted, held)) put(object, key, accepted);
      } else if (has(object, key)) {
        put(object, adopt(key, room), checkExtra(held, room, now));
      }
    }
    if (requiredFound < required.length) fault();

    for (const { name, validator, formula } of formulas) {
      const derived = formula([object]);
      if (mode !== STORED) put(object, name, checkOfMade(validator, mode)(derived, room, now));
      else if (!equal(derived, object[name])) fault();
    }
    for (const { holds } of invariants) if (!holds([object, null, now])) fault();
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
