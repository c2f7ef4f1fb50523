/** Keeps the last refusal as the flow's problem, until the person has been able to read it. */

import type { Rejected } from "../../engine/results.js";
import type { Problem, Undone } from "../view.js";
import { startTimer, type Turn } from "./events.js";

const READING_MS = 2000;

/** Reports the refusal of a call. */
export function report(turn: Turn, refusal: Rejected, trigger: string | undefined): void {
  if (turn.problemAge === "outdated") {
    // The press was for a state that has just been undone, and the news of that explains more.
    if (refusal.code === "no-transition") return;
    clearProblem(turn);
  }
  turn.problem = problemOf(refusal, trigger, unreadNews(turn));
}

/** Reports that something which was shown as taken or typed has been withdrawn. */
export function reportUndone(turn: Turn, refusal: Rejected, undone: Undone[]): void {
  turn.problem = problemOf(refusal, undone[0]?.trigger, [...unreadNews(turn), ...undone]);
  turn.problemAge = "unread";
  startReading(turn);
}

function unreadNews({ problem, problemAge }: Turn): Undone[] {
  return problem && problemAge !== "read" ? problem.undone : [];
}

function problemOf(refusal: Rejected, trigger: string | undefined, undone: Undone[]): Problem {
  const { code, message, issues } = refusal;
  return { ok: false, code, message, issues, trigger, undone };
}

export function clearProblem(turn: Turn): void {
  turn.problem = undefined;
  turn.problemAge = "read";
}

/** A new call ends the last problem. But a press may have begun before that could be read. */
export function retireProblem(turn: Turn): void {
  if (turn.problemAge !== "read" && turn.press?.phase === "held") turn.problemAge = "outdated";
  else clearProblem(turn);
}

export function startReading(turn: Turn): void {
  if (turn.problemAge !== "read") startTimer(turn, "reading", READING_MS);
}

export function finishReading(turn: Turn): void {
  if (turn.isHidden) return; // The timer starts again when the page returns.
  if (turn.problemAge === "outdated") clearProblem(turn);
  turn.problemAge = "read";
}
