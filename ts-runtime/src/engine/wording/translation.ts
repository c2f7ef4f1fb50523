/** Writes the messages of issues, refusals and progress in a locale. */

import { own, type Value } from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import type { PageProgress, Progress } from "../progress.js";
import type { Issue, Rejected } from "../results.js";
import {
  asLocal,
  translated,
  translatedLabel,
  withoutZeroSeconds,
  writeMoment,
  writeMoney,
  writeNumber,
} from "./locales.js";
import { asText, filled } from "./templates.js";

/** How a message names its field. */
const NAMED = "{field}: {message}";
/** A title that ends in punctuation of its own needs no colon. */
const NAMED_AFTER_PUNCTUATION = "{field} {message}";

/** The issue with its message in that locale. It may have been translated before. */
export function inLocale(issue: Issue, locale: Locale): Issue {
  const { params = {}, template } = issue;
  if (template == null) {
    const message = translated(issue.message, locale); // A rule's message is its own key.
    return { ...issue, message, template: message === issue.message ? null : issue.message };
  }
  const values = Object.fromEntries(
    Object.keys(params).map((name) => [name, writeParam(name, params, locale)]),
  );
  const message = filled(translated(template, locale, params.limit), values);
  const { field } = values;
  if (!field || `${template}`.includes("{field}")) return { ...issue, message };
  const named = /[.:?!]$/.test(field) ? NAMED_AFTER_PUNCTUATION : translated(NAMED, locale);
  return { ...issue, message: filled(named, { field, message }) };
}

/** One param of an issue as a person reads it. The other params may say how, as a currency does. */
function writeParam(name: string, params: Record<string, Value>, locale: Locale): string {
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

export function translateAny(worded: string | Issue | Rejected | Progress, locale: Locale) {
  if (typeof worded === "string") return translated(worded, locale);
  if ("sections" in worded) return translateProgress(worded, locale);
  return "issues" in worded ? translateRefusal(worded, locale) : inLocale(worded, locale);
}

export function translateRefusal(refusal: Rejected, locale: Locale): Rejected {
  const issues = refusal.issues.map((issue) => inLocale(issue, locale));
  const general = own(locale.refusals, refusal.code) ?? translated(refusal.message, locale);
  return { ...refusal, message: issues[0]?.message ?? general, issues };
}

function translateProgress(progress: Progress, locale: Locale): Progress {
  const sections = progress.sections.map((section) => ({
    ...section,
    title: translated(section.title, locale),
  }));
  const pages = Object.create(null);
  for (const name of progress.path) {
    const { title, status, issue } = progress.pages[name] as PageProgress;
    pages[name] = {
      title: translated(title, locale),
      status,
      issue: issue && inLocale(issue, locale),
    };
  }
  return { ...progress, sections, pages };
}
