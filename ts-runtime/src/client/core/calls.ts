/** What the app asks for: `send`, `can` and `discard`. */

import { equal } from "../../engine/operators.js";
import type { Rejected } from "../../engine/results.js";
import { readJson } from "../../ir/loading.js";
import { decide, isDeciding, startAfresh } from "./decisions.js";
import { type Prediction, predict } from "./prediction.js";
import { isBlind, isStrayClick, noteCall, noteStep, noteWarning } from "./presses.js";
import { moveOn, report } from "./problems.js";
import {
  BUSY,
  CHANGED,
  DOUBLE_CLICK,
  NEEDS_EFFECT,
  NEEDS_SERVER,
  UNREACHABLE,
} from "./refusals.js";
import { type Call, type Send, type State, settle, type Turn } from "./state.js";
import { takeStep } from "./steps.js";

/** Every check of a step that can be made here, and that does not depend on how it was called. */
export function check(
  state: State,
  trigger: string,
  input: unknown,
  now: number,
): Prediction | Rejected {
  const { program, shown, draft, link } = state;
  if (link.phase === "displaced") return link.cause;
  const prediction = predict(program, shown.snapshot, trigger, input, now);
  const hasEffect = prediction.ok && prediction.edge.effect;
  // A pending draft still takes its effect again, which the server retries under the same key.
  if (isDeciding(state) || (draft?.pending && !hasEffect)) return BUSY;
  if (state.isLocal && prediction.ok && prediction.needsServer) {
    return hasEffect ? NEEDS_EFFECT : NEEDS_SERVER;
  }
  return prediction;
}

export function send(turn: Turn, call: Send): void {
  const { id, trigger, input, now } = call;
  if (join(turn, id, trigger, input)) return;
  const prediction = check(turn, trigger, input, now);
  const commits = prediction.ok && turn.program.document.committed.includes(prediction.edge.to);
  const isWeighty = prediction.ok && (prediction.needsServer || commits);
  if (!admit(turn, call, trigger, isWeighty)) return;

  if (!prediction.ok) {
    refuse(turn, id, trigger, prediction);
  } else if (turn.ownerTag === undefined && turn.link.phase === "offline") {
    // Nobody could say whose step this is, by the time that it could be sent.
    refuse(turn, id, trigger, UNREACHABLE);
  } else if (isWeighty && !turn.isLocal) {
    noteStep(turn, trigger);
    const kind = prediction.edge.effect ? "effect" : "step";
    decide(turn, id, { kind, trigger, input: readJson([input])[0] ?? undefined });
  } else {
    noteStep(turn, trigger);
    takeStep(turn, call, prediction);
  }
}

export function discard(turn: Turn, call: Call): void {
  if (join(turn, call.id) || !admit(turn, call, undefined, true)) return;
  if (isDeciding(turn)) refuse(turn, call.id, undefined, BUSY);
  else if (turn.isLocal) startAfresh(turn, { ids: [call.id] });
  else decide(turn, call.id, { kind: "discard" });
}

/** A call for the decision that is under way shares its verdict. */
function join(turn: Turn, id: string, trigger?: string, input?: unknown): boolean {
  const { decision } = turn;
  if (!decision || !isDeciding(turn) || decision.trigger !== trigger) return false;
  if (decision.kind === "step" && !equal(decision.input, input)) return false;
  turn.decision = { ...decision, ids: [...decision.ids, id] };
  noteCall(turn);
  return true;
}

/** Whether the call is what its maker meant. If not, it has been refused. */
function admit(turn: Turn, call: Call, trigger: string | undefined, isWeighty: boolean): boolean {
  const isStray = isStrayClick(turn, trigger, isWeighty);
  noteCall(turn);
  if (isStray) {
    settle(turn, [call.id], DOUBLE_CLICK); // Nobody meant it, so there is nothing to report.
    return false;
  }
  moveOn(turn);
  if (!isWeighty || !isBlind(turn, call)) return true;
  noteWarning(turn);
  refuse(turn, call.id, trigger, CHANGED);
  return false;
}

function refuse(turn: Turn, id: string, trigger: string | undefined, refusal: Rejected): void {
  report(turn, refusal, trigger);
  settle(turn, [id], refusal);
}
