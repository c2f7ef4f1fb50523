/** What the server will say to a step, as far as the local engine can tell. */

import { readClock } from "../engine/dates.js";
import { choose, type Edge } from "../engine/edges.js";
import { admitInput, type Gate } from "../engine/gates.js";
import type { Program } from "../engine/program.js";
import {
  internalError,
  type Rejected,
  rejected,
  type SetAside,
  type Snapshot,
} from "../engine/results.js";

export interface Prediction {
  ok: true;
  edge: Edge;
  /** What to show meanwhile. An effect is never predicted, so there it is the snapshot before. */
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
    const clock = readClock();
    let snapshot = before;
    let setAside: SetAside = {};
    let edge = route.find((edge) => edge.effect);
    edge &&= choose(route, [before.context, {}, clock], true);
    if (edge?.effect) admitInput(edge.requestGate as Gate, input, clock);
    else [edge, { snapshot, setAside }] = program.step(before, trigger, input);
    if (edge.serverOnly) return rejected("server-only", "Only the server can take this step.");
    return { ok: true, edge, snapshot, setAside };
  } catch (error) {
    return internalError(error);
  }
}
