/** A compiled journey, which knows the pages that are on the path and those that need an answer. */

import type { Document, EdgeIr, Expression, PageIr, SectionIr } from "../ir/document.js";
import { pageEdge, pageSchema } from "../ir/journeys.js";
import { adopt, type JsonObject, own, put, type Value } from "../ir/values.js";
import type { Clock } from "./clock.js";
import {
  type Callables,
  compile,
  EDGE_VARIABLES,
  type Evaluate,
  type Frame,
} from "./expressions.js";
import { compileGuard, type Guard, issueOf } from "./guards.js";
import { type PageProgress, type Progress, progressThrough, sectionStatus } from "./progress.js";
import type { Issue } from "./results.js";
import { CONTEXT_ROOM, MIGRATED, type ValidationRun, validate } from "./validation.js";
import type { Validator, ValidatorOf } from "./validators.js";
import { newIssue } from "./wording/messages.js";

const ANSWER_ROOM = CONTEXT_ROOM - 1; // An answer is one level inside the context.

interface CompiledPage {
  name: string;
  title: string;
  when: Evaluate | undefined;
  checks: Guard[];
  /** That of the page's model. */
  validator: Validator;
  /** The edge that answering the page amounts to. */
  edge: EdgeIr;
}

interface CompiledSection {
  name: string;
  title: string;
  when: Evaluate | undefined;
  pages: CompiledPage[];
}

/** A context that has only answers that are on the path, and by page, those that were taken out. */
export interface Pruned {
  context: JsonObject;
  setAside: JsonObject;
}

export function compileJourney(
  document: Document,
  state: string,
  validatorOf: ValidatorOf,
  callables: Callables,
): Journey {
  const compileCondition = (when: Expression) =>
    when === undefined ? undefined : compile(when, EDGE_VARIABLES, callables);
  const compilePage = (section: SectionIr, page: PageIr): CompiledPage => ({
    name: page.name,
    title: page.title,
    when: compileCondition(page.when),
    checks: (page.checks ?? []).map((rule) => compileGuard(rule, callables)),
    validator: validatorOf(pageSchema(document, state, page.name)),
    edge: pageEdge(state, section, page),
  });
  const sections = (document.journeys?.[state] ?? []).map((section) => ({
    name: section.name,
    title: section.title,
    when: compileCondition(section.when),
    pages: section.pages.map((page) => compilePage(section, page)),
  }));
  return new Journey(sections);
}

export class Journey {
  private readonly sections: CompiledSection[];
  /** All of its pages, in declared order. */
  readonly pages: CompiledPage[];
  readonly pageNames: string[];

  constructor(sections: CompiledSection[]) {
    this.sections = sections;
    this.pages = sections.flatMap((section) => section.pages);
    this.pageNames = this.pages.map((page) => page.name);
  }

  /**
   * Sets aside the answers that are off the path. If nothing changes, the context is `given` itself.
   *
   * It goes from the first page to the last, so no condition sees an answer that has left the path.
   * With `revalidate` the answers may come from an older version: each gains its model's defaults,
   * or is set aside if that model refuses it.
   */
  prune(given: JsonObject, { revalidate = false } = {}): Pruned {
    let context = given;
    const setAside = {};
    const frame: Frame = [context];
    for (const section of this.sections) {
      const isSectionOnPath = isAsked(section, frame);
      for (const page of section.pages) {
        const isOnPath = isSectionOnPath && isAsked(page, frame);
        if (isOnPath && !revalidate) continue;
        const answer = answerTo(page, context);
        if (answer === null) continue;
        const kept = isOnPath ? revalidated(page.validator, answer) : null;
        if (context === given) {
          context = { ...given };
          frame[0] = context;
        }
        put(context, page.name, kept);
        if (kept === null) put(setAside, page.name, adopt(answer, ANSWER_ROOM));
      }
    }
    return { context, setAside };
  }

  /**
   * Like `prune`, for answers that may have been accepted under other conditions.
   *
   * A new condition may fault on an old answer, as by dividing by it. The answers are then put back
   * one at a time, and any that causes a fault is set aside, to be asked again.
   */
  pruneStored(given: JsonObject, options?: { revalidate: boolean }): Pruned {
    try {
      return this.prune(given, options);
    } catch {
      let context = { ...given };
      for (const name of this.pageNames) put(context, name, null);
      for (const page of this.pages) {
        try {
          context = this.prune({ ...context, [page.name]: answerTo(page, given) }, options).context;
        } catch {
          // This answer stays out of the context.
        }
      }
      context = this.prune(context).context; // A fault that no answer causes is still a fault.
      return { context, setAside: this.answersLost(given, context) };
    }
  }

  /** By page, copies of the answers that one context holds and a later one does not. */
  answersLost(before: JsonObject, after: JsonObject): JsonObject {
    const lost = this.pages.filter(
      (page) => answerTo(page, before) !== null && answerTo(page, after) === null,
    );
    return Object.fromEntries(lost.map(({ name }) => [name, adopt(before[name], ANSWER_ROOM)]));
  }

  progress(context: JsonObject, now: Clock): Progress {
    const frame: Frame = [context];
    const pages: Record<string, PageProgress> = Object.create(null);
    const path: string[] = [];
    const sections = this.sections.map((section) => {
      const names: string[] = [];
      const ofSection: PageProgress[] = [];
      for (const page of isAsked(section, frame) ? section.pages : []) {
        if (!isAsked(page, frame)) continue;
        const progress = pageProgress(page, context, now);
        pages[page.name] = progress;
        path.push(page.name);
        names.push(page.name);
        ofSection.push(progress);
      }
      const { name, title } = section;
      return { name, title, status: sectionStatus(ofSection), pages: names };
    });
    return progressThrough(sections, pages, path, this.pageNames);
  }

  /** One issue for each page on the path that is unanswered or needs attention. */
  unfinished(context: JsonObject, now: Clock): Issue[] {
    const { path, pages } = this.progress(context, now);
    return path.flatMap((name) => {
      const { title, status, issue } = pages[name] as PageProgress;
      if (status === "answered") return [];
      if (issue) return { ...issue, path: [name] };
      return newIssue([name], "required.page", { field: title });
    });
  }
}

/** Whether the condition of a section or a page holds, if it has one. */
function isAsked({ when }: CompiledSection | CompiledPage, frame: Frame): boolean {
  return !when || when(frame);
}

/** Null if the page is unanswered. */
function answerTo(page: CompiledPage, context: JsonObject): Value {
  return own(context, page.name) ?? null;
}

/** A copy of an older answer with its model's defaults filled in, or null if the model refuses it. */
export function revalidated(validator: Validator, answer: Value): Value {
  const copy = adopt(answer, ANSWER_ROOM);
  const run: ValidationRun = { mode: MIGRATED, issues: [] };
  try {
    const accepted = validate(validator, copy, ANSWER_ROOM, run, []);
    return run.issues.length ? null : accepted;
  } catch {
    return null; // A new formula has no value for this answer. The rest of the draft must open.
  }
}

function pageProgress(page: CompiledPage, context: JsonObject, now: Clock): PageProgress {
  const { title, checks } = page;
  const answer = answerTo(page, context);
  if (answer === null) return { title, status: "unanswered", issue: null };
  for (const check of checks) {
    if (!passes(check, [context, answer, now])) {
      return { title, status: "needs-attention", issue: issueOf(check) };
    }
  }
  return { title, status: "answered", issue: null };
}

function passes(check: Guard, frame: Frame): boolean {
  try {
    return check.holds(frame);
  } catch {
    return false; // An earlier answer has changed, so that the check has no value any more.
  }
}
