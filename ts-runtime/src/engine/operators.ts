/**
 * The operators that nearly every machine uses. Each gives what Python would give.
 *
 * The others come with features, from `arithmetic.ts`, `collections.ts`, `text.ts`, `dates.ts` and
 * `zones.ts`. Those that do not evaluate all of their operands are in `expressions.ts`.
 */

import { has, isType, OBJECT, own, typeBit, type Value } from "../ir/values.js";
import { exactSum, safe } from "./numbers.js";
import { fault } from "./results.js";

/** A function of the values of its operands. */
export type Operator = (...operands: Value[]) => Value;
export type Operators = Record<string, Operator>;

const SURROGATE = /[\ud800-\udfff]/;

/** Python's `==`, which is deep, and for which true equals 1. */
export function equal(a: Value, b: Value): boolean {
  if (!isContainer(a) || !isContainer(b)) return booleanAsNumber(a) === booleanAsNumber(b);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    len(a) === len(b) &&
    Object.keys(a).every((key) => has(b, key) && equal(a[key], b[key]))
  );
}

function isContainer(value: Value): boolean {
  return typeof value === "object" && value !== null;
}

function booleanAsNumber(value: Value): Value {
  return typeof value === "boolean" ? Number(value) : value;
}

/** A list as it is, or a text as something that is indexed by code point, as Python's is. */
export function itemsOf(sequence: Value): Value {
  return typeof sequence === "string" && SURROGATE.test(sequence) ? [...sequence] : sequence;
}

/** The number of an object's keys, of a list's items, or of a text's code points. */
export function len(value: Value): number {
  return (typeBit(value) === OBJECT ? Object.keys(value) : itemsOf(value)).length;
}

/** The result of a lookup, or a fault if there was no such item. */
export function found(item: Value): Value {
  return item === undefined ? fault() : item;
}

function index(container: Value, at: Value): Value {
  return found(typeof at === "string" ? own(container, at) : itemsOf(container).at(at));
}

function contains(container: Value, item: Value): boolean {
  if (Array.isArray(container)) return container.some((other) => equal(other, item));
  return typeof container === "string" ? container.includes(item) : has(container, item);
}

export const OPERATORS: Operators = {
  not: (a) => !a,
  eq: equal,
  ne: (a, b) => !equal(a, b),
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  add: (a, b) => safe(a + b),
  sub: (a, b) => safe(a - b),
  mul: (a, b) => safe(a * b),
  sum: exactSum,
  list: (...items) => items,
  len,
  index,
  concat: (first, ...rest) => first.concat(...rest),
  contains,
  merge: (a, b) => ({ ...a, ...b }),
  isType,
};
