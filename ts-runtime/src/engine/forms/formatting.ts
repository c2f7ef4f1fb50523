/** Fills a form's boxes from an answer, so that parsing them gives that answer back. */

import {
  isPlain,
  isType,
  type Json,
  type JsonObject,
  own,
  put,
  type Value,
} from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import { isDate } from "../dates.js";
import { canonicalJson } from "../wire.js";
import { asLocal, withoutZeroSeconds, writeAmount, writeNumber } from "../wording/locales.js";
import { asText } from "../wording/templates.js";
import type { FormField } from "./fields.js";
import { BRANCH_MARK, holdsBoxes, type Scalar } from "./typed.js";

/** How boxes are to be filled. */
export interface Style {
  locale: Locale;
  zone: string | undefined;
  plainHtml: boolean;
}

/**
 * The boxes of a group. The answer may be from an older version, so a box that cannot show its part
 * is left empty. With no answer even defaults are left out, or the group would look answered.
 */
export function formatGroup(group: FormField, answer: Value, style: Style): JsonObject {
  const boxes = {};
  for (const field of group.fields) {
    const value = isPlain(answer) ? valueOrDefault(field, answer) : null;
    if (field.kind !== "boolean" || typeof value === "boolean") {
      put(boxes, field.name, formatField(field, value, style));
    }
  }
  return boxes;
}

function valueOrDefault(field: FormField, answer: JsonObject): Json {
  const isAlwaysThere = field.kind === "group" && !field.isNullable;
  const given = own(answer, field.name);
  return given !== undefined ? given : (field.default ?? (isAlwaysThere ? {} : null));
}

function formatField(field: FormField, value: Value, style: Style): Json {
  const { kind } = field;
  if (kind === "json") return JSON.parse(JSON.stringify(value ?? ""));
  if (kind === "group") return formatGroup(field, value, style);
  if (kind === "union") return formatUnion(field, isPlain(value) ? value : {}, style);
  if (field.holdsRows) {
    return (Array.isArray(value) ? value : [])
      .map((row) => formatField(field.item as FormField, row, style))
      .filter((row) => row !== "" || field.optionFor(""));
  }
  if (kind === "upload") {
    if (!isPlain(value)) return "";
    return style.plainHtml ? canonicalJson(value) : { ...value };
  }
  if (kind === "date" && style.plainHtml) {
    const isReal = typeof value === "string" && isDate(value);
    const [year = "", month = "", day = ""] = isReal ? value.split("-") : [];
    return { day: day.replace(/^0/, ""), month: month.replace(/^0/, ""), year };
  }
  if (kind === "boolean" && typeof value === "boolean") return style.plainHtml ? `${value}` : value;
  return value == null || holdsBoxes(value) ? "" : formatText(field, value, style);
}

export function formatText(field: FormField, value: Scalar, { locale, zone }: Style): string {
  const { kind, schema } = field;
  if (kind === "boolean" || (kind === "choice" && !field.optionFor(value))) return "";
  if (schema.money) {
    return isType(value, "integer") ? writeAmount(Number(value), schema.money.digits, locale) : "";
  }
  if (typeof value === "number" && (kind === "integer" || kind === "number")) {
    return writeNumber(value, locale);
  }
  if (typeof value === "string" && kind === "time") return withoutZeroSeconds(value);
  if (typeof value === "string" && kind === "date-time") return asLocal(value, zone);
  return asText(value);
}

function formatUnion(union: FormField, answer: JsonObject, style: Style): JsonObject {
  const chosen = union.optionFor(own(answer, union.tag));
  const tag = { [union.tag]: chosen ? asText(chosen.value) : "" };
  if (!style.plainHtml) {
    return { ...tag, ...(chosen?.branch && formatGroup(chosen.branch, answer, style)) };
  }
  const branches = union.options.map((option) => [
    BRANCH_MARK + asText(option.value),
    formatGroup(option.branch as FormField, option === chosen ? answer : null, style),
  ]);
  return { ...tag, ...Object.fromEntries(branches) };
}
