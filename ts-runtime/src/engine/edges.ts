/** Compiled edges, and the choice among them. */

import type { EdgeIr } from "../ir/document.js";
import type { Clock } from "./dates.js";
import type { Evaluate, Frame } from "./expressions.js";
import { failures, type Guard } from "./guards.js";
import { type Journey, unfinished } from "./journeys.js";
import { type Issue, refuse } from "./results.js";
import type { Validator } from "./validators.js";

export interface Edge extends EdgeIr {
  /** The page that this edge answers, if it is a page's. */
  page: string | undefined;
  /** The journey that must be complete before any guard runs. */
  completes: Journey | undefined;
  /** On an effect edge, those that read the effect's result come last. */
  guards: Guard[];
  reduce: Evaluate;
  targetValidator: Validator;
  requestValidator: Validator | undefined;
}

/** Why the edge cannot be taken. There are none if it can. */
function objections(edge: Edge, frame: Frame, beforeEffect: boolean | undefined): Issue[] {
  const issues = edge.completes ? unfinished(edge.completes, frame[0], frame[2] as Clock) : [];
  if (issues.length) return issues;
  const waitsForResult = beforeEffect && edge.effect;
  return failures(
    waitsForResult ? edge.guards.filter((guard) => !guard.readsInput) : edge.guards,
    frame,
  );
}

export function refuseServerOnly(): never {
  refuse("server-only", "Only the server can take this step.");
}

/** The edges that leave one state on one trigger, in declared order. */
export type Route = Edge[];

/** The first edge whose guards hold. Before an effect, those that read its result count as holding. */
export function choose(route: Route, frame: Frame, beforeEffect?: boolean): Edge {
  let reported: Issue[] | undefined;
  for (const edge of route) {
    if (edge.withheld) refuseServerOnly(); // Whether its guards hold cannot be known here.
    const issues = objections(edge, frame, beforeEffect);
    if (!issues.length) return edge;
    reported ??= issues;
  }
  const [first] = reported as [Issue]; // A route has an edge, and it has failed.
  refuse("guard-failed", first.message, reported);
}
