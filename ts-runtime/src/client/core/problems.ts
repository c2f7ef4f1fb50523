/** The last refusal, which stays until the person has been able to see it. */

import type { Rejected } from "../../engine/results.js";
import type { Problem, Undone } from "../view.js";
import { startTimer, type Turn } from "./state.js";

const READING_MS = 2000;

/** Reports the refusal of a call. A press that unread news has made pointless does not hide it. */
export function report(turn: Turn, refusal: Rejected, trigger: string | undefined): void {
  if (turn.problemAge === "passed" && refusal.code === "no-transition") return;
  if (turn.problemAge === "passed") clearProblem(turn);
  const unread = turn.problemAge === "unread" ? (turn.problem?.undone ?? []) : [];
  turn.problem = problemOf(refusal, trigger, unread);
}

/** Reports that something which was shown as taken or typed has been withdrawn. */
export function reportUndone(turn: Turn, refusal: Rejected, undone: Undone[]): void {
  const unread = turn.problemAge === "read" ? [] : (turn.problem?.undone ?? []);
  turn.problem = problemOf(refusal, undone[0]?.trigger, [...unread, ...undone]);
  turn.problemAge = "unread";
  startReading(turn);
}

function problemOf(refusal: Rejected, trigger: string | undefined, undone: Undone[]): Problem {
  const { code, message, issues } = refusal;
  return { ok: false, code, message, issues, trigger, undone };
}

export function clearProblem(turn: Turn): void {
  turn.problem = undefined;
  turn.problemAge = "read";
}

/** A call ends the last problem. But a press may be on its way before its maker has seen that. */
export function moveOn(turn: Turn): void {
  if (turn.problemAge !== "read" && turn.press?.phase === "held") turn.problemAge = "passed";
  else clearProblem(turn);
}

export function startReading(turn: Turn): void {
  if (turn.problemAge !== "read") startTimer(turn, "reading", READING_MS);
}

export function finishReading(turn: Turn): void {
  if (turn.isHidden) return; // It starts again when the page returns.
  if (turn.problemAge === "passed") clearProblem(turn);
  turn.problemAge = "read";
}
