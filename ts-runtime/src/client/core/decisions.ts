/** Effects, commits and discards. Each is sent now or not at all, and is never sent twice. */

import { equal } from "../../engine/operators.js";
import type { Rejected, Transitioned } from "../../engine/results.js";
import { own } from "../../ir/values.js";
import type { Draft, Reply } from "../http.js";
import { clearingWarning, knownForms, revisionSeen } from "./clearing.js";
import { needDraft, settle, startTimer, stopBackingOff, type Turn } from "./events.js";
import { receiveDraft, refreshShown } from "./optimistic.js";
import { isFingerDown } from "./presses.js";
import { clearProblem, report } from "./problems.js";
import {
  BUSY,
  CHANGED,
  FELL_THROUGH,
  UNCONFIRMED,
  UNFINISHED,
  UNMOUNTED,
  UNREACHABLE,
} from "./refusals.js";
import { restoreInput } from "./restoring.js";
import type { Decision, Request, State } from "./state.js";
import { boxesOf } from "./typing.js";

/** How long a decision may wait behind other requests, and still count as being sent now. */
const DEADLINE_MS = 10_000;
/** How often the draft is loaded in search of the outcome of a request that got no reply. */
const MAX_POLLS = 15;

type Asked = Pick<Decision, "kind" | "trigger" | "input">;

/** Whether a decision is under way, so that no step can be built on what is shown. */
export function isDeciding({ decision }: State): boolean {
  return decision !== undefined && decision.phase !== "watching";
}

/** Queues a decision, or refuses it at once if it cannot be sent now. */
export function decide(turn: Turn, id: string, asked: Asked): void {
  const { decision: watched, connection, shown } = turn;
  if (connection.phase !== "up") {
    const refusal = connection.phase === "offline" ? UNREACHABLE : connection.cause;
    refuse(turn, { ...asked, ids: [id] }, refusal);
    // The server may be back, and a request now finds that out in time for the next press.
    stopBackingOff(turn);
  } else if (turn.subscription === "ended" && asked.kind === "effect") {
    refuse(turn, { ...asked, ids: [id] }, UNMOUNTED);
  } else {
    const ids: Decision["ids"] = [id, ...(watched?.ids ?? [])];
    const inView = { seen: shown.snapshot, knownForms: knownForms(turn) };
    turn.decision = { ...asked, ...inView, phase: "queued", ids, pollsLeft: MAX_POLLS };
    needDraft(turn);
    startTimer(turn, "decision-deadline", DEADLINE_MS);
  }
}

function refuse(turn: Turn, refused: Asked & Pick<Decision, "ids">, refusal: Rejected): void {
  const { ids, kind, trigger, input } = refused;
  report(turn, refusal, trigger);
  settle(turn, ids, refusal);
  // An effect's request may be a card's number, so it never becomes a form.
  if (kind === "step" && trigger && turn.ownerTag !== undefined) {
    const boxes = boxesOf(turn, trigger);
    restoreInput(turn, { id: ids[0], trigger, input, clearedTyping: [], boxes });
  }
}

/** Refuses the decision, if there is one that has not been sent yet. */
export function refuseQueued(turn: Turn, refusal: Rejected): void {
  if (turn.decision?.phase === "queued") finish(turn, turn.decision, refusal);
}

function finish(turn: Turn, decision: Decision, verdict: Transitioned | Rejected): void {
  turn.decision = undefined;
  if (verdict.ok) settle(turn, decision.ids, verdict);
  else refuse(turn, decision, verdict);
}

/** The request of the queued decision, unless the draft is not the one that was decided on. */
export function sendDecision(turn: Turn, queued: Decision, draft: Draft): Request | undefined {
  if (!equal(queued.seen, draft.snapshot)) {
    finish(turn, queued, CHANGED);
    return undefined;
  }
  const { token } = draft;
  turn.decision = { ...queued, phase: "sent", token };
  const revision = revisionSeen(queued.knownForms, draft);
  return { type: "decision", decision: queued, token, revision };
}

/** The verdict on a step that led from `before` to this draft, with the answers that it set aside. */
export function verdictOn({ snapshot, setAside }: Draft, before: Draft | undefined): Transitioned {
  const added = Object.entries(setAside).filter(
    ([page, answer]) => !equal(answer, own(before?.setAside ?? {}, page)),
  );
  return { ok: true, snapshot, setAside: Object.fromEntries(added) as Transitioned["setAside"] };
}

