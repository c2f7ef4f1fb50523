/** The operators that are functions of their operands' values. Python has most of them built in. */

import { has, isType, OBJECT, own, typeBit, type Value, wireOrder } from "../ir/values.js";
import {
  addDays,
  addMonths,
  addSeconds,
  dateOf,
  daysBetween,
  instant,
  makeDate,
  sinceMidnight,
  yearsBetween,
} from "./dates.js";
import { exactSum, finite, floorDiv, fsum, mod, roundTo, roundWhole, safe } from "./numbers.js";
import { fault } from "./results.js";
import { join, lower, replace, split, strip, upper } from "./text.js";
import { localTime } from "./zones.js";

/** Python's `==`: deep, and with true equal to 1. */
export function equal(a: Value, b: Value): boolean {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") {
    return (typeof a === "boolean" ? +a : a) === (typeof b === "boolean" ? +b : b);
  }
  return (
    Array.isArray(a) === Array.isArray(b) &&
    len(a) === len(b) &&
    Object.keys(a).every((key) => has(b, key) && equal(a[key], b[key]))
  );
}

/** The sequence, indexed by code point. Most strings are so already. */
function itemsOf(sequence: Value): Value {
  return typeof sequence === "string" && /[\ud800-\udfff]/.test(sequence)
    ? [...sequence]
    : sequence;
}

/** Items of `sequence`, as a sequence of its kind. */
function like(sequence: Value, items: Value): Value {
  return typeof sequence === "string" ? [...items].join("") : items;
}

export function len(value: Value): number {
  return (typeBit(value) === OBJECT ? Object.keys(value) : itemsOf(value)).length;
}

export function found(item: Value): Value {
  return item === undefined ? fault() : item;
}

function index(container: Value, at: Value): Value {
  return found(typeof at === "string" ? own(container, at) : itemsOf(container).at(at));
}

function step(sequence: Value, stride: number): Value {
  const items = [...(stride ? sequence : fault())];
  if (stride < 0) items.reverse();
  return like(
    sequence,
    items.filter((_, position) => position % stride === 0),
  );
}

function contains(container: Value, item: Value): boolean {
  if (Array.isArray(container)) return container.some((other) => equal(other, item));
  return typeof container === "string" ? container.includes(item) : has(container, item);
}

export const OPERATORS: Record<string, (...operands: Value[]) => Value> = {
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
  fadd: (a, b) => finite(a + b),
  fsub: (a, b) => finite(a - b),
  fmul: (a, b) => finite(a * b),
  fsum,
  div: (a, b) => finite(a / b),
  floorDiv,
  mod,
  neg: (a) => -a,
  abs: Math.abs,
  round: roundWhole,
  roundTo,
  // biome-ignore-start lint/complexity/useMathMinMax: the items may be dates
  min: (items: Value[]) => items.reduce((a, b) => (b < a ? b : a)),
  max: (items: Value[]) => items.reduce((a, b) => (b > a ? b : a)),
  // biome-ignore-end lint/complexity/useMathMinMax: the items may be dates
  sorted: (items: Value[]) => [...items].sort((a, b) => +(a > b) - +(a < b)),
  list: (...items) => items,
  len,
  index,
  slice: (a, start, end) => like(a, itemsOf(a).slice(start, end ?? undefined)),
  step,
  concat: (first, ...rest) => first.concat(...rest),
  contains,
  flatten: (lists) => lists.flat(),
  enumerate: (items: Value[]) => items.map((item, position) => [position, item]),
  entries: (object) => wireOrder(object).map((key) => [key, object[key]]),
  fromEntries: Object.fromEntries,
  merge: (a, b) => ({ ...a, ...b }),
  isType,
  startsWith: (a, b) => a.startsWith(b),
  endsWith: (a, b) => a.endsWith(b),
  strip,
  lower,
  upper,
  split,
  replace,
  join,
  decimal: String,
  utf16Length: (text) => text.length,
  uuid: (text) => text.toLowerCase(),
  year: (text) => +text.slice(0, 4),
  month: (text) => +text.slice(5, 7),
  day: (text) => +text.slice(8, 10),
  dateOf,
  dateIn: (dateTime, zone) => dateOf(localTime(dateTime, zone)),
  makeDate,
  instant,
  sinceMidnight,
  addDays,
  addSeconds,
  addMonths,
  daysBetween,
  yearsBetween,
};
