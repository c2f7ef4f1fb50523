/** The operators that order, cut and reshape lists and objects. Each gives Python's answer. */

import { type Value, wireOrder } from "../ir/values.js";
import { itemsOf, type Operators } from "./operators.js";
import { fault } from "./results.js";

/** Some items of `sequence`, as a text if that is a text. */
function sameKind(sequence: Value, items: Value): Value {
  return typeof sequence === "string" ? [...items].join("") : items;
}

/** Python's `sequence[::stride]`. */
function step(sequence: Value, stride: number): Value {
  if (!stride) fault();
  const items = stride < 0 ? [...sequence].reverse() : [...sequence];
  const kept = items.filter((_, position) => position % stride === 0);
  return sameKind(sequence, kept);
}

export function ascending(a: Value, b: Value): number {
  if (a < b) return -1;
  return a > b ? 1 : 0;
}

export const COLLECTION_OPERATORS: Operators = {
  // biome-ignore-start lint/complexity/useMathMinMax: the items may be dates
  min: (items: Value[]) => items.reduce((a, b) => (b < a ? b : a)),
  max: (items: Value[]) => items.reduce((a, b) => (b > a ? b : a)),
  // biome-ignore-end lint/complexity/useMathMinMax: the items may be dates
  sorted: (items: Value[]) => [...items].sort(ascending),
  slice: (sequence, start, end) =>
    sameKind(sequence, itemsOf(sequence).slice(start, end ?? undefined)),
  step,
  flatten: (lists) => lists.flat(),
  enumerate: (items: Value[]) => items.map((item, position) => [position, item]),
  entries: (object) => wireOrder(object).map((key) => [key, object[key]]),
  fromEntries: (pairs) => Object.fromEntries(pairs),
};
