/** JSON values: their types, how they are copied, and which of them every database can store. */

/** Any JSON value. */
export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };
export type Path = (string | number)[];

/** A value whose type the IR states, where the TypeScript compiler cannot see it. */
// biome-ignore lint/suspicious/noExplicitAny: an interpreter's values have no static type
export type Value = any;

/** How many arrays and objects may nest in a snapshot. */
export const MAX_DEPTH = 64;

// With the u flag, a whole pair of surrogates is one character, which is outside these ranges.
const LONE_SURROGATE = /[\ud800-\udfff]/u;
const UNSTORABLE = /[\0\ud800-\udfff]/u;
const LONG_TEXT = 64;

// Each kind of JSON value is one bit, so that a set of types is a mask.
export const STRING = 1;
export const INTEGER = 2;
const OTHER_NUMBER = 4;
const BOOLEAN = 8;
const NULL = 16;
export const ARRAY = 32;
export const OBJECT = 64;
const SCALAR = STRING | INTEGER | OTHER_NUMBER | BOOLEAN | NULL;
export const ANY_TYPE = SCALAR | ARRAY | OBJECT;

/** The mask of each JSON Schema type. */
export const TYPE_BITS: Record<string, number> = {
  string: STRING,
  integer: INTEGER,
  number: INTEGER | OTHER_NUMBER,
  boolean: BOOLEAN,
  null: NULL,
  array: ARRAY,
  object: OBJECT,
};

/** The bit of a value's type. It is 0 for a value that has no JSON type, such as NaN. */
export function typeBit(value: Value): number {
  if (typeof value === "string") return STRING;
  if (typeof value === "object") {
    if (value === null) return NULL;
    return Array.isArray(value) ? ARRAY : OBJECT;
  }
  if (typeof value === "boolean") return BOOLEAN;
  if (Number.isSafeInteger(value)) return INTEGER;
  return Number.isFinite(value) ? OTHER_NUMBER : 0;
}

export function isScalarBit(bit: number): boolean {
  return (bit & SCALAR) !== 0;
}

/** Whether a JSON value has the JSON Schema type `name`. */
export function isType(value: Value, name: string): boolean {
  return (typeBit(value) & (TYPE_BITS[name] as number)) !== 0;
}

/** Whether a value is an object of no class, from this realm or another. */
export function isPlain(value: Value): boolean {
  if (value?.constructor === Object) return true;
  if (typeBit(value) !== OBJECT) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A value that JSON or Postgres's jsonb cannot hold. The message never quotes the value. */
export class NotJsonError extends TypeError {}

/**
 * A copy of a value from outside the engine, or a `NotJsonError` if it cannot be stored.
 * `room` is how many arrays and objects may nest in it. An undefined field is left out.
 */
export function adopt(value: Value, room: number): Value {
  const bit = typeBit(value);
  if (isScalarBit(bit)) return adoptScalar(value, bit);
  if (typeof value === "number") throw new NotJsonError("a number is not a finite double");
  if (room === 0) throw new NotJsonError("it is nested too deeply");
  if (bit === ARRAY) return Array.from(value, (item) => adopt(item, room - 1));
  if (!isPlain(value)) throw new NotJsonError("a value is not JSON");
  const copy = {};
  for (const key of Object.keys(value)) {
    const item = value[key];
    if (item !== undefined) put(copy, adopt(key, room), adopt(item, room - 1));
  }
  return copy;
}

/** Whether a text has no NUL and no lone surrogate, which Postgres's jsonb cannot hold. */
export function isStorable(text: string): boolean {
  if (text.length < LONG_TEXT) return !UNSTORABLE.test(text);
  // Two searches cost more to start, but each is far quicker than one that looks for both.
  return !text.includes("\0") && !LONE_SURROGATE.test(text);
}

/** `adopt` for a scalar whose type bit is known. */
export function adoptScalar(value: Value, bit: number): Value {
  if (bit === STRING && !isStorable(value)) {
    throw new NotJsonError("a string holds a NUL or a lone surrogate");
  }
  return value === 0 ? 0 : value; // JSON has no -0.
}

/** An object's keys, sorted as canonical JSON sorts them. */
export function wireOrder(object: object): string[] {
  return Object.keys(object).sort();
}

/** Whether an object has a key itself, and does not just inherit it, as it does `constructor`. */
export const has = Object.hasOwn;

/** The object's own field, if it has one. */
export function own<T>(object: Record<string, T>, key: string): T | undefined {
  const item = object[key];
  // `has` costs as much as the read, and all else that an object inherits is a function.
  const mayBeInherited = typeof item === "function" || key === "__proto__";
  return mayBeInherited && !has(object, key) ? undefined : item;
}

/** Sets a field of any name. Plain assignment to `__proto__` would set the prototype instead. */
export function put(object: Value, key: string, value: Value): void {
  if (key !== "__proto__") {
    object[key] = value;
    return;
  }
  Object.defineProperty(object, key, {
    value,
    writable: true,
    enumerable: true,
    configurable: true,
  });
}

/** An object with each value changed, as a Map, in which no name finds an inherited value. */
export function mapValues<T, U>(
  object: Record<string, T>,
  change: (value: T, key: string) => U,
): Map<string, U> {
  return new Map(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}
