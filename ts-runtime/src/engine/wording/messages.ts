/** The engine's own messages, and the issues that carry them, in English. */

import type { Schema } from "../../ir/document.js";
import { typesOf } from "../../ir/schemas.js";
import type { JsonObject, Path } from "../../ir/values.js";
import type { Template } from "../../ir/wording.js";
import type { Issue } from "../results.js";
import { asText, filled, untranslated } from "./templates.js";

/** A key is an issue's code. After a dot it may name a case that has a message of its own. */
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
};

/** The messages that only reading a form gives. A page that reads none does not carry them. */
export const FORM_MESSAGES: Record<string, Template> = {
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

/** The issue whose message has this key. Its params are written as they are stored. */
export function newIssue(
  path: Path,
  key: string,
  params: JsonObject = {},
  template = MESSAGES[key] ?? "",
): Issue {
  const [code = key] = key.split(".");
  const values = Object.entries(params).map(([name, value]) => [
    name,
    [value].flat().map(asText).join(", "),
  ]);
  const message = filled(untranslated(template, params.limit), Object.fromEntries(values));
  return { path, code, message, params, template };
}

/** The issue of a guard, a check or an invariant, whose message is plain text. */
export function ruleIssue(path: Path, code: string, message: string): Issue {
  return { path, code, message, params: {}, template: null };
}
