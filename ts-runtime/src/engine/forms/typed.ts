/** What a form holds, before it is read: nested boxes of text, numbers and ticks. */

import { isPlain, type JsonObject, MAX_DEPTH, own, put, type Value } from "../../ir/values.js";
import { fault, refuse } from "../results.js";
import { split, strip } from "../text.js";

/** Keeps the boxes of a union's branches apart, as in the name `payment.@card.number`. */
export const BRANCH_MARK = "@";

export type Scalar = string | number | boolean;

/** Thrown when a box holds nothing that its field can take. `key` names the message that says why. */
export class Unreadable {
  readonly key: string;
  readonly params: JsonObject;

  constructor(key: string, params: JsonObject = {}) {
    this.key = key;
    this.params = params;
  }
}

/**
 * A form's boxes as nested objects, in which a repeated name holds a list.
 * `typed` is an object, a FormData, or any other pairs of a name and a value.
 */
export function nestForm(typed: Value): Record<string, Value> {
  const root = {};
  // The groups and lists that are made here. Unlike the caller's, they may be added to.
  const made = new Set<Value>();
  const isGroup = (value: Value) => made.has(value) && !Array.isArray(value);

  function start(owner: Value, name: string, inside: object): void {
    made.add(inside);
    put(owner, name, inside);
  }

  for (const [name, value] of pairsOf(typed)) {
    if (value === undefined) continue;
    const parents = split(dotted(name), ".", MAX_DEPTH);
    const last = parents.pop() as string;
    let group: Value = root;
    for (const parent of parents) {
      if (!isGroup(own(group, parent))) {
        checkIsFree(own(group, parent));
        start(group, parent, {});
      }
      group = group[parent];
    }
    const held: Value = own(group, last);
    if (held === undefined) put(group, last, value);
    else if (isGroup(held)) checkIsFree(value);
    else if (made.has(held)) held.push(value);
    else start(group, last, [held, value]);
  }
  return root;
}

/** Some form libraries write `costs.0.amount` as `costs[0].amount`, and `tags` as `tags[]`. */
export function dotted(name: string): string {
  return name.replace(/\[(\w*)\]/g, (_, inside) => (inside ? `.${inside}` : ""));
}

function pairsOf(typed: Value): [string, Value][] {
  const pairs = isPlain(typed) ? Object.entries(typed) : [...(typed ?? [])];
  const arePairs = pairs.every((pair) => Array.isArray(pair) && pair.length === 2);
  return arePairs && typeof typed !== "string" ? pairs : fault();
}

function checkIsFree(value: Value): void {
  if (isBlank(value)) return;
  refuse("malformed", "The form uses one name for a box and for a group of boxes.");
}

/** Whether a part of a form is a group or a list, and not a single box. */
export function holdsBoxes(typed: Value): boolean {
  return Array.isArray(typed) || isPlain(typed);
}

/** Whether nothing was typed in this box, or in any of these. */
export function isBlank(typed: Value, untickedToo = false): boolean {
  if (holdsBoxes(typed)) return Object.values(typed).every((each) => isBlank(each, untickedToo));
  if (typeof typed === "string") return !strip(typed);
  return typed == null || Number.isNaN(typed) || (untickedToo && typed === false);
}

/** A list's rows, each with the number that it has in the form. */
export function rowsOf(typed: Value): [number, Value][] {
  const rows = Object.entries(holdsBoxes(typed) ? typed : [typed]);
  if (!rows.every(([name]) => /^\d{1,9}$/.test(name))) throw new Unreadable("type.array");
  return rows.map(([name, row]): [number, Value] => [Number(name), row]).sort(([a], [b]) => a - b);
}

/** What a single box holds, though a form may give it in a list. */
export function oneValue(typed: Value): Scalar {
  const values = Array.isArray(typed) ? typed.filter((each) => !isBlank(each)) : [typed];
  const [value] = values;
  if (values.some((each) => holdsBoxes(each) || each !== value)) {
    throw new Unreadable("ambiguous.answers");
  }
  if (!["string", "number", "boolean"].includes(typeof value)) throw new Unreadable("type");
  return value;
}
