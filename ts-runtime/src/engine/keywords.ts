/** The schema keywords that test a single value, such as `minimum` and `maxLength`. */

import type { Schema } from "../ir/document.js";
import { ANY_TYPE, type Json, own, type Path, TYPE_BITS, type Value } from "../ir/values.js";
import { needed } from "./missing.js";
import { len } from "./operators.js";
import type { Issue } from "./results.js";
import { schemaIssue } from "./wording/messages.js";

export type Test = (value: Value) => boolean;

/** A value of the keyword `format`. */
export interface Format {
  holds(text: string): boolean;
  /** What is kept of text that a person entered, or undefined if it cannot be read. */
  normalize?(text: string): string | undefined;
}
export type Formats = Record<string, Format>;

export interface Keyword {
  /** The JSON type that it is about, if only one. A value of any other type passes. */
  appliesTo?: string;
  /** Makes the test from the keyword's operand, and from the schema that it stands in. */
  compile(operand: Value, schema: Schema, formats: Formats): Test;
  /** Rewrites the message of its issue, where the operand should not be shown as it is stored. */
  reword?(issue: Issue): Issue;
}
export type Keywords = Record<string, Keyword>;

/** One keyword of one schema, compiled. */
export interface Constraint {
  /** The bits of the types that it is about. */
  mask: number;
  holds: Test;
  issueAt(path: Path): Issue;
}

/** Every keyword, also those that come with a feature, in the order of their issues. */
const KEYWORD_ORDER = [
  "const",
  "enum",
  "minimum",
  "exclusiveMinimum",
  "maximum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "maxWords",
  "pattern",
  "format",
  "earliest",
  "latest",
  "minItems",
  "maxItems",
  "uniqueItems",
  "minProperties",
  "maxProperties",
];

/** Throws if the schema has a keyword or a format that is not among those given. */
export function constraintsOf(schema: Schema, keywords: Keywords, formats: Formats): Constraint[] {
  return KEYWORD_ORDER.filter((name) => name in schema).map((name) => {
    const { appliesTo, compile, reword } = needed(keywords[name], `keyword '${name}'`);
    return {
      mask: appliesTo ? (TYPE_BITS[appliesTo] as number) : ANY_TYPE,
      holds: compile(schema[name], schema, formats),
      issueAt(path) {
        const issue = schemaIssue(path, name, schema);
        return reword?.(issue) ?? issue;
      },
    };
  });
}

export function formatNamed(name: string, formats: Formats): Format {
  return needed(own(formats, name), `format '${name}'`);
}

// A code point is one or two of the units that `length` counts, so few texts have to be counted.
function minLength(least: number): Test {
  return (text) => text.length >= 2 * least - 1 || len(text) >= least;
}

export function maxLength(most: number): Test {
  return (text) => text.length <= most || len(text) <= most;
}

function minSize(least: number): Test {
  return (container) => len(container) >= least;
}

function maxSize(most: number): Test {
  return (container) => len(container) <= most;
}

/** It stands only on a list of choices. An item that is no choice is reported by `enum`. */
function uniqueItems(_: true, { items }: Schema): Test {
  const choices: Json[] = items?.enum;
  return (list) => choices.every((choice) => list.indexOf(choice) === list.lastIndexOf(choice));
}

/** The keywords that every machine has. */
export const KEYWORDS: Keywords = {
  const: { compile: (only) => (value) => value === only },
  enum: { compile: (choices) => (value) => choices.includes(value) },
  minimum: { appliesTo: "number", compile: (limit) => (value) => value >= limit },
  exclusiveMinimum: { appliesTo: "number", compile: (limit) => (value) => value > limit },
  maximum: { appliesTo: "number", compile: (limit) => (value) => value <= limit },
  exclusiveMaximum: { appliesTo: "number", compile: (limit) => (value) => value < limit },
  multipleOf: { appliesTo: "number", compile: (unit) => (value) => value % unit === 0 },
  minLength: { appliesTo: "string", compile: minLength },
  maxLength: { appliesTo: "string", compile: maxLength },
  format: { appliesTo: "string", compile: (name, _, formats) => formatNamed(name, formats).holds },
  minItems: { appliesTo: "array", compile: minSize },
  maxItems: { appliesTo: "array", compile: maxSize },
  uniqueItems: { appliesTo: "array", compile: uniqueItems },
  minProperties: { appliesTo: "object", compile: minSize },
  maxProperties: { appliesTo: "object", compile: maxSize },
};