export function onDecisionReply(turn: Turn, decision: Decision, reply: Reply): void {
  const before = turn.draft;
  turn.commands.push({ type: "announce" });
  if (decision.kind === "discard" && (reply.ok || reply.code === "not-found")) {
    startAfresh(turn, decision.ids);
  } else if (reply.ok) {
    receiveDraft(turn, reply, reply.pending || hasLanded(decision, reply) ? "own" : "elsewhere");
    finish(turn, decision, verdictOn(reply, before));
    if (reply.pending) watchPending(turn, decision);
  } else if (decision.kind === "effect" && reply.code === "effect-in-progress") {
    // The effect is running already, and its outcome will be this call's verdict too.
    watchPending(turn, decision);
  } else if (reply.code === "delivery-failed") {
    refuse(turn, decision, reply);
    watchPending(turn, decision);
  } else {
    if (reply.current) receiveDraft(turn, reply.current, "elsewhere");
    else turn.isStale = true;
    // If the token was still good, it was typing from elsewhere that stood in the way.
    const warning = reply.current?.token === decision.token ? clearingWarning(turn) : undefined;
    finish(turn, decision, reply.code === BUSY.code ? BUSY : (warning ?? reply));
  }
}

function watchPending(turn: Turn, decision: Decision): void {
  turn.decision = { ...decision, phase: "watching" };
  turn.draft &&= { ...turn.draft, pending: true };
  turn.isStale = true;
}

/** A request went unanswered, or was refused because of who sent it, in which case `refusal` says so. */
export function onRequestFailed(turn: Turn, refusal: Rejected | undefined): void {
  const { decision } = turn;
  if (decision?.phase === "checking") {
    refuse(turn, decision, UNCONFIRMED);
    turn.decision = { ...decision, phase: "watching" };
  } else if (decision?.phase === "sent" && refusal) {
    finish(turn, decision, refusal);
  } else {
    refuseQueued(turn, refusal ?? UNREACHABLE);
  }
}

/** Whether this decision is the step that made the draft's snapshot. */
export function hasLanded(decision: Decision | undefined, { lastStep }: Draft): boolean {
  if (!decision || !lastStep) return false;
  return lastStep.token === decision.token && lastStep.trigger === decision.trigger;
}

/** Reads a decision's outcome from the draft that has just arrived, if its own reply gave none. */
export function inferOutcome(turn: Turn, before: Draft | undefined): void {
  const { decision, draft, problem } = turn;
  if (!draft || (decision?.phase !== "checking" && decision?.phase !== "watching")) return;
  if (draft.token === decision.token) {
    if (decision.phase === "checking") {
      refuse(turn, decision, draft.pending ? UNFINISHED : UNCONFIRMED);
    }
    const pollsLeft = draft.pending ? MAX_POLLS : decision.pollsLeft - 1;
    turn.decision = { ...decision, phase: "watching", pollsLeft };
  } else if (hasLanded(decision, draft)) {
    const isAboutDecision = problem?.trigger === decision.trigger && !problem?.undone.length;
    if (isAboutDecision) clearProblem(turn);
    finish(turn, decision, verdictOn(draft, before));
  } else {
    // A decline changes the token and nothing else.
    const wasDeclined = decision.kind === "effect" && equal(decision.seen, draft.snapshot);
    finish(turn, decision, wasDeclined ? FELL_THROUGH : CHANGED);
  }
}

/** The draft has been discarded. Forgets all that was typed for it, and asks for a new one. */
export function startAfresh(turn: Turn, calls: string[]): void {
  turn.decision = undefined;
  turn.draft = undefined;
  turn.preview = undefined;
  turn.loadRefusal = undefined;
  turn.isStale = !turn.isLocal;
  turn.typing = [];
  turn.queuedForms = [];
  turn.boxes = new Map();
  turn.replaceableForms = {};
  turn.outdatedAnswers = new Map();
  clearProblem(turn);
  // A press that began before this moment was meant for the old draft.
  refreshShown(turn, isFingerDown(turn) ? "elsewhere" : "own");
  settle(turn, calls, { ok: true, ...turn.shown });
}
