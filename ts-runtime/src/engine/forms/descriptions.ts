/** What a page needs to draw a field, in one locale. */

import type { Schema } from "../../ir/document.js";
import type { JsonObject } from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import { asText, symbolOf, translated, translatedLabel } from "../wording/locales.js";
import { DATE_PARTS } from "./dates.js";
import { Field, type Kind } from "./fields.js";

const PART_LABELS = { day: "Day", month: "Month", year: "Year" };
const LIMITS = [
  ...["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"],
  ...["minLength", "maxLength", "maxWords", "pattern", "minItems", "maxItems"],
  ...["earliest", "latest"],
];
const AUTOCOMPLETE: Partial<Record<Kind, string>> = { email: "email", url: "url", phone: "tel" };
const LONGEST_LINE = 200; // Text that may be longer gets a box of several lines.

/** `value` is the text that its box holds. In a union, `fields` are those that it opens. */
export interface Choice {
  value: string;
  label: string;
  fields: FieldDescription[];
}

/** One field of a form, or the form itself, which is a group. docs/forms.md lists the kinds. */
export interface FieldDescription {
  name: string;
  kind: Kind;
  label: string;
  hint: string | null;
  required: boolean;
  limits: JsonObject;
  choices: Choice[];
  fields: FieldDescription[];
  item: FieldDescription | null;
  tag: string | null;
  currency: string | null;
  symbol: string | null;
  autocomplete: string | null;
  inputmode: string | null;
  multiline: boolean;
}

export function describe(field: Field, locale: Locale): FieldDescription {
  const { name, kind, words, schema } = field;
  const keywords: Schema = { ...schema, ...schema.input };
  const limits: JsonObject = schema.upload
    ? { ...schema.upload, extensions: [...schema.upload.extensions] }
    : {};
  for (const limit of LIMITS) if (limit in keywords) limits[limit] = keywords[limit];
  for (const limit of ["past", "future"]) if (limit in keywords) limits[limit] = true;
  const isLong = "maxWords" in limits || schema.maxLength > LONGEST_LINE;
  const currency = schema.money?.currency ?? null;
  return {
    name,
    kind,
    label: translated(field.label, locale),
    hint: words.hint === undefined ? null : translated(words.hint, locale),
    required: field.isRequired,
    limits,
    choices: field.options.map(({ value, label, branch }) => ({
      value: asText(value),
      label: translatedLabel(label, field.label, locale),
      fields: branch ? inside(branch, locale) : [],
    })),
    fields: kind === "date" ? dateBoxes(field, locale) : inside(field, locale),
    item: kind === "list" ? describe(field.item as Field, locale) : null,
    tag: kind === "union" ? field.tag : null,
    currency,
    symbol: currency && symbolOf(currency, locale),
    autocomplete: words.autocomplete ?? AUTOCOMPLETE[kind] ?? null,
    inputmode: inputmodeOf(field),
    multiline: words.multiline ?? (kind === "text" && isLong),
  };
}

function inside(group: Field, locale: Locale): FieldDescription[] {
  return group.kind === "group" ? group.fields.map((field) => describe(field, locale)) : [];
}

/** In the order in which the locale writes them. A month may be typed as a word. */
function dateBoxes(date: Field, locale: Locale): FieldDescription[] {
  return [...DATE_PARTS]
    .sort((a, b) => locale.date.indexOf(a) - locale.date.indexOf(b))
    .map((part) => ({
      ...describe(new Field(part, { type: "string" }, { title: PART_LABELS[part] }, {}), locale),
      required: date.isRequired,
      autocomplete: date.words.autocomplete === "bday" ? `bday-${part}` : null,
      inputmode: part === "month" ? null : "numeric",
    }));
}

/** A phone's keypad for numbers may have no minus sign, so it is only for those with none. */
function inputmodeOf({ kind, schema }: Field): string | null {
  if (!["integer", "number", "money"].includes(kind)) return AUTOCOMPLETE[kind] ?? null;
  if (!(schema.minimum >= 0 || schema.exclusiveMinimum >= 0)) return null;
  return kind === "integer" ? "numeric" : "decimal";
}
