/** Compiled edges, and the choice among those that leave one state on one trigger. */

import type { EdgeIr } from "../ir/document.js";
import type { Clock } from "./clock.js";
import type { Evaluate, Frame } from "./expressions.js";
import { failures, type Guard } from "./guards.js";
import type { Journey } from "./journeys.js";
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
  /** Checks the context that `reduce` gives. */
  targetValidator: Validator;
  /** Checks what a person sends with an effect. Only an effect edge has one. */
  requestValidator: Validator | undefined;
}

/** The edges that leave one state on one trigger, in declared order. There is at least one. */
export type TriggerRoute = Edge[];

/**
 * The first edge whose guards hold, or else a refusal with the issues of the first edge.
 * With `beforeEffect`, a guard that reads an effect's result counts as holding.
 */
export function choose(route: TriggerRoute, frame: Frame, beforeEffect = false): Edge {
  let firstIssues: Issue[] | undefined;
  for (const edge of route) {
    if (edge.withheld) refuseServerOnly(); // Whether its guards hold cannot be known here.
    const issues = objections(edge, frame, beforeEffect);
    if (!issues.length) return edge;
    firstIssues ??= issues;
  }
  const [{ message }] = firstIssues as [Issue];
  refuse("guard-failed", message, firstIssues);
}

/** Why the edge cannot be taken. There are no issues if it can. */
function objections(edge: Edge, frame: Frame, beforeEffect: boolean): Issue[] {
  if (edge.completes) {
    const [context, , now] = frame;
    const unfinished = edge.completes.unfinished(context, now as Clock);
    if (unfinished.length) return unfinished;
  }
  const lacksResult = beforeEffect && edge.effect;
  const guards = lacksResult ? edge.guards.filter((guard) => !guard.readsInput) : edge.guards;
  return failures(guards, frame);
}

export function refuseServerOnly(): never {
  refuse("server-only", "Only the server can take this step.");
}
