/**
 * Three-way merges of forms, field by field.
 *
 * A list is one field, because once either side has removed a row, positions no longer say which row
 * is which. So two changes to one list are a clash, which keeps both lists whole.
 */

import { equal } from "../../engine/operators.js";
import { isPlain, type JsonObject, own, type Value } from "../../ir/values.js";
import type { Typing } from "./state.js";

/** This tab's side of a merge: its boxes went from `base`, through the values in `sent`, to `form`. */
export type Changes = Pick<Typing, "form" | "base" | "sent">;

export interface FieldClash {
  path: string[];
  mine: Value;
  theirs: Value;
}

/** Applies my changes to their form. Where we both changed a field, `onClash` gives its value. */
export function merge(mine: Changes, theirs: Value, onClash: (clash: FieldClash) => Value): Value {
  // If their form is gone, mine is kept whole, since its unchanged fields are now nowhere else.
  if (theirs == null) return mine.form ?? undefined;
  if (mine.form === null) return haveHeld(mine, theirs) ? undefined : theirs;
  return mergeField(mine, theirs, onClash, []);
}

function mergeField(
  mine: Changes,
  theirs: Value,
  onClash: (clash: FieldClash) => Value,
  path: string[],
): Value {
  const { form, base, sent } = mine;
  if (haveHeld(mine, theirs)) return form;
  if (isGroup(form) && isGroup(theirs)) {
    return mapFields([form, theirs], (key) =>
      mergeField(changesAt(mine, key), fieldOf(theirs, key), onClash, [...path, key]),
    );
  }
  const isUnchangedHere = [form, ...sent].every((value) => isSame(value, base));
  return isUnchangedHere ? theirs : onClash({ path, mine: form, theirs });
}

/** Whether my own boxes have held this value, so that replacing it loses nobody else's typing. */
function haveHeld({ form, base, sent }: Changes, value: Value): boolean {
  return [base, form, ...sent].some((held) => isSame(held, value));
}

/** My new base, once the server is known to hold `stored`. A field that clashes keeps its old base. */
export function settledBase(mine: Changes, stored: Value): Value {
  if (haveHeld(mine, stored)) return stored;
  if (!isGroup(mine.form) || !isGroup(stored)) return mine.base;
  return mapFields([mine.form, mine.base, stored], (key) =>
    settledBase(changesAt(mine, key), fieldOf(stored, key)),
  );
}

/** Repeats in `target` each change that turned `from` into `to`. */
export function carryOver(target: Value, from: Value, to: Value): Value {
  if (equal(from, to)) return target;
  if (!isGroup(from) || !isGroup(to)) return to;
  return mapFields([target, from, to], (key) =>
    carryOver(fieldOf(target, key), fieldOf(from, key), fieldOf(to, key)),
  );
}

/** Whether `target` already has each value that was typed to turn `base` into `form`. */
export function holdsChanges(target: Value, { base, form }: Omit<Changes, "sent">): boolean {
  if (isSame(base, form) || isSame(target, form)) return true;
  if (isPlain(form)) {
    return Object.keys(form).every((key) =>
      holdsChanges(fieldOf(target, key), { base: fieldOf(base, key), form: form[key] }),
    );
  }
  return typeof target === "number" && String(target) === form; // A box holds a number as text.
}

/** Whether some field of the form has a value that it has in none of the known forms. */
export function hasUnknownValue(form: Value, known: Value[]): boolean {
  return quoteUnknown(form, [undefined, ...known]).length > 0;
}

/** Each value of the form that it has in none of the known forms, after the name of its field. */
export function quoteUnknown(form: Value, known: Value[], name = ""): string[] {
  if (known.some((each) => isSame(each, form))) return [];
  if (!isGroup(form)) return [`${name}: ${JSON.stringify(form)}`];
  return Object.keys(form).flatMap((key) => {
    const knownValues = known.map((each) => fieldOf(each, key));
    return quoteUnknown(form[key], knownValues, key);
  });
}

/**
 * Whether an answer lacks a value of the form that is neither in `held`, which is what the boxes
 * last held as far as we know, nor in `replaceable`.
 */
export function leavesOut(answer: Value, form: Value, held: Value, replaceable: Value): boolean {
  if (!hasUnknownValue(form, [held, replaceable])) return false;
  if (holdsChanges(answer, { base: undefined, form })) return false;
  const isBlank = (value: Value) => value === false || isSame(value, undefined);
  if (isGroup(form) && (isGroup(answer) || isBlank(answer))) {
    return Object.keys(form).some((key) =>
      leavesOut(fieldOf(answer, key), form[key], fieldOf(held, key), fieldOf(replaceable, key)),
    );
  }
  // Parsing changes how a value is written. If a box that was blank has given one, it is this one.
  return !isBlank(form) && (isBlank(answer) || !isBlank(held));
}

