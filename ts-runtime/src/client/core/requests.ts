/** Which request goes next, and what its reply means. */

import type { Rejected } from "../../engine/results.js";
import { own } from "../../ir/values.js";
import type { Reply } from "../http.js";
import {
  hasLanded,
  onDecisionReply,
  onLinkDown,
  refuseQueued,
  review,
  sendDecision,
  startAfresh,
} from "./decisions.js";
import { reportUndone } from "./problems.js";
import { adopt } from "./showing.js";
import { initialSnapshot, type Link, type Request, startTimer, type Turn } from "./state.js";
import { onStepReply, placeEarlySteps, undo } from "./steps.js";
import { acknowledge, replace, saveOf, typingToSave } from "./typing.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 8000;
const POLL_MS = 2000;

/** The codes that are no verdict on a request, so that it may succeed later. */
const LINK_PHASES: Record<string, Down["phase"]> = {
  "transport-error": "offline",
  unavailable: "offline",
  unauthenticated: "barred",
  forbidden: "barred",
  "owner-mismatch": "displaced",
};

type Down = Exclude<Link, { phase: "up" }>;

/** Makes the most urgent request, if the line is free and there is one. */
export function proceed(turn: Turn): void {
  if (turn.isLocal || turn.line.phase !== "free") return;
  const request = nextRequest(turn);
  if (!request) return;
  if (request.type === "start" || request.type === "load") turn.isStale = false;
  turn.line = { phase: "busy", request };
  turn.commands.push({ type: "request", request });
}

function nextRequest(turn: Turn): Request | undefined {
  const { draft, steps, decision, isStale } = turn;
  const isWatched = turn.audience === "watching";
  if (!draft) {
    // Only the first load may create: a draft that was discarded elsewhere stays discarded.
    const isWanted = isWatched || steps.length || decision || turn.typing.length;
    return isStale && isWanted ? { type: "start" } : undefined;
  }
  if (decision?.phase === "checking") return { type: "load" };
  const [step] = steps;
  if (step) return { type: "step", step, token: step.token as string };
  const decided = decision?.phase === "queued" && sendDecision(turn, decision, draft);
  if (decided) return decided;

  const [typing] = draft.pending ? [] : typingToSave(turn);
  // A load that succeeds says nothing of a save that fails, so that save is what is tried again.
  const isRetryingSave = typing && turn.link.phase !== "up";
  if (isStale && isWatched && !isRetryingSave) return { type: "load" };
  if (turn.saving === "gathering") return undefined;
  turn.saving = "idle";
  if (!typing) return undefined;
  // A save with no reply goes again as it was, so that few values can ever be on their way.
  const value = typing.sent.length ? typing.sent.at(-1) : typing.form;
  return saveOf(turn, typing, value, draft.revision);
}

export function onReply(turn: Turn, reply: Reply): void {
  if (turn.line.phase !== "busy") return;
  const { request } = turn.line;
  const { decision, draft: before } = turn;
  turn.line = { phase: "free" };

  const down = reply.ok ? undefined : own(LINK_PHASES, reply.code);
  if (down === "offline" && request.type === "decision" && decision) {
    turn.decision = { ...decision, phase: "checking" };
  } else if (down && !reply.ok) {
    goDown(turn, down, reply);
  } else {
    turn.link = { phase: "up" };
    if (request.type === "step") onStepReply(turn, request.step, reply);
    else if (request.type === "form") onFormReply(turn, request, reply);
    else if (request.type !== "decision") onLoad(turn, reply);
    else if (decision) onDecisionReply(turn, decision, reply);
    if (turn.draft !== before && request.type !== "decision") review(turn, before);

    const isLooking = turn.decision?.phase === "watching" && turn.decision.looksLeft > 0;
    if (!turn.loadRefusal && (turn.draft?.pending || isLooking)) startTimer(turn, "poll", POLL_MS);
  }
}

function goDown(turn: Turn, phase: Down["phase"], cause: Rejected): void {
  const { link } = turn;
  const failures = link.phase === "up" ? 0 : link.failures + 1;
  // Another failure is no sign that the owner is back.
  turn.link = link.phase === "displaced" ? { ...link, failures } : { phase, cause, failures };
  turn.isStale = true;
  turn.line = { phase: "resting" };
  onLinkDown(turn, phase === "offline" ? undefined : cause);
  // With nobody here to sign in, the work waits in the outbox for the next visit.
  if (phase !== "offline" && turn.audience === "gone") return;
  startTimer(turn, "retry", Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS));
}

function onLoad(turn: Turn, reply: Reply): void {
  const { decision, draft } = turn;
  turn.loadRefusal = reply.ok ? undefined : reply;
  if (reply.ok) {
    if (!draft) placeEarlySteps(turn, reply, turn.preview ?? initialSnapshot(turn.program));
    adopt(turn, reply, hasLanded(decision, reply) ? "own" : "elsewhere");
  } else if (decision?.kind === "discard" && decision.token && reply.code === "not-found") {
    startAfresh(turn, decision);
  } else if (decision?.phase === "checking") {
    onLinkDown(turn, reply);
  } else if (!draft) {
    if (turn.steps.length) undo(turn, turn.steps, reply);
    refuseQueued(turn, reply);
  }
}

function onFormReply(turn: Turn, request: Request & { type: "form" }, reply: Reply): void {
  const { trigger, typingId } = request;
  if (reply.ok) {
    acknowledge(turn, typingId, request.form ?? undefined);
    adopt(turn, reply, "elsewhere");
    turn.commands.push({ type: "announce" });
  } else if (reply.current) {
    acknowledge(turn, typingId, own(reply.current.forms, trigger));
    adopt(turn, reply.current, "elsewhere");
  } else if (reply.code === "effect-in-progress") {
    turn.draft &&= { ...turn.draft, pending: true };
    turn.isStale = true;
  } else if (reply.code === "draft-committed" || reply.code === "no-transition") {
    // The server will never take this form: it was submitted, or a deploy has removed it.
    const lost = turn.typing.find(({ id }) => id === typingId);
    turn.typing = turn.typing.filter((typing) => typing !== lost);
    turn.isStale = true;
    if (lost?.form && reply.code === "no-transition") {
      reportUndone(turn, reply, [{ trigger, input: lost.form }]);
    }
  } else {
    // What was refused is not sent again in place of newer typing.
    const sent = turn.typing.find(({ id }) => id === typingId)?.sent ?? [];
    replace(turn, typingId, { refusal: reply, sent: sent.slice(0, -1) });
    turn.isStale ||= reply.code === "not-found";
  }
  if (turn.saving === "idle" && !reply.ok) turn.saving = "due";
}
