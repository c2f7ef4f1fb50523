/** Chooses the next request to send, and hands each reply to the code that is waiting for it. */

import type { Rejected } from "../../engine/results.js";
import { own } from "../../ir/values.js";
import type { Reply } from "../http.js";
import {
  hasLanded,
  inferOutcome,
  onDecisionReply,
  onRequestFailed,
  refuseQueued,
  sendDecision,
  startAfresh,
} from "./decisions.js";
import { startTimer, type Turn } from "./events.js";
import { withdrawOwnerlessWork } from "./handover.js";
import { receiveDraft } from "./optimistic.js";
import { onFormReply, saveRequest, typingToSave } from "./saving.js";
import { type Connection, initialSnapshot, type Request } from "./state.js";
import { onStepReply, placeEarlySteps, stepRequest, undo } from "./steps.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 8000;
const POLL_MS = 2000;

type Outage = Exclude<Connection["phase"], "up">;

/** The codes that say nothing about the request itself, which may therefore succeed later. */
const OUTAGES: Record<string, Outage> = {
  "transport-error": "offline",
  unavailable: "offline",
  unauthenticated: "denied",
  forbidden: "denied",
  "owner-mismatch": "other-owner",
};

/** Sends the most urgent request, if there is one and no other is under way. */
export function sendNextRequest(turn: Turn): void {
  if (turn.isLocal || turn.sender.phase !== "idle") return;
  const request = nextRequest(turn);
  if (!request) return;
  if (request.type === "start" || request.type === "load") turn.isStale = false;
  turn.sender = { phase: "in-flight", request };
  turn.commands.push({ type: "request", request });
}

function nextRequest(turn: Turn): Request | undefined {
  const { draft, steps, decision, isStale } = turn;
  const isSubscribed = turn.subscription === "active";
  if (!draft) {
    // Only this first request may create the draft, so one that is discarded elsewhere stays gone.
    const hasWork = steps.length > 0 || decision !== undefined || turn.typing.length > 0;
    return isStale && (isSubscribed || hasWork) ? { type: "start" } : undefined;
  }
  if (decision?.phase === "checking") return { type: "load" };
  const [step] = steps;
  if (step) return stepRequest(step, draft);
  if (decision?.phase === "queued") {
    const request = sendDecision(turn, decision, draft);
    if (request) return request;
  }

  const [typing] = draft.pending ? [] : typingToSave(turn);
  // A load may succeed while saves keep failing, so a failed save is retried before any load.
  const isRetryingSave = typing && turn.connection.phase !== "up";
  if (isStale && isSubscribed && !isRetryingSave) return { type: "load" };
  if (turn.saving === "debouncing") return undefined;
  turn.saving = "idle";
  if (!typing) return undefined;
  // A save that got no reply goes again unchanged, which keeps `typing.sent` short.
  const form = typing.sent.length ? typing.sent.at(-1) : typing.form;
  return saveRequest(turn, typing, form, draft);
}

export function onReply(turn: Turn, reply: Reply): void {
  if (turn.sender.phase !== "in-flight") return;
  const { request } = turn.sender;
  const { decision, draft: before } = turn;
  turn.sender = { phase: "idle" };
  if (!reply.ok && turn.ownerTag === undefined) withdrawOwnerlessWork(turn);

  const outage = reply.ok ? undefined : own(OUTAGES, reply.code);
  if (outage === "offline" && request.type === "decision" && decision) {
    turn.decision = { ...decision, phase: "checking" };
    return;
  }
  if (outage && !reply.ok) {
    backOff(turn, outage, reply);
    return;
  }

  turn.connection = { phase: "up" };
  if (request.type === "decision") {
    if (decision) onDecisionReply(turn, decision, reply);
  } else {
    if (request.type === "step") onStepReply(turn, request, reply);
    else if (request.type === "form") onFormReply(turn, request, reply);
    else onLoadReply(turn, reply);
    if (turn.draft !== before) inferOutcome(turn, before);
  }
  if (isOutcomeToCome(turn)) startTimer(turn, "poll", POLL_MS);
}

function isOutcomeToCome({ draft, decision, loadRefusal }: Turn): boolean {
  // A draft that is pending across a deploy may be unreadable until its effect has ended.
  if (loadRefusal) return loadRefusal.code === "effect-in-progress";
  return draft?.pending === true || (decision?.phase === "watching" && decision.pollsLeft > 0);
}

function backOff(turn: Turn, phase: Outage, cause: Rejected): void {
  const { connection } = turn;
  const failures = connection.phase === "up" ? 0 : connection.failures + 1;
  // Only a success shows that the owner is signed in again.
  const isOwnerAway = connection.phase === "other-owner";
  turn.connection = isOwnerAway ? { ...connection, failures } : { phase, cause, failures };
  turn.isStale = true;
  turn.sender = { phase: "backing-off" };
  onRequestFailed(turn, phase === "offline" ? undefined : cause);
  // With nobody here to sign in, the work waits in the outbox for the next visit.
  if (phase !== "offline" && turn.subscription === "ended") return;
  startTimer(turn, "retry", Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS));
}

function onLoadReply(turn: Turn, reply: Reply): void {
  const { decision, draft } = turn;
  turn.loadRefusal = reply.ok ? undefined : reply;
  if (reply.ok) {
    if (!draft) placeEarlySteps(turn, reply, turn.preview ?? initialSnapshot(turn.program));
    receiveDraft(turn, reply, hasLanded(decision, reply) ? "own" : "elsewhere");
  } else if (decision?.kind === "discard" && decision.token && reply.code === "not-found") {
    startAfresh(turn, decision.ids); // The discard had landed, and its reply was lost.
  } else if (decision?.phase === "checking") {
    onRequestFailed(turn, reply);
  } else if (!draft) {
    if (turn.steps.length) undo(turn, turn.steps, reply);
    refuseQueued(turn, reply);
  }
}
