/** Our own messages, and how any message is translated and filled in. */

import type { Schema } from "../../ir/document.js";
import { typesOf } from "../../ir/schemas.js";
import type { JsonObject, Path, Value } from "../../ir/values.js";
import type { Locale, Template } from "../../ir/wording.js";
import type { Issue } from "../results.js";
import {
  asLocal,
  asText,
  ENGLISH,
  filled,
  translated,
  translatedLabel,
  withoutZeroSeconds,
  writeMoment,
  writeMoney,
  writeNumber,
} from "./locales.js";

/** A key is an issue's code, and after a dot, the case that needs words of its own. */
export const MESSAGES: Record<string, Template> = {
  required: "Enter an answer.",
  "required.choice": "Choose an answer.",
  "required.page": "Answer this page: {field}",
  "required.upload": "Choose a file.",
  "reference.upload": "Upload this file again.",
  additionalProperties: "Remove this field.",
  derived: "This does not follow from the other fields.",
  type: "Enter another kind of answer.",
  "type.null": "Leave this empty.",
  "type.boolean": "Choose yes or no.",
  "type.integer": "Enter a whole number.",
  "type.number": "Enter a number.",
  "type.string": "Enter text.",
  "type.array": "Enter a list.",
  "type.object": "Enter a group of fields.",
  const: "Choose {choices}.",
  "const.tick": "Tick this to continue.",
  enum: "Choose one of: {choices}.",
  minimum: "Enter at least {limit}.",
  exclusiveMinimum: "Enter more than {limit}.",
  maximum: "Enter at most {limit}.",
  exclusiveMaximum: "Enter less than {limit}.",
  multipleOf: "Enter a multiple of {limit}.",
  minLength: ["Enter at least {limit} character.", "Enter at least {limit} characters."],
  maxLength: ["Enter at most {limit} character.", "Enter at most {limit} characters."],
  maxWords: ["Enter at most {limit} word.", "Enter at most {limit} words."],
  pattern: "Check the format.",
  "format.date": "Enter a real date, such as 2027-03-27.",
  "format.date-time": "Enter a date and time with its offset.",
  "format.email": "Enter an email address, such as name@example.com.",
  "format.uuid": "Enter a UUID.",
  "format.phone": "Enter a phone number, with its area code.",
  "format.time": "Enter a time, such as 14:30.",
  "format.url": "Enter a web address that starts with https:// or http://.",
  earliest: "Enter {limit} or later.",
  latest: "Enter {limit} or earlier.",
  past: "Enter a date in the past.",
  future: "Enter a date in the future.",
  minItems: ["Enter at least {limit} item.", "Enter at least {limit} items."],
  maxItems: ["Enter at most {limit} item.", "Enter at most {limit} items."],
  "minItems.choice": "Choose at least {limit}.",
  "maxItems.choice": "Choose at most {limit}.",
  uniqueItems: "Choose each only once.",
  minProperties: ["Enter at least {limit} item.", "Enter at least {limit} items."],
  maxProperties: ["Enter at most {limit} item.", "Enter at most {limit} items."],
  // Only reading a form gives the rest.
  "required.day": "Enter the day.",
  "required.month": "Enter the month.",
  "required.year": "Enter the year.",
  "type.money": "Enter an amount in {currency}, in digits.",
  "type.size": "Enter a number with fewer digits.",
  decimals: ["Enter at most {limit} decimal place.", "Enter at most {limit} decimal places."],
  "format.day": "That is not a real date. Check the day.",
  "format.month": "That is not a real date. Check the month.",
  "format.year": "That is not a real date. Enter the year as four digits.",
  "format.local": "Enter a date and a time, such as 2027-03-27 14:30.",
  "format.skipped": "The clocks go forward then, so there is no such time. Enter another.",
  "ambiguous.time": "The clocks go back then, so that time happens twice. Enter another.",
  "ambiguous.date": "That could be two different dates. Write the month as a word.",
  "ambiguous.number":
    "That number could be read in two ways. Use “{decimal}” only for decimals, and nothing between thousands.",
  "ambiguous.answers": "Give just one answer.",
};
/** How a message names its field. A title that is a whole sentence needs no colon. */
const NAMED = "{field}: {message}";

/** The issue for a value that fails the schema's keyword `code`. */
export function schemaIssue(path: Path, code: string, schema: Schema): Issue {
  const operand = schema[code];
  switch (code) {
    case "type": {
      const types = typesOf(schema);
      const named = types.filter((name) => name !== "null" || types.length === 1);
      return newIssue(path, named.length === 1 ? `type.${named[0]}` : code, { types });
    }
    case "const":
      return newIssue(path, code, { choices: [operand] });
    case "enum":
      return newIssue(path, code, { choices: [...operand] });
    case "format":
      return newIssue(path, `format.${operand}`, { format: operand });
  }
  const isLimit = `${MESSAGES[code]}`.includes("{limit}");
  return newIssue(path, code, isLimit ? { limit: operand } : {});
}

export function newIssue(path: Path, key: string, params: JsonObject = {}): Issue {
  const code = key.split(".")[0] as string;
  return inLocale({ path, code, message: "", params, template: MESSAGES[key] ?? null }, ENGLISH);
}

/** The issue of a guard, a check or an invariant, whose message is plain text. */
export function ruleIssue(path: Path, code: string, message: string): Issue {
  return { path, code, message, params: {}, template: null };
}

/** The issue with its message in that locale. It may have been in another. */
export function inLocale(issue: Issue, locale: Locale): Issue {
  const { params = {}, template } = issue;
  if (template == null) {
    const message = translated(issue.message, locale); // A rule's message is its own key.
    return { ...issue, message, template: message === issue.message ? null : issue.message };
  }
  const values = Object.fromEntries(
    Object.keys(params).map((name) => [name, written(name, params, locale)]),
  );
  const message = filled(translated(template, locale, params.limit), values);
  const { field } = values;
  if (!field || `${template}`.includes("{field}")) return { ...issue, message };
  const named = /[.:?!]$/.test(field) ? "{field} {message}" : translated(NAMED, locale);
  return { ...issue, message: filled(named, { field, message }) };
}

function written(name: string, params: Record<string, Value>, locale: Locale): string {
  const { [name]: value, labels, field = "", currency, decimals, zone } = params;
  if (name === "field") return translated(value, locale);
  if (name === "choices") {
    const shown: string[] = labels ?? value.map(asText);
    return shown.map((label) => translatedLabel(label, field, locale)).join(", ");
  }
  if (name !== "limit") return asText(value);
  if (typeof value === "string") {
    return writeMoment(asLocal(withoutZeroSeconds(value), zone), locale);
  }
  return currency && Number.isInteger(value)
    ? writeMoney(value, currency, decimals, locale)
    : writeNumber(value, locale);
}
