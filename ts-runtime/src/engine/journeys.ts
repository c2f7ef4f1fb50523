/** A compiled journey: which pages are on the path, and which of them still need an answer. */

import type { Document, PageIr, Schema, SectionIr } from "../ir/document.js";
import { pageSchema } from "../ir/journeys.js";
import { adopt, type JsonObject, own, put, type Value } from "../ir/values.js";
import type { Clock } from "./dates.js";
import {
  type Callables,
  compile,
  EDGE_VARIABLES,
  type Evaluate,
  type Frame,
} from "./expressions.js";
import { compileGuard, type Guard, issueOf } from "./guards.js";
import { type PageProgress, type Progress, progressOf, sectionStatus } from "./progress.js";
import type { Issue } from "./results.js";
import { CONTEXT_ROOM, MIGRATED, type Run, validate } from "./validation.js";
import type { Validator } from "./validators.js";
import { newIssue } from "./wording/messages.js";

const ANSWER_ROOM = CONTEXT_ROOM - 1;

interface Page {
  name: string;
  title: string;
  when: Evaluate | undefined;
  checks: Guard[];
  model: Validator;
}

interface Section {
  name: string;
  title: string;
  when: Evaluate | undefined;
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
  validatorOf: (schema: Schema) => Validator,
  callables: Callables,
): Journey {
  const common = ({ name, title, when }: SectionIr | PageIr) => ({
    name,
    title,
    when: when === undefined ? when : compile(when, EDGE_VARIABLES, callables),
  });
  const compilePage = (page: PageIr) => ({
    checks: (page.checks ?? []).map((rule) => compileGuard(rule, callables)),
    model: validatorOf(pageSchema(document, state, page.name)),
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
  let context = given;
  const setAside = {};
  const frame: Frame = [context];
  for (const section of journey.sections) {
    const isNeeded = holds(section, frame);
    for (const page of section.pages) {
      const isOnPath = isNeeded && holds(page, frame);
      if (isOnPath && !revalidate) continue;
      const answer = own(context, page.name) ?? null;
      if (answer === null) continue;
      const kept = isOnPath ? revalidated(page.model, answer) : null;
      if (context === given) frame[0] = context = { ...given };
      put(context, page.name, kept);
      if (kept === null) put(setAside, page.name, adopt(answer, ANSWER_ROOM));
    }
  }
  return [context, setAside];
}

function holds({ when }: Section | Page, frame: Frame): boolean {
  return !when || when(frame);
}

/** Copies of the answers that one context holds and a later one does not. */
export function answersLost(journey: Journey, before: JsonObject, after: JsonObject): JsonObject {
  const lost = journey.names.filter(
    (name) => own(before, name) != null && own(after, name) == null,
  );
  return Object.fromEntries(lost.map((name) => [name, adopt(before[name], ANSWER_ROOM)]));
}

export function progress(journey: Journey, context: JsonObject, now: Clock): Progress {
  const frame: Frame = [context];
  const pages: Record<string, PageProgress> = Object.create(null);
  const path: string[] = [];
  const sections = journey.sections.map((section) => {
    const asked = holds(section, frame) ? section.pages.filter((page) => holds(page, frame)) : [];
    const each = asked.map((page) => {
      path.push(page.name);
      pages[page.name] = pageProgress(page, context, now);
      return pages[page.name] as PageProgress;
    });
    const { name, title } = section;
    return { name, title, status: sectionStatus(each), pages: asked.map((page) => page.name) };
  });
  return progressOf(sections, pages, path, journey.names);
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
export function revalidated(model: Validator, answer: Value): Value {
  const copy = adopt(answer, ANSWER_ROOM);
  const run: Run = { mode: MIGRATED, issues: [] };
  try {
    const accepted = validate(model, copy, ANSWER_ROOM, run, []);
    return run.issues.length ? null : accepted;
  } catch {
    return null; // A new formula has no value for this answer. The rest of the draft must open.
  }
}

function pageProgress(
  { name, title, checks }: Page,
  context: JsonObject,
  now: Clock,
): PageProgress {
  const answer = own(context, name) ?? null;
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
