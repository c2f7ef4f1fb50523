/** Runs one case of the goldens on a machine, and writes the outcome as the goldens do. */

import type { Machine } from "../engine/machine.js";
import { equal, len } from "../engine/operators.js";
import { programOf } from "../engine/program.js";
import {
  internalError,
  type Rejected,
  type Snapshot,
  type Transitioned,
} from "../engine/results.js";
import { takeEdge } from "../engine/transitions.js";
import { has, type JsonObject, own, type Value } from "../ir/values.js";
import type { Outcome, When } from "./cases.js";

/** The position of the edge taken and the snapshot it gave, or the rejection. */
export type Attempt = (Transitioned & { edge: number }) | Rejected;

export function attempt(machine: Machine, given: Snapshot, when: When): Attempt {
  const program = programOf(machine);
  // A generated file leaves the corpus out, but each case that reads the clock has its own.
  const clock = when.now ?? program.document.corpus?.now;
  try {
    const now = clock === undefined ? undefined : new Date(clock);
    const { edge, result } = takeEdge(program, given, when.trigger, when.input, now);
    return { ...result, edge: program.edges.indexOf(edge) };
  } catch (error) {
    return internalError(error);
  }
}

export function outcomeOf(machine: Machine, result: Attempt): Outcome {
  if (result.ok) {
    const outcome: Outcome = { outcome: "transitioned", wire: machine.serialize(result.snapshot) };
    return len(result.setAside) ? { ...outcome, setAside: result.setAside } : outcome;
  }
  const issues = result.issues.map(({ path, code }) => ({ path, code }));
  return { outcome: "rejected", reason: result.code, ...(issues.length ? { issues } : {}) };
}

/** In a tour, a page's outcome holds only what changed, so that it stays short. */
export function tourOutcome(
  machine: Machine,
  given: Snapshot,
  when: When,
  result: Attempt,
): Outcome {
  const whole = outcomeOf(machine, result);
  if (has(programOf(machine).document.triggers, when.trigger)) return whole;
  const { wire: _, ...outcome } = whole;
  const before = pinnedProgress(machine, given, when.now as string);
  const page: string = own<Value>(before.pages ?? {}, when.trigger) ?? "off-path";
  if (!result.ok) return { ...outcome, page };
  const after = pinnedProgress(machine, result.snapshot, when.now as string);
  const progress = {
    next: after.next,
    sections: changes(before.sections, after.sections),
    pages: changes(before.pages, after.pages),
  };
  return { ...outcome, page, changes: changes(given.context, result.snapshot.context), progress };
}

/** A snapshot's progress as a tour pins it. */
export function pinnedProgress(machine: Machine, snapshot: Snapshot, now: string): Value {
  try {
    const { next, sections, path, pages } = machine.progress(snapshot, { now: new Date(now) });
    return {
      next,
      sections: Object.fromEntries(sections.map(({ name, status }) => [name, status])),
      pages: Object.fromEntries(path.map((name) => [name, pages[name]?.status])),
    };
  } catch {
    return {}; // The golden is another version's, which a replay reports as a mismatch.
  }
}

/** The entries of `after` that differ, and null for each that is gone. */
function changes(before: JsonObject = {}, after: JsonObject = {}): JsonObject {
  const gone = Object.keys(before).filter((name) => !has(after, name));
  return Object.fromEntries([
    ...gone.map((name) => [name, null]),
    ...Object.entries(after).filter(([name, value]) => !equal(own(before, name), value)),
  ]);
}
