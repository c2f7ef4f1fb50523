/** The keyword `input`: how a value is tidied and tested when it is entered, and never again. */

import type { InputRulesIr, Schema } from "../ir/document.js";
import type { Json } from "../ir/values.js";
import type { Clock } from "./clock.js";
import { formatNamed } from "./keywords.js";
import { needed } from "./missing.js";
import { lower, upper } from "./text.js";
import type { InputRules, SchemaFeatures } from "./validators.js";

// pydantic strips Unicode's White_Space, which is neither what trim() nor what Python strips.
const TRIMMED = /\P{White_Space}(.*\P{White_Space})?/su;
const CASES = { lower, upper };

/** Throws if a rule needs a feature that is not given. */
export function compileInputRules(
  schema: Schema,
  rules: InputRulesIr,
  features: SchemaFeatures,
): InputRules {
  const { keywords, formats } = features;
  // On a list, `normalize` means that it is a set, and there is no format.
  const format = rules.normalize && schema.format ? formatNamed(schema.format, formats) : undefined;
  const matches = rules.pattern
    ? needed(keywords.pattern, "keyword 'pattern'").compile(rules.pattern, {}, formats)
    : undefined;
  const calendar = rules.past || rules.future ? calendarOf(features) : undefined;

  function tidyText(given: string): string | undefined {
    const text = rules.trim ? (given.match(TRIMMED)?.[0] ?? "") : given;
    if (!format) return text;
    const normal = format.normalize?.(text);
    return normal && format.holds(normal) ? normal : undefined;
  }

  function brokenRules(text: string, now: Clock | undefined): string[] {
    const codes = matches && !matches(text) ? ["pattern"] : [];
    if (now && calendar?.isDate(text)) {
      if (rules.past && text >= calendar.dateIn(now(), rules.past)) codes.push("past");
      if (rules.future && text <= calendar.dateIn(now(), rules.future)) codes.push("future");
    }
    return codes;
  }

  return {
    tidy: (given) => (Array.isArray(given) ? asSet(given, schema.items?.enum) : tidyText(given)),
    brokenRules,
    inCase: (text) => (rules.case ? CASES[rules.case](text) : text),
  };
}

/** What the rules `past` and `future` need of the features `dates` and `zones`. */
function calendarOf({ formats, operators }: SchemaFeatures) {
  return {
    isDate: formatNamed("date", formats).holds,
    dateIn: needed(operators.dateIn, "feature 'zones'"),
  };
}

/** Each choice once, in declared order. A list with any other item is left to be refused. */
function asSet(given: Json[], choices: Json[]): Json[] {
  const areAllChoices = given.every((item) => choices.includes(item));
  return areAllChoices ? choices.filter((choice) => given.includes(choice)) : given;
}
