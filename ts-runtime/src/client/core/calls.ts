/** Handles the app's calls of `send`, `can`, `discard` and `keepForm`. */

import { equal } from "../../engine/operators.js";
import type { Rejected } from "../../engine/results.js";
import { readJson } from "../../ir/loading.js";
import { own } from "../../ir/values.js";
import { clearingWarning, replacingWarning } from "./clearing.js";
import { decide, isDeciding, startAfresh } from "./decisions.js";
import { type Call, type KeepFormCall, type SendCall, settle, type Turn } from "./events.js";
import { type Prediction, predict } from "./prediction.js";
import {
  carryMissedChange,
  haveStepsChangedMidPress,
  isFromPress,
  isStrayClick,
  mayHaveMissedChange,
  noteCall,
  noteChangeReported,
  noteHandled,
  noteStep,
  wasReplacedMidPress,
} from "./presses.js";
import { report, retireProblem } from "./problems.js";
import {
  BUSY,
  CHANGED,
  DOUBLE_CLICK,
  NEEDS_EFFECT,
  NEEDS_SERVER,
  NO_OWNER,
  UNREACHABLE,
} from "./refusals.js";
import { noteTypingOverOffer } from "./restoring.js";
import { isOwnerInDoubt, type State } from "./state.js";
import { takeStep } from "./steps.js";
import { guessBefore, recordTyping, shownForm } from "./typing.js";

/** Makes every check of a step that needs no server and does not depend on how it was called. */
export function check(
  state: State,
  trigger: string,
  input: unknown,
  now: number,
): Prediction | Rejected {
  const { program, shown, draft, connection } = state;
  if (connection.phase === "other-owner") return connection.cause;
  const prediction = predict(program, shown.snapshot, trigger, input, now);
  const hasEffect = prediction.ok && prediction.edge.effect;
  // A pending draft still takes its effect again, which the server retries under the same key.
  if (isDeciding(state) || (draft?.pending && !hasEffect)) return BUSY;
  if (!prediction.ok) return prediction;
  if (state.isLocal && prediction.needsServer) return hasEffect ? NEEDS_EFFECT : NEEDS_SERVER;
  if (isOwnerInDoubt(state)) return connection.phase === "offline" ? UNREACHABLE : NO_OWNER;
  return prediction;
}

export function send(turn: Turn, call: SendCall): void {
  const { id, trigger, input, now } = call;
  if (joinDecision(turn, call, trigger, input)) return;
  const prediction = check(turn, trigger, input, now);
  const commits = prediction.ok && turn.program.document.committed.includes(prediction.edge.to);
  const isDecision = prediction.ok && (prediction.needsServer || commits);
  if (!admit(turn, call, { trigger, isDecision, isPossible: prediction.ok })) return;
  if (!prediction.ok) {
    refuse(turn, id, trigger, prediction);
    carryMissedChange(turn, call); // The change may have taken this very step.
    return;
  }
  // The server would refuse an outdated reset too, but until then every form would be hidden.
  const isOutdated = prediction.edge.reset ? wasReplacedMidPress : haveStepsChangedMidPress;
  if (!prediction.edge.page && isFromPress(turn, call) && isOutdated(turn)) {
    warn(turn, id, trigger, CHANGED);
    return;
  }
  if (prediction.edge.page && !turn.isLocal) {
    // The parsed answer has its defaults filled in, as the one that it is compared with has.
    const answer = own(prediction.snapshot.context, trigger);
    if (warn(turn, id, trigger, replacingWarning(turn, trigger, answer))) return;
  }
  if ((commits || prediction.edge.reset) && warn(turn, id, trigger, clearingWarning(turn))) return;

  noteStep(turn, call, trigger);
  if (isDecision && !turn.isLocal) {
    const kind = prediction.edge.effect ? "effect" : "step";
    decide(turn, id, { kind, trigger, input: readJson([input])[0] ?? undefined });
  } else {
    takeStep(turn, call, prediction);
    carryMissedChange(turn, call);
  }
}

export function discard(turn: Turn, call: Call): void {
  if (joinDecision(turn, call)) return;
  if (!admit(turn, call, { trigger: undefined, isDecision: true, isPossible: true })) return;
  if (isDeciding(turn)) refuse(turn, call.id, undefined, BUSY);
  else if (turn.isLocal) startAfresh(turn, [call.id]);
  else if (!warn(turn, call.id, undefined, clearingWarning(turn))) {
    decide(turn, call.id, { kind: "discard" });
  }
}

export function keepForm(turn: Turn, call: KeepFormCall): void {
  const { id, trigger, form } = call;
  if (turn.connection.phase === "other-owner") return; // It is someone else who is typing.
  if (isOwnerInDoubt(turn)) {
    report(turn, NO_OWNER, trigger);
    return;
  }
  const shown = shownForm(turn, trigger).form;
  const before = form === null ? shown : (call.before ?? guessBefore(turn, trigger, shown, form));
  const isPress = isFromPress(turn, call);
  // An app often drops a form just after sending it, and that is no choice of the person's.
  const isDeliberate = form !== null || (isPress && !turn.press?.hasCalled);
  const wasOffered = noteTypingOverOffer(turn, trigger, isDeliberate && equal(before, shown));
  recordTyping(turn, { id, trigger, form, base: wasOffered ? shown : before });
  turn.boxes = new Map(turn.boxes).set(trigger, form);
  if (isPress) noteHandled(turn);
}

/** A second call for the decision that is under way shares its verdict. Says whether this is one. */
function joinDecision(turn: Turn, call: Call, trigger?: string, input?: unknown): boolean {
  const { decision } = turn;
  if (!decision || !isDeciding(turn) || decision.trigger !== trigger) return false;
  if (decision.kind === "step" && !equal(decision.input, input)) return false;
  turn.decision = { ...decision, ids: [...decision.ids, call.id] };
  noteCall(turn, call, true);
  return true;
}

interface Intent {
  trigger: string | undefined;
  isDecision: boolean;
  /** Whether the call passes `check`. */
  isPossible: boolean;
}

/** Refuses a call that the person may not have meant. Says whether the call can go ahead. */
function admit(turn: Turn, call: Call, { trigger, isDecision, isPossible }: Intent): boolean {
  const isStray = isStrayClick(turn, call, trigger, isDecision);
  const isOutdated = isDecision && mayHaveMissedChange(turn, call);
  noteCall(turn, call, isDecision);
  if (isStray) {
    // A late call may have been meant after all, as when a provider's own button caused it. So the
    // person is told, unless that would hide what became of the first click.
    const mayBeMeant = isPossible && !isFromPress(turn, call);
    if (mayBeMeant && !turn.problem) report(turn, DOUBLE_CLICK, trigger);
    settle(turn, [call.id], DOUBLE_CLICK);
    return false;
  }
  retireProblem(turn);
  if (isOutdated) {
    turn.missedSnapshots = [];
    warn(turn, call.id, trigger, CHANGED);
  }
  return !isOutdated;
}

/** Refuses the call if there is a warning of a change that was missed, and says whether there is. */
function warn(turn: Turn, id: string, trigger: string | undefined, warning?: Rejected): boolean {
  if (!warning) return false;
  noteChangeReported(turn);
  refuse(turn, id, trigger, warning);
  return true;
}

function refuse(turn: Turn, id: string, trigger: string | undefined, refusal: Rejected): void {
  report(turn, refusal, trigger);
  settle(turn, [id], refusal);
}
