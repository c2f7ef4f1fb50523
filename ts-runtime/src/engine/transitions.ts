/**
 * Takes one step of a machine, with every check in the order that docs/ir.md gives for `advance`.
 *
 * These functions throw their refusals. The methods of `Machine` catch and return them.
 */

import type { JsonObject, Value } from "../ir/values.js";
import { admitContext, admitInput } from "./admission.js";
import { type Clock, readClock } from "./clock.js";
import { choose, type Edge, type TriggerRoute } from "./edges.js";
import type { Frame } from "./expressions.js";
import { formValidatorOf, type Program } from "./program.js";
import { type Progress, progressWithoutPages } from "./progress.js";
import { refuse, type Snapshot, type Transitioned } from "./results.js";
import { checkMachine, isEnvelope, succeeded } from "./snapshots.js";
import { FRESH } from "./validation.js";
import type { Validator } from "./validators.js";

/** Refuses anything but a snapshot of this machine at its current version. */
function checkSnapshot({ document }: Program, snapshot: Snapshot): void {
  if (!isEnvelope(snapshot)) refuse("malformed", "This is not a snapshot.");
  checkMachine(document, snapshot);
  if (snapshot.version !== document.version) {
    const message = `The snapshot is not at version ${document.version}. Rehydrate it first.`;
    refuse("version-mismatch", message);
  }
}

/** By trigger, the edges that leave the snapshot's state. An unknown state has none. */
export function routesFrom(
  program: Program,
  snapshot: Snapshot,
): Map<string, TriggerRoute> | undefined {
  checkSnapshot(program, snapshot);
  return program.routes.get(snapshot.state);
}

/** The edges that leave the snapshot's state on this trigger. There is at least one. */
export function findRoute(program: Program, snapshot: Snapshot, trigger: string): TriggerRoute {
  return routesFrom(program, snapshot)?.get(trigger) ?? refuseNoTransition();
}

export function refuseNoTransition(): never {
  refuse("no-transition", "That is not possible at this step.");
}

/** A valid copy of a trigger's input or of an effect's request, whichever `validator` is for. */
export function admitSent(
  program: Program,
  trigger: string,
  validator: Validator,
  sent: unknown,
  clock: Clock,
): JsonObject {
  return admitInput(validator, sent, clock, (issue, given) => {
    const { document, features } = program;
    // An effect's result is an input too, but no person typed it, so its fields have no words.
    if (!features.wording || formValidatorOf(program, trigger) !== validator) return issue;
    return features.wording.wordInputIssue(document, trigger, validator, issue, given);
  });
}

/** Takes the first edge of the route whose guards hold. Gives that edge, and where it led. */
export function takeEdge(
  program: Program,
  snapshot: Snapshot,
  trigger: string,
  input: unknown,
  now?: Date,
  route = findRoute(program, snapshot, trigger),
): { edge: Edge; result: Transitioned } {
  const clock = readClock(now);
  const validator = program.inputs.get(trigger) as Validator;
  const frame: Frame = [
    snapshot.context,
    admitSent(program, trigger, validator, input, clock),
    clock,
  ];
  const edge = choose(route, frame);
  return { edge, result: enterTarget(program, edge, snapshot.context, edge.reduce(frame)) };
}

/** Makes a valid snapshot of the edge's target from what its reducer gave. */
function enterTarget(
  program: Program,
  edge: Edge,
  before: JsonObject,
  reduced: Value,
): Transitioned {
  const { document, journeys } = program;
  const entered = journeys.get(edge.to);
  // A submission that is reopened may hold answers to questions that have changed since.
  const pruned = document.committed.includes(edge.from)
    ? entered?.pruneStored(reduced, { revalidate: true })
    : entered?.prune(reduced);
  const context = admitNewContext(program, edge, pruned ? pruned.context : reduced);

  let setAside = pruned?.setAside ?? {};
  const left = journeys.get(edge.from);
  // A page replaces its own answer, a reset means to drop them all, and a commit is final.
  if (left && !edge.page && !edge.reset && !document.committed.includes(edge.to)) {
    setAside = { ...left.answersLost(before, context), ...setAside };
  }
  return succeeded(document, edge.to, context, setAside);
}

function admitNewContext(program: Program, edge: Edge, context: Value): JsonObject {
  return admitContext(edge.targetValidator, context, FRESH, (issue, given) => {
    const { document, features, states } = program;
    const validator = states.get(edge.to) as Validator;
    return features.wording?.wordContextIssue(document, edge.to, validator, issue, given) ?? issue;
  });
}

/** Where the snapshot's journey stands. Any other state is complete if it is committed. */
export function progressOf(program: Program, snapshot: Snapshot, now?: Date): Progress {
  checkSnapshot(program, snapshot);
  const clock = readClock(now);
  const journey = program.journeys.get(snapshot.state);
  if (journey) return journey.progress(snapshot.context, clock);
  return progressWithoutPages(program.document.committed.includes(snapshot.state));
}
