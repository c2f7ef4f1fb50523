/**
 * Compiles a schema to closures that accept valid values quickly.
 *
 * They give what `validation` would give, or they throw, and then `validation` decides. So they
 * need no paths or messages, and may give up on anything unusual.
 */

import type { InputRules } from "../ir/document.js";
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
import type { Evaluate } from "./expressions.js";
import { brokenRules, inCase, tidied } from "./inputs.js";
import type { Constraint } from "./keywords.js";
import { equal } from "./operators.js";
import { fault } from "./results.js";
import { branchFor, INPUT, MIGRATED, type Mode, rename, STORED } from "./validation.js";
import type { Accept, Field, Validator } from "./validators.js";

/** It is compiled when first needed, so a long form starts without compiling its every page. */
export function acceptorOf(validator: Validator | undefined, mode: Mode): Accept {
  if (!validator) return adopt;
  validator.acceptors[mode] ??= compileAcceptor(validator, mode);
  return validator.acceptors[mode];
}

/** Nobody entered a default or a formula's value, so the rules for input do not apply to it. */
function acceptorOfMade(validator: Validator, mode: Mode): Accept {
  return acceptorOf(validator, mode === INPUT ? MIGRATED : mode);
}

function compileAcceptor(validator: Validator, mode: Mode): Accept {
  if (validator.branches) return union(validator, validator.branches, mode);
  if (mode === INPUT && validator.schema.input) return entered(validator, validator.schema.input);
  const { mask, constraints } = validator;
  if (mask === OBJECT && !constraints.length) return object(validator, mode);
  const acceptArray = mask & ARRAY ? array(validator, mode) : fault;
  const acceptObject = mask & OBJECT ? object(validator, mode) : fault;
  return (value, room, now) => {
    const bit = typeBit(value);
    if (!(mask & bit)) fault();
    for (let at = 0; at < constraints.length; at++) {
      const constraint = constraints[at] as Constraint;
      if (constraint.mask & bit && !constraint.holds(value)) fault();
    }
    if (bit < ARRAY) return adoptScalar(value, bit);
    return (bit === ARRAY ? acceptArray : acceptObject)(value, room, now);
  };
}

function union(validator: Validator, [first, second, third]: Validator[], mode: Mode): Accept {
  const isOptional = second?.schema.type === "null" && !second.constraints.length && !third;
  if (!isOptional || validator.schema.discriminator) {
    return (value, room, now) =>
      acceptorOf(branchFor(validator, value) ?? fault(), mode)(value, room, now);
  }
  let accept: Accept | undefined;
  return (value, room, now) => {
    if (value === null) return null;
    accept ??= acceptorOf(first, mode);
    return accept(value, room, now);
  };
}

function entered(validator: Validator, rules: InputRules): Accept {
  const { schema, mask } = validator;
  const acceptTidy = acceptorOf(validator, MIGRATED);
  return (given, room, now) => {
    if (!(mask & typeBit(given))) fault();
    const value = acceptTidy(tidied(schema, rules, adopt(given, room)), room, now);
    if (typeof value !== "string") return value;
    if (brokenRules(rules, value, now).length) fault();
    // In another case the text may be too long to store: ß becomes SS.
    return rules.case ? acceptTidy(inCase(rules, value), room, now) : value;
  };
}

function array(validator: Validator, mode: Mode): Accept {
  const acceptItem = acceptorOf(validator.items, mode);
  return (given, room, now) => {
    if (!room) fault();
    const items: Value[] = [];
    for (const item of given) items.push(acceptItem(item, room - 1, now));
    return items;
  };
}

function object(validator: Validator, mode: Mode): Accept {
  const { extra, invariants, schema } = validator;
  const all = [...validator.fields.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  const formulas = validator.derived.filter((field) => !field.isKept);
  const fields = all.map((field) => ({
    name: field.name,
    isRequired: field.required || field.isKept,
    accept: fieldAcceptor(field, mode),
  }));
  const byName = new Map(fields.map((field) => [field.name, field]));
  const required = fields.filter((field) => field.isRequired).map(({ name }) => [name, undefined]);
  const acceptExtra = extra === false ? fault : acceptorOf(extra, mode);
  // Defaults and formulas add fields. A copy that starts with every required key, as undefined,
  // keeps its keys sorted, so that `serialize` need not sort them.
  const blank = (mode >= MIGRATED || formulas.length > 0) && Object.fromEntries(required);

  return (value, outerRoom, now) => {
    if (!outerRoom || !isPlain(value)) fault();
    const room = outerRoom - 1;
    const object = mode === STORED ? value : blank ? { ...blank, ...value } : { ...value };
    if (mode === INPUT && schema.inputNames) rename(object, schema.inputNames);
    let position = 0;
    let found = 0;
    for (const key in object) {
      // Keys usually come in wire order, and guessing the next is faster than looking it up.
      const guess = fields[position++];
      const field = guess?.name === key ? guess : byName.get(key);
      const held = object[key];
      if (field) {
        if (field.isRequired) found++;
        const accepted = field.accept(held, room, now);
        if (!Object.is(accepted, held)) put(object, key, accepted);
      } else if (has(object, key)) put(object, adopt(key, room), acceptExtra(held, room, now));
    }
    if (found < required.length) fault();
    for (const { name, validator, formula } of formulas) {
      const expected = (formula as Evaluate)([object]);
      if (mode !== STORED) put(object, name, acceptorOfMade(validator, mode)(expected, room, now));
      else if (!equal(expected, object[name])) fault();
    }
    for (const { holds } of invariants) if (!holds([object, null, now])) fault();
    return object;
  };
}

/** The acceptor of one field. A required field that the value lacks reaches it as `undefined`. */
function fieldAcceptor(
  { validator, formula, isKept, default: fallback }: Field,
  mode: Mode,
): Accept {
  if (formula) {
    // What a formula is about to replace must still be a value.
    const isReplaced = mode !== STORED && !isKept;
    return isReplaced ? (old, room) => adopt(old ?? null, room) : acceptorOfMade(validator, mode);
  }
  const accept = acceptorOf(validator, mode);
  if (mode < MIGRATED || fallback === undefined) return accept;
  return (value, room, now) =>
    value === undefined
      ? acceptorOfMade(validator, mode)(fallback, room, now)
      : accept(value, room, now);
}
