/**
 * Three-way merges of forms, field by field.
 *
 * A list is one field: once either side has removed a row, positions no longer say which is which.
 */

import { equal } from "../../engine/operators.js";
import { isPlain, own, type Value } from "../../ir/values.js";

/** `base` is what my boxes held before I changed them to `form`. See `Typing` for `sent`. */
export interface Changes {
  form: Value;
  base: Value;
  sent: Value[];
}

export interface FieldClash {
  path: string[];
  mine: Value;
  theirs: Value;
}

/** My changes over their form. Where both changed a field, `onClash` gives its value. */
export function merge(mine: Changes, theirs: Value, onClash: (clash: FieldClash) => Value): Value {
  // With no form of theirs left, mine is kept whole: its unchanged fields are nowhere else.
  if (theirs == null) return mine.form ?? undefined;
  if (mine.form === null) return isOwn(mine, theirs) ? undefined : theirs;
  return mergeField(mine, theirs, onClash, []);
}

function mergeField(
  mine: Changes,
  theirs: Value,
  onClash: (clash: FieldClash) => Value,
  path: string[],
): Value {
  const { form, base, sent } = mine;
  if (isOwn(mine, theirs)) return form;
  if (isPlain(form) && isPlain(theirs)) {
    return byKey([form, theirs], (key) =>
      mergeField(changesAt(mine, key), at(theirs, key), onClash, [...path, key]),
    );
  }
  if ([form, ...sent].every((value) => isSame(value, base))) return theirs;
  return onClash({ path, mine: form, theirs });
}

/** Whether the value is one that I have held myself, so that replacing it loses nobody's typing. */
function isOwn({ form, base, sent }: Changes, value: Value): boolean {
  return [base, form, ...sent].some((held) => isSame(held, value));
}

/** The base, once it is known what the server holds: each field of mine that it has is settled. */
export function settledBase(mine: Changes, stored: Value): Value {
  if (isOwn(mine, stored)) return stored;
  if (!isPlain(mine.form) || !isPlain(stored)) return mine.base;
  return byKey([mine.form, mine.base, stored], (key) =>
    settledBase(changesAt(mine, key), at(stored, key)),
  );
}

/** `target`, with each field in which `to` differs from `from` set as `to` has it. */
export function carryOver(target: Value, from: Value, to: Value): Value {
  if (equal(from, to)) return target;
  if (!isPlain(from) || !isPlain(to)) return to;
  return byKey([target, from, to], (key) => carryOver(at(target, key), at(from, key), at(to, key)));
}

/**
 * What the boxes held before the edit that made them `given`, for an app that does not say.
 *
 * They last held `held`, and `shown` has since brought in typing from elsewhere. Controlled inputs
 * took that in, and others did not. In doubt this answers `held`, which can only lead to a clash.
 */
export function heldBefore(held: Value, shown: Value, given: Value): Value {
  // Boxes that are just as they were have either missed a change or undone it.
  return equal(given, held) ? disputed(given, shown) : likelier(held, shown, given);
}

/** A base that is neither form's value in any field where they differ, so that those clash. */
function disputed(mine: Value, theirs: Value): Value {
  if (isSame(mine, theirs)) return theirs;
  if (!isPlain(mine) || !isPlain(theirs)) return [mine ?? null, theirs ?? null];
  return byKey([mine, theirs], (key) => disputed(at(mine, key), at(theirs, key)));
}

function likelier(held: Value, shown: Value, given: Value): Value {
  if (isSame(held, shown) || isSame(given, shown)) return shown;
  if (isPlain(given) && isPlain(shown)) {
    return byKey([held, shown, given], (key) =>
      likelier(at(held, key), at(shown, key), at(given, key)),
    );
  }
  const isText = typeof given === "string" && typeof shown === "string";
  return isText && editSize(shown, given) < editSize(`${held ?? ""}`, given) ? shown : held;
}

/** The number of characters that one edit must remove and add to turn one text into the other. */
function editSize(from: string, to: string): number {
  const shorter = Math.min(from.length, to.length);
  let start = 0;
  while (start < shorter && from[start] === to[start]) start++;
  let end = 0;
  while (start + end < shorter && from.at(-1 - end) === to.at(-1 - end)) end++;
  return from.length + to.length - 2 * (start + end);
}

export function withField(form: Value, [key, ...rest]: string[], value: Value): Value {
  if (key === undefined) return value;
  return byKey([form, { [key]: null }], (each) =>
    each === key ? withField(at(form, key), rest, value) : at(form, each),
  );
}

/** An empty box is the same as none, since a form that was never kept has no boxes. */
function isSame(a: Value, b: Value): boolean {
  const isEmpty = (value: Value) => value == null || value === "" || equal(value, []);
  return equal(a, b) || (isEmpty(a) && isEmpty(b));
}

function at(form: Value, key: string): Value {
  return isPlain(form) ? own(form, key) : undefined;
}

function changesAt({ form, base, sent }: Changes, key: string): Changes {
  return { form: at(form, key), base: at(base, key), sent: sent.map((each) => at(each, key)) };
}

/** An object with the keys of all these forms, less those for which there is no value. */
function byKey(forms: Value[], valueAt: (key: string) => Value): Value {
  const keys = new Set(forms.filter(isPlain).flatMap(Object.keys));
  const entries = [...keys].map((key) => [key, valueAt(key)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
