/** How far a person has come through a journey. */

import type { Issue } from "./results.js";
import type { LooseSpec, PageOf, SectionOf, Spec } from "./spec.js";

/** A page on the path. If it needs attention, `issue` is that of the check that it now fails. */
export interface PageProgress {
  title: string;
  status: "unanswered" | "needs-attention" | "answered";
  issue: Issue | null;
}

/** A section, with the names of its pages that are on the path. */
export interface SectionProgress<S extends Spec = LooseSpec> {
  name: SectionOf<S>;
  title: string;
  status: "not-started" | "in-progress" | "complete" | "not-needed";
  pages: PageOf<S>[];
}

/** Where a journey stands. */
export interface Progress<S extends Spec = LooseSpec> {
  /** The first page on the path that is unanswered or needs attention. */
  next: PageOf<S> | null;
  /** Whether every page on the path is answered, and passes its checks. */
  complete: boolean;
  sections: SectionProgress<S>[];
  /** Each page on the path, by name. */
  pages: { [Page in PageOf<S>]?: PageProgress };
  /** The names of the pages on the path, in order. */
  path: PageOf<S>[];
  /** The nearest earlier page on the path. The given one need not be on it. */
  before(page: PageOf<S>): PageOf<S> | null;
  /** The nearest later page on the path. The given one need not be on it. */
  after(page: PageOf<S>): PageOf<S> | null;
}

/** The progress of a state that is no journey. */
export function progressWithoutPages(isCommitted: boolean): Progress {
  return { ...progressThrough([], Object.create(null), [], []), complete: isCommitted };
}

/** `pages` has those on the path, and no prototype. `declared` names every page, in order. */
export function progressThrough(
  sections: SectionProgress[],
  pages: Record<string, PageProgress>,
  path: string[],
  declared: string[],
): Progress {
  const next = path.find((name) => pages[name]?.status !== "answered") ?? null;

  /** Looks through the declared pages from this one, backwards if `direction` is -1. */
  function neighbourOnPath(page: string, direction: 1 | -1): string | null {
    const start = declared.indexOf(page);
    if (start < 0) throw new RangeError(`'${page}' is not a page of this journey.`);
    for (let at = start + direction; at >= 0 && at < declared.length; at += direction) {
      const name = declared[at] as string;
      if (name in pages) return name;
    }
    return null;
  }

  return {
    next,
    complete: next === null,
    sections,
    pages,
    path,
    before: (page) => neighbourOnPath(page, -1),
    after: (page) => neighbourOnPath(page, 1),
  };
}

export function sectionStatus(pages: PageProgress[]): SectionProgress["status"] {
  if (!pages.length) return "not-needed";
  if (pages.every(({ status }) => status === "unanswered")) return "not-started";
  return pages.every(({ status }) => status === "answered") ? "complete" : "in-progress";
}
