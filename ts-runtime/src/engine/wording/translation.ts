/** Translates what a machine's operations give. */

import { own } from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import type { PageProgress, Progress } from "../progress.js";
import type { Issue, Rejected } from "../results.js";
import { translated } from "./locales.js";
import { inLocale } from "./messages.js";

export function translate(worded: string | Issue | Rejected | Progress, locale: Locale) {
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