/** Their rows, followed by those of mine that they lack. There is no result unless both are lists. */
export function joinLists(theirs: Value, mine: Value): Value[] | undefined {
  if (!Array.isArray(theirs) || !Array.isArray(mine)) return undefined;
  const unmatched = [...theirs];
  const added = mine.filter((row) => {
    const match = unmatched.findIndex((other) => equal(other, row));
    if (match >= 0) unmatched.splice(match, 1);
    return match < 0;
  });
  return [...theirs, ...added];
}

/**
 * Guesses what the boxes held before the edit that made them `given`.
 *
 * The app last gave us `held`, and `shown` has since brought in typing from elsewhere. Controlled
 * inputs took that typing in, and uncontrolled ones did not. In doubt the guess is `held`, which at
 * worst reports a clash that is none.
 */
export function heldBefore(held: Value, shown: Value, given: Value): Value {
  // Boxes that are just as they were have either missed a change or undone it.
  return equal(given, held) ? clashingBase(given, shown) : likelierBase(held, shown, given);
}

/** A base that differs from both forms in each field where they differ, so that those clash. */
function clashingBase(mine: Value, theirs: Value): Value {
  if (isSame(mine, theirs)) return theirs;
  if (!isGroup(mine) || !isGroup(theirs)) return [mine ?? null, theirs ?? null];
  return mapFields([mine, theirs], (key) => clashingBase(fieldOf(mine, key), fieldOf(theirs, key)));
}

/** For each field, whichever of `held` and `shown` takes the smaller edit to become `given`. */
function likelierBase(held: Value, shown: Value, given: Value): Value {
  if (isSame(held, shown) || isSame(given, shown)) return shown;
  if (isGroup(given) && isGroup(shown)) {
    return mapFields([held, shown, given], (key) =>
      likelierBase(fieldOf(held, key), fieldOf(shown, key), fieldOf(given, key)),
    );
  }
  if (typeof given !== "string" || typeof shown !== "string") return held;
  const edit = editSize(shown, given);
  const keepsHalfOfShown = edit <= given.length; // Any less is no sign that the box ever held it.
  return keepsHalfOfShown && edit < editSize(String(held ?? ""), given) ? shown : held;
}

/** The number of characters that one edit must remove and add to turn one text into the other. */
function editSize(from: string, to: string): number {
  const shorter = Math.min(from.length, to.length);
  let prefix = 0;
  while (prefix < shorter && from[prefix] === to[prefix]) prefix++;
  let suffix = 0;
  while (prefix + suffix < shorter && from.at(-1 - suffix) === to.at(-1 - suffix)) suffix++;
  return from.length + to.length - 2 * (prefix + suffix);
}

/** A copy of the form, with this value at this path. */
export function withField(form: Value, [first, ...rest]: string[], value: Value): Value {
  if (first === undefined) return value;
  return mapFields([form, { [first]: null }], (key) =>
    key === first ? withField(fieldOf(form, key), rest, value) : fieldOf(form, key),
  );
}

/** Whether a value is merged field by field. An object whose keys are row numbers is a list. */
function isGroup(value: Value): value is JsonObject {
  if (!isPlain(value)) return false;
  const keys = Object.keys(value);
  return keys.length === 0 || keys.some((key) => !/^\d+$/.test(key));
}

/** An empty box is the same as none, since a form that was never kept has no boxes. */
function isSame(a: Value, b: Value): boolean {
  const isEmpty = (value: Value) => value == null || value === "" || equal(value, []);
  return equal(a, b) || (isEmpty(a) && isEmpty(b));
}

function fieldOf(form: Value, key: string): Value {
  return isPlain(form) ? own(form, key) : undefined;
}

function changesAt({ form, base, sent }: Changes, key: string): Changes {
  return {
    form: fieldOf(form, key),
    base: fieldOf(base, key),
    sent: sent.map((each) => fieldOf(each, key)),
  };
}

/** An object with a field for each key of any of these forms, unless `valueAt` gives undefined. */
function mapFields(forms: Value[], valueAt: (key: string) => Value): Value {
  const keys = new Set(forms.filter(isPlain).flatMap(Object.keys));
  const entries = [...keys].map((key) => [key, valueAt(key)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
