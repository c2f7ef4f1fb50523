/** What the server will say to a step, as far as the local engine can tell. */

import { readClock } from "../engine/dates.js";
import { choose, type Edge, refuseServerOnly } from "../engine/edges.js";
import type { Gate } from "../engine/gates.js";
import type { Program } from "../engine/program.js";
import { internalError, type Rejected, type SetAside, type Snapshot } from "../engine/results.js";

export interface Prediction {
  ok: true;
  edge: Edge;
  /** Whether only the server can say where it leads, so that no step may be built on it. */
  awaitsServer: boolean;
  /** What to show meanwhile. While it awaits the server, that is the snapshot before. */
  snapshot: Snapshot;
  setAside: SetAside;
}

export function predict(
  program: Program,
  before: Snapshot,
  trigger: string,
  input: unknown,
): Prediction | Rejected {
  try {
    const route = program.route(before, trigger);
    const open = route.filter((edge) => !edge.withheld);
    if (!open.length) refuseServerOnly();
    const clock = readClock();
    let snapshot = before;
    let setAside: SetAside = {};
    let edge = open.find((edge) => edge.effect);
    edge &&= choose(open, [before.context, {}, clock], true);
    if (edge?.effect) program.admit(trigger, edge.requestGate as Gate, input, clock);
    else [edge, { snapshot, setAside }] = program.step(before, trigger, input, undefined, open);
    if (edge.serverOnly) refuseServerOnly();
    // The server may choose an earlier edge, by guards that are not known here, and then refuses.
    const isInDoubt = route.slice(0, route.indexOf(edge)).some((earlier) => earlier.withheld);
    const awaitsServer = isInDoubt || edge.effect !== undefined;
    return { ok: true, edge, awaitsServer, snapshot: awaitsServer ? before : snapshot, setAside };
  } catch (error) {
    return internalError(error);
  }
}
