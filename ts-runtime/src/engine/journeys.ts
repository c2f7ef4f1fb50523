/** A compiled journey: which pages are on the path, and which of them still need an answer. */

import type { Document, PageIr, Schema, SectionIr } from "../ir/document.js";
import { pageSchema } from "../ir/journeys.js";
import { adopt, type JsonObject, own, put, type Value } from "../ir/values.js";
import type { Clock } from "./dates.js";
import { type Callables, compile, EDGE_VARIABLES, type Evaluate } from "./expressions.js";
import type { Gate } from "./gates.js";
import { compileGuard, type Guard, issueOf } from "./guards.js";
import { type PageProgress, type Progress, progressOf, sectionStatus } from "./progress.js";
import type { Issue } from "./results.js";
import { CONTEXT_ROOM, MIGRATED, validate } from "./validation.js";
import { newIssue } from "./wording/messages.js";

const ANSWER_ROOM = CONTEXT_ROOM - 1;

interface Page {
  name: string;
  title: string;
  when: Evaluate;
  checks: Guard[];
  model: Gate;
}

interface Section {
  name: string;
  title: string;
  when: Evaluate;
  pages: Page[];
}

export interface Journey {
  sections: Section[];
  /** The names of all of its pages, in declared order. */
  names: string[];
}

export function compileJourney(
  document: Document,
  state: string,
  gateOf: (schema: Schema) => Gate,
  callables: Callables,
): Journey {
  const common = ({ name, title, when = true }: SectionIr | PageIr) => ({
    name,
    title,
    when: compile(when, EDGE_VARIABLES, callables),
  });
  const compilePage = (page: PageIr) => ({
    checks: (page.checks ?? []).map((rule) => compileGuard(rule, callables)),
    model: gateOf(pageSchema(document, state, page.name)),
    ...common(page),
  });
  const sections = (document.journeys?.[state] ?? []).map((section) => ({
    pages: section.pages.map(compilePage),
    ...common(section),
  }));
  return { sections, names: sections.flatMap(({ pages }) => pages.map(({ name }) => name)) };
}

/**
 * The context with only the answers that are on the path, and those that were set aside.
 *
 * It goes from first to last, so no condition sees an answer that has left the path. With
 * `revalidate` the answers come from an older version: each gains its model's defaults, or is set
 * aside if that model refuses it.
 */
export function prune(
  journey: Journey,
  given: JsonObject,
  revalidate?: boolean,
): [context: JsonObject, setAside: JsonObject] {
  const context = { ...given };
  const setAside = {};
  for (const section of journey.sections) {
    const isNeeded = section.when([context]);
    for (const { name, when, model } of section.pages) {
      const isOnPath = isNeeded && when([context]);
      const answer = own(context, name) ?? null;
      if (answer === null || (isOnPath && !revalidate)) continue;
      const kept = isOnPath ? revalidated(model, answer) : null;
      put(context, name, kept);
      if (kept === null) put(setAside, name, adopt(answer, ANSWER_ROOM));
    }
  }
  return [context, setAside];
}

/** Copies of the answers that one context holds and a later one does not. */
export function answersLost(journey: Journey, before: JsonObject, after: JsonObject): JsonObject {
  const lost = journey.names.filter(
    (name) => own(before, name) != null && own(after, name) == null,
  );
  return Object.fromEntries(lost.map((name) => [name, adopt(before[name], ANSWER_ROOM)]));
}

export function progress(journey: Journey, context: JsonObject, now: Clock): Progress {
  const pages = new Map<string, PageProgress>();
  const sections = journey.sections.map(({ name, title, when, pages: declared }) => {
    const path = when([context]) ? declared.filter((page) => page.when([context])) : [];
    for (const page of path) pages.set(page.name, pageProgress(page, context, now));
    const names = path.map((page) => page.name);
    const status = sectionStatus(names.map((page) => pages.get(page) as PageProgress));
    return { name, title, status, pages: names };
  });
  return progressOf(sections, pages, journey.names);
}

/** One issue for each page on the path that is unanswered or needs attention. */
export function unfinished(journey: Journey, context: JsonObject, now: Clock): Issue[] {
  const { path, pages } = progress(journey, context, now);
  return path.flatMap((name) => {
    const { title, status, issue } = pages[name] as PageProgress;
    if (status === "answered") return [];
    return issue ? { ...issue, path: [name] } : newIssue([name], "required.page", { field: title });
  });
}

/** A copy of an older answer with the model's defaults filled in, or null if it is refused. */
export function revalidated(model: Gate, answer: Value): Value {
  const copy = adopt(answer, ANSWER_ROOM);
  try {
    return validate(model, copy, ANSWER_ROOM, { mode: MIGRATED, issues: [] });
  } catch {
    return null; // With no path to report at, the validator throws at the first issue.
  }
}

function pageProgress(
  { name, title, checks }: Page,
  context: JsonObject,
  now: Clock,
): PageProgress {
  const answer = context[name];
  if (answer === null) return { title, status: "unanswered", issue: null };
  const failed = checks.find((check) => !passes(check, context, answer, now));
  if (failed) return { title, status: "needs-attention", issue: issueOf(failed) };
  return { title, status: "answered", issue: null };
}

function passes(check: Guard, context: JsonObject, answer: Value, now: Clock): boolean {
  try {
    return check.holds([context, answer, now]);
  } catch {
    return false; // An earlier answer has changed, and the check can no longer vouch for it.
  }
}
