/** The schema keywords that test one value, in the order that their issues are reported. */

import type { Schema } from "../ir/document.js";
import { type Json, TYPE_BITS, type Value } from "../ir/values.js";
import { instant } from "./dates.js";
import { FORMATS, type Format } from "./formats.js";
import { len } from "./operators.js";
import { matcher } from "./patterns.js";
import { split } from "./text.js";

const TYPE_NOUNS: Record<string, string> = {
  null: "nothing",
  boolean: "yes or no",
  integer: "a whole number",
  number: "a number",
  string: "text",
  array: "a list",
  object: "a group of fields",
};
const FORMAT_NOUNS = {
  date: "a real date, as YYYY-MM-DD",
  "date-time": "a date and time with its offset",
  email: "an email address",
  phone: "a phone number",
  time: "a time of day, as HH:MM",
  url: "a web address that starts with http:// or https://",
  uuid: "a UUID",
};
export const INPUT_MESSAGES = {
  pattern: "Check the format.",
  past: "Enter a date in the past.",
  future: "Enter a date in the future.",
};

export interface Constraint {
  keyword: string;
  /** The types that it is about. Values of any other type pass. */
  mask: number;
  holds: (value: Value) => boolean;
  message: string;
}

export function constraintsOf(schema: Schema): Constraint[] {
  return Object.entries(KEYWORDS)
    .filter(([keyword]) => keyword in schema)
    .map(([keyword, [appliesTo, make]]) => {
      const [holds, message] = make(schema[keyword], schema);
      return { keyword, mask: TYPE_BITS[appliesTo] ?? -1, holds, message };
    });
}

export function formatMessage(name: Format): string {
  return `Enter ${FORMAT_NOUNS[name]}.`;
}

export function typeMessage(types: string[]): string {
  const named = types.filter((name) => name !== "null" || types.length === 1);
  return `Enter ${named.map((name) => TYPE_NOUNS[name]).join(" or ")}.`;
}

export function choiceMessage(choices: Json[]): string {
  return `Choose one of: ${choices.map(String).join(", ")}.`;
}

function counted(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

type Make = (operand: Value, schema: Schema) => [holds: (value: Value) => boolean, message: string];

const choice: Make = (choices) => [(value) => choices.includes(value), choiceMessage(choices)];

function atLeast(noun: string): Make {
  return (n) => [(value) => len(value) >= n, `Enter at least ${counted(n, noun)}.`];
}

function atMost(noun: string): Make {
  return (n) => [(value) => len(value) <= n, `Enter at most ${counted(n, noun)}.`];
}

const maxWords: Make = (most) => [
  (text) => split(text, null, -1).length <= most,
  `Enter at most ${counted(most, "word")}.`,
];

/** Text that is too long is not matched at all. */
const pattern: Make = (source, { maxLength }) => {
  const matches = matcher(source);
  return [(text) => len(text) > maxLength || matches(text), INPUT_MESSAGES.pattern];
};

/** Text that is not of the format passes, since `format` reports it. */
function timeBound(holds: (value: Value, limit: Value) => boolean, words: string): Make {
  return (limit, { format }) => {
    const read = format === "date-time" ? instant : String;
    return [
      (text) => !FORMATS[format as Format](text) || holds(read(text), read(limit)),
      `Enter ${limit} or ${words}.`,
    ];
  };
}

const unique: Make = (_, { items }) => [
  (value) => items?.enum.every((each: Json) => value.indexOf(each) === value.lastIndexOf(each)),
  "Choose each only once.",
];

/** With the JSON type that each is about. */
const KEYWORDS: Record<string, [appliesTo: string, make: Make]> = {
  const: ["any", (value, schema) => choice([value], schema)],
  enum: ["any", choice],
  minimum: ["number", (n) => [(value) => value >= n, `Enter at least ${n}.`]],
  exclusiveMinimum: ["number", (n) => [(value) => value > n, `Enter more than ${n}.`]],
  maximum: ["number", (n) => [(value) => value <= n, `Enter at most ${n}.`]],
  exclusiveMaximum: ["number", (n) => [(value) => value < n, `Enter less than ${n}.`]],
  multipleOf: ["number", (n) => [(value) => value % n === 0, `Enter a multiple of ${n}.`]],
  minLength: ["string", atLeast("character")],
  maxLength: ["string", atMost("character")],
  maxWords: ["string", maxWords],
  pattern: ["string", pattern],
  format: ["string", (name: Format) => [FORMATS[name], formatMessage(name)]],
  earliest: ["string", timeBound((value, limit) => value >= limit, "later")],
  latest: ["string", timeBound((value, limit) => value <= limit, "earlier")],
  minItems: ["array", atLeast("item")],
  maxItems: ["array", atMost("item")],
  uniqueItems: ["array", unique],
  minProperties: ["object", atLeast("item")],
  maxProperties: ["object", atMost("item")],
};
