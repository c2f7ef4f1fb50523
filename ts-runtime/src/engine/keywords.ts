/** The schema keywords that test one value, in the order that their issues are reported. */

import type { Schema } from "../ir/document.js";
import { type Json, TYPE_BITS, type Value } from "../ir/values.js";
import { instant } from "./dates.js";
import { FORMATS, type Format } from "./formats.js";
import { len } from "./operators.js";
import { matcher } from "./patterns.js";
import { split } from "./text.js";

export interface Constraint {
  keyword: string;
  /** The types that it is about. Values of any other type pass. */
  mask: number;
  holds: (value: Value) => boolean;
}

export function constraintsOf(schema: Schema): Constraint[] {
  return Object.entries(KEYWORDS)
    .filter(([keyword]) => keyword in schema)
    .map(([keyword, [appliesTo, make]]) => ({
      keyword,
      mask: TYPE_BITS[appliesTo] ?? -1,
      holds: make(schema[keyword], schema),
    }));
}

/** Makes a test from the keyword's operand, and the schema that it stands in. */
type Make = (operand: Value, schema: Schema) => (value: Value) => boolean;

const atLeast: Make = (least) => (value) => len(value) >= least;
const atMost: Make = (most) => (value) => len(value) <= most;

// A character is one or two of the units that `length` counts, so few texts have to be counted.
const minLength: Make = (least) => (text) => text.length >= 2 * least - 1 || len(text) >= least;
const maxLength: Make = (most) => (text) => text.length <= most || len(text) <= most;

/** Words have spaces between them, so short text cannot hold too many. */
const maxWords: Make = (most) => (text) =>
  text.length <= 2 * most || split(text, null, -1).length <= most;

/** Text that is too long is not matched at all. */
const pattern: Make = (source, schema) => {
  const [matches, fits] = [matcher(source), maxLength(schema.maxLength ?? Infinity, schema)];
  return (text) => !fits(text) || matches(text);
};

/** Text that is not of the format passes, since `format` reports it. */
function timeBound(holds: (value: Value, limit: Value) => boolean): Make {
  return (limit, { format }) => {
    const read = format === "date-time" ? instant : String;
    return (text) => !FORMATS[format as Format](text) || holds(read(text), read(limit));
  };
}

const unique: Make = (_, schema) => (items) =>
  schema.items?.enum.every((each: Json) => items.indexOf(each) === items.lastIndexOf(each));

/** With the JSON type that each is about. */
const KEYWORDS: Record<string, [appliesTo: string, make: Make]> = {
  const: ["any", (only) => (value) => value === only],
  enum: ["any", (choices) => (value) => choices.includes(value)],
  minimum: ["number", (n) => (value) => value >= n],
  exclusiveMinimum: ["number", (n) => (value) => value > n],
  maximum: ["number", (n) => (value) => value <= n],
  exclusiveMaximum: ["number", (n) => (value) => value < n],
  multipleOf: ["number", (n) => (value) => value % n === 0],
  minLength: ["string", minLength],
  maxLength: ["string", maxLength],
  maxWords: ["string", maxWords],
  pattern: ["string", pattern],
  format: ["string", (name: Format) => FORMATS[name]],
  earliest: ["string", timeBound((value, limit) => value >= limit)],
  latest: ["string", timeBound((value, limit) => value <= limit)],
  minItems: ["array", atLeast],
  maxItems: ["array", atMost],
  uniqueItems: ["array", unique],
  minProperties: ["object", atLeast],
  maxProperties: ["object", atMost],
};
