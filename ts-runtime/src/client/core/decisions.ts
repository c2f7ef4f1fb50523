/** Effects, commits and discards, each of which is sent now or not at all, and never again. */

import { equal } from "../../engine/operators.js";
import type { Rejected, Transitioned } from "../../engine/results.js";
import { own } from "../../ir/values.js";
import type { Draft, Reply } from "../http.js";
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
import { adopt, show } from "./showing.js";
import {
  type Decision,
  needDraft,
  type Request,
  type State,
  settle,
  startTimer,
  type Turn,
} from "./state.js";
import { boxesOf, restoreTyping } from "./typing.js";

const DEADLINE_MS = 10_000; // For the requests ahead of it. After that it is no longer "now".
const LOOKS = 15;

type Asked = Pick<Decision, "kind" | "trigger" | "input">;

/** Whether a decision is under way, so that no step can be built on what is shown. */
export function isDeciding({ decision }: State): boolean {
  return !!decision && decision.phase !== "watching";
}

export function decide(turn: Turn, id: string, asked: Asked): void {
  const { decision: watched, link, shown } = turn;
  if (link.phase !== "up") {
    refuse(turn, { ...asked, ids: [id] }, link.phase === "offline" ? UNREACHABLE : link.cause);
    // The server may be back, and the next press should find that out.
    if (turn.line.phase === "resting") turn.line = { phase: "free" };
  } else if (turn.audience === "gone" && asked.kind === "effect") {
    refuse(turn, { ...asked, ids: [id] }, UNMOUNTED);
  } else {
    const ids: Decision["ids"] = [id, ...(watched?.ids ?? [])];
    turn.decision = { ...asked, phase: "queued", ids, seen: shown.snapshot, looksLeft: LOOKS };
    needDraft(turn);
    startTimer(turn, "deadline", DEADLINE_MS);
  }
}

function refuse(turn: Turn, refused: Asked & Pick<Decision, "ids">, refusal: Rejected): void {
  const { ids, kind, trigger, input } = refused;
  report(turn, refusal, trigger);
  settle(turn, ids, refusal);
  // An effect's request may be a card's number, so it never becomes a form.
  if (kind === "step" && trigger) {
    const form = boxesOf(turn, trigger);
    restoreTyping(turn, { id: ids[0], trigger, input, cleared: [], form });
  }
}

export function refuseQueued(turn: Turn, refusal: Rejected): void {
  if (turn.decision?.phase === "queued") end(turn, turn.decision, refusal);
}

function end(turn: Turn, decision: Decision, verdict: Transitioned | Rejected): void {
  turn.decision = undefined;
  if (verdict.ok) settle(turn, decision.ids, verdict);
  else refuse(turn, decision, verdict);
}

/** The request of the queued decision, unless the draft is not what the person decided on. */
export function sendDecision(turn: Turn, queued: Decision, draft: Draft): Request | undefined {
  if (!equal(queued.seen, draft.snapshot)) {
    end(turn, queued, CHANGED);
    return undefined;
  }
  const { token } = draft;
  turn.decision = { ...queued, phase: "sent", token };
  return { type: "decision", decision: queued, token };
}

/** A step's verdict, with the answers that it set aside. */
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
    startAfresh(turn, decision);
  } else if (reply.ok) {
    adopt(turn, reply, reply.pending || hasLanded(decision, reply) ? "own" : "elsewhere");
    end(turn, decision, verdictOn(reply, before));
    if (reply.pending) watch(turn, decision);
  } else if (decision.kind === "effect" && reply.code === "effect-in-progress") {
    watch(turn, decision); // It is running already, and its outcome is this call's too.
  } else if (reply.code === "delivery-failed") {
    refuse(turn, decision, reply);
    watch(turn, decision);
  } else {
    if (reply.current) adopt(turn, reply.current, "elsewhere");
    else turn.isStale = true;
    end(turn, decision, reply.code === BUSY.code ? BUSY : reply);
  }
}

function watch(turn: Turn, decision: Decision): void {
  turn.decision = { ...decision, phase: "watching" };
  turn.draft &&= { ...turn.draft, pending: true };
  turn.isStale = true;
}

/** A request went unanswered, or was refused for who had sent it. */
export function onLinkDown(turn: Turn, refusal: Rejected | undefined): void {
  const { decision } = turn;
  if (decision?.phase === "checking") {
    refuse(turn, decision, UNCONFIRMED);
    turn.decision = { ...decision, phase: "watching" };
  } else if (decision?.phase === "sent" && refusal) {
    end(turn, decision, refusal);
  } else {
    refuseQueued(turn, refusal ?? UNREACHABLE);
  }
}

export function hasLanded(decision: Decision | undefined, { lastStep }: Draft): boolean {
  return !!lastStep && lastStep.token === decision?.token && lastStep.trigger === decision.trigger;
}

/** Reads, from a draft that has just arrived, the outcome of a decision that got none. */
export function review(turn: Turn, before: Draft | undefined): void {
  const { decision, draft } = turn;
  if (!draft || (decision?.phase !== "checking" && decision?.phase !== "watching")) return;
  if (draft.token === decision.token) {
    if (decision.phase === "checking") {
      refuse(turn, decision, draft.pending ? UNFINISHED : UNCONFIRMED);
    }
    const looksLeft = draft.pending ? LOOKS : decision.looksLeft - 1;
    turn.decision = { ...decision, phase: "watching", looksLeft };
  } else if (hasLanded(decision, draft)) {
    if (!turn.problem?.undone.length && turn.problem?.trigger === decision.trigger) {
      clearProblem(turn);
    }
    end(turn, decision, verdictOn(draft, before));
  } else {
    // A decline changes the token and nothing else.
    const wasDeclined = decision.kind === "effect" && equal(decision.seen, draft.snapshot);
    end(turn, decision, wasDeclined ? FELL_THROUGH : CHANGED);
  }
}

/** The draft is gone, with all that was typed for it, and a new one is to be started. */
export function startAfresh(turn: Turn, { ids }: Pick<Decision, "ids">): void {
  turn.decision = undefined;
  turn.draft = undefined;
  turn.preview = undefined;
  turn.loadRefusal = undefined;
  turn.isStale = !turn.isLocal;
  turn.typing = [];
  turn.boxes = new Map();
  clearProblem(turn);
  show(turn, "own");
  settle(turn, ids, { ok: true, ...turn.shown });
}
