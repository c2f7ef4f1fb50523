/** Predicts the server's verdict on a step, as far as the local engine can. */

import { readClock } from "../../engine/clock.js";
import { choose, type Edge, refuseServerOnly } from "../../engine/edges.js";
import type { Program } from "../../engine/program.js";
import {
  internalError,
  type Rejected,
  type SetAside,
  type Snapshot,
} from "../../engine/results.js";
import { admitSent, findRoute, takeEdge } from "../../engine/transitions.js";
import type { Validator } from "../../engine/validators.js";

export interface Prediction {
  ok: true;
  edge: Edge;
  /** Whether only the server can say where the step leads. If so, `snapshot` is still the old one. */
  needsServer: boolean;
  snapshot: Snapshot;
  setAside: SetAside;
}

export function predict(
  program: Program,
  before: Snapshot,
  trigger: string,
  input: unknown,
  time: number,
): Prediction | Rejected {
  try {
    const route = findRoute(program, before, trigger);
    const open = route.filter((edge) => !edge.withheld);
    if (!open.length) refuseServerOnly();
    const now = new Date(time);
    const undecided = { ok: true, needsServer: true, snapshot: before, setAside: {} } as const;

    if (open.some((edge) => edge.effect)) {
      const clock = readClock(now);
      const edge = choose(open, [before.context, {}, clock], true);
      if (edge.serverOnly) refuseServerOnly();
      if (edge.effect) {
        admitSent(program, trigger, edge.requestValidator as Validator, input, clock);
        return { ...undecided, edge };
      }
    }
    const { edge, result: moved } = takeEdge(program, before, trigger, input, now, open);
    if (edge.serverOnly) refuseServerOnly();
    // The server may choose an earlier edge, by guards that are not known here, and then refuses.
    const isInDoubt = route.slice(0, route.indexOf(edge)).some((earlier) => earlier.withheld);
    return isInDoubt ? { ...undecided, edge } : { ...moved, edge, needsServer: false };
  } catch (error) {
    return internalError(error);
  }
}
