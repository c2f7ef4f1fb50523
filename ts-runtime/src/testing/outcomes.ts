/** What a machine does with one case, in the goldens' terms. */

import type { Machine } from "../engine/machine.js";
import { programOf } from "../engine/program.js";
import { internalError, type Rejected, type Snapshot } from "../engine/results.js";
import type { Outcome, When } from "./cases.js";

/** The position of the edge taken and the snapshot it gave, or the rejection. */
export type Attempt = { ok: true; edge: number; snapshot: Snapshot } | Rejected;

export function attempt(machine: Machine, given: Snapshot, when: When): Attempt {
  const program = programOf(machine);
  // A generated file leaves the corpus out, but each case that reads the clock has its own.
  const clock = when.now ?? program.document.corpus?.now;
  try {
    const now = clock === undefined ? undefined : new Date(clock);
    const [edge, { snapshot }] = program.step(given, when.trigger, when.input, now);
    return { ok: true, edge: program.edges.indexOf(edge), snapshot };
  } catch (error) {
    return internalError(error);
  }
}

export function outcomeOf(machine: Machine, result: Attempt): Outcome {
  if (result.ok) return { outcome: "transitioned", wire: machine.serialize(result.snapshot) };
  const issues = result.issues.map(({ path, code }) => ({ path, code }));
  return { outcome: "rejected", reason: result.code, ...(issues.length ? { issues } : {}) };
}
