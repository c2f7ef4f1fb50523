/** The `input` keyword: how a value is tidied and tested when it is entered, and never again. */

import type { InputRules, Schema } from "../ir/document.js";
import type { Json, Value } from "../ir/values.js";
import { type Clock, dateOf, isDate } from "./dates.js";
import { normalForm } from "./formats.js";
import { matcher } from "./patterns.js";
import { lower, upper } from "./text.js";
import { localTime } from "./zones.js";

// pydantic strips Unicode's White_Space, which is neither what trim() nor what Python strips.
const TRIMMED = /\P{White_Space}(.*\P{White_Space})?/su;
const CASES = { lower, upper };

/** The value that the schema's keywords are to see, or nothing if it has no normal form. */
export function tidied({ items, format }: Schema, rules: InputRules, value: Value): Value {
  if (Array.isArray(value)) {
    const choices: Json[] = items?.enum;
    const isValid = value.every((item) => choices.includes(item));
    return isValid ? choices.filter((choice) => value.includes(choice)) : value;
  }
  const text = rules.trim ? (value.match(TRIMMED)?.[0] ?? "") : value;
  return rules.normalize ? normalForm(format, text) : text;
}

type Code = "pattern" | "past" | "future";

/** The codes of the tests that tidied text fails. */
export function brokenRules(rules: InputRules, text: string, now: Clock | undefined): Code[] {
  const { pattern, past, future } = rules;
  const codes: Code[] = pattern && !matcher(pattern)(text) ? ["pattern"] : [];
  if (now && isDate(text)) {
    if (past && text >= dateOf(localTime(now(), past))) codes.push("past");
    if (future && text <= dateOf(localTime(now(), future))) codes.push("future");
  }
  return codes;
}

/** As in pydantic, the case changes last, after the text has passed its tests. */
export function inCase(rules: InputRules, text: string): string {
  return rules.case ? CASES[rules.case](text) : text;
}
