/** An answer in words, as a page for checking answers shows it. */

import { isPlain, isType, own, type Value } from "../../ir/values.js";
import { translated, translatedLabel, writeMoment, writeMoney } from "../wording/locales.js";
import { asText } from "../wording/templates.js";
import { titleOf } from "./descriptions.js";
import type { FormField } from "./fields.js";
import { formatText, type Style } from "./formatting.js";
import { holdsBoxes } from "./typed.js";

/** One question with its answer, which is in `text`, in `parts`, or for a union in both. */
export interface Summary {
  name: string;
  label: string;
  text: string;
  /** A group's fields, or a list's rows, whose names are their positions. */
  parts: Summary[];
}

/** A question that an older answer lacks is left out. */
export function summarizeGroup(group: FormField, answer: Value, style: Style): Summary[] {
  return group.fields
    .filter(({ name }) => isPlain(answer) && own(answer, name) !== undefined)
    .map((field) => summaryOf(field.name, field, answer[field.name], style));
}

function summaryOf(name: string, field: FormField, value: Value, style: Style): Summary {
  const summary = { name, label: translated(titleOf(field), style.locale), text: "", parts: [] };
  if (field.kind === "group" && isPlain(value)) {
    return { ...summary, parts: summarizeGroup(field, value, style) };
  }
  if (field.kind === "union" && isPlain(value)) {
    const tag = own<Value>(value, field.tag);
    const branch = field.optionFor(tag)?.branch;
    const parts = branch ? summarizeGroup(branch, value, style) : [];
    return { ...summary, text: textOf(field, tag, style), parts };
  }
  if (field.holdsRows && Array.isArray(value)) {
    const parts = value.map((row, at) => summaryOf(`${at}`, field.item as FormField, row, style));
    return { ...summary, parts };
  }
  return { ...summary, text: textOf(field, value, style) };
}

/** What the field no longer takes, such as a choice since removed, is shown as it is stored. */
function textOf(field: FormField, value: Value, style: Style): string {
  const { kind, schema } = field;
  const { locale } = style;
  if (value == null) return "";
  const option = field.optionFor(value);
  if (option) return translatedLabel(option.label, titleOf(field), locale);
  if (schema.money && isType(value, "integer")) {
    return writeMoney(value, schema.money.currency, schema.money.digits, locale);
  }
  if (kind === "upload" && isPlain(value) && "name" in value) return asText(value.name);
  if (kind === "json" || holdsBoxes(value)) return asText(value);
  const text = formatText(field, value, style) || asText(value);
  return kind === "date" || kind === "date-time" ? writeMoment(text, locale) : text;
}
