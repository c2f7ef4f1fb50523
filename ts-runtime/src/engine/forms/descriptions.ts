/** What a page needs to draw a field, in one locale. */

import type { Schema } from "../../ir/document.js";
import type { JsonObject } from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import { strip, upper } from "../text.js";
import { symbolOf, translated, translatedLabel } from "../wording/locales.js";
import { asText } from "../wording/templates.js";
import { DATE_PARTS } from "./dates.js";
import { FormField, type Kind } from "./fields.js";

const PART_LABELS = { day: "Day", month: "Month", year: "Year" };
const LIMITS = [
  "minimum",
  "exclusiveMinimum",
  "maximum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "maxWords",
  "pattern",
  "minItems",
  "maxItems",
  "earliest",
  "latest",
];
const AUTOCOMPLETE: Partial<Record<Kind, string>> = { email: "email", url: "url", phone: "tel" };
const LONGEST_LINE = 200; // Text that may be longer gets a box of several lines.

/** One choice of a field. `value` is the text that its box holds, and `fields` are those that it opens. */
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

/** A field's title in the source text. If the author gave none, it is made from the field's name. */
export function titleOf({ words, name }: FormField): string {
  return words.title ?? strip(name.replaceAll("_", " ")).replace(/^./su, upper);
}

export function describeField(field: FormField, locale: Locale): FieldDescription {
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
    label: translated(titleOf(field), locale),
    hint: words.hint === undefined ? null : translated(words.hint, locale),
    required: field.isRequired,
    limits,
    choices: field.options.map(({ value, label, branch }) => ({
      value: asText(value),
      label: translatedLabel(label, titleOf(field), locale),
      fields: branch ? describeGroup(branch, locale) : [],
    })),
    fields: kind === "date" ? dateBoxes(field, locale) : describeGroup(field, locale),
    item: kind === "list" ? describeField(field.item as FormField, locale) : null,
    tag: kind === "union" ? field.tag : null,
    currency,
    symbol: currency && symbolOf(currency, locale),
    autocomplete: words.autocomplete ?? AUTOCOMPLETE[kind] ?? null,
    inputmode: inputmodeOf(field),
    multiline: words.multiline ?? (kind === "text" && isLong),
  };
}

function describeGroup(group: FormField, locale: Locale): FieldDescription[] {
  return group.kind === "group" ? group.fields.map((field) => describeField(field, locale)) : [];
}

/** A date's three boxes, in the locale's order. The month's takes letters too, as it may be a word. */
function dateBoxes(date: FormField, locale: Locale): FieldDescription[] {
  return [...DATE_PARTS]
    .sort((a, b) => locale.date.indexOf(a) - locale.date.indexOf(b))
    .map((part) => ({
      ...describeField(
        new FormField(part, { type: "string" }, { title: PART_LABELS[part] }, {}),
        locale,
      ),
      required: date.isRequired,
      autocomplete: date.words.autocomplete === "bday" ? `bday-${part}` : null,
      inputmode: part === "month" ? null : "numeric",
    }));
}

/** A phone's numeric keypad may lack a minus sign, so a number that may be negative does not get it. */
function inputmodeOf({ kind, schema }: FormField): string | null {
  if (!["integer", "number", "money"].includes(kind)) return AUTOCOMPLETE[kind] ?? null;
  if (!(schema.minimum >= 0 || schema.exclusiveMinimum >= 0)) return null;
  return kind === "integer" ? "numeric" : "decimal";
}
