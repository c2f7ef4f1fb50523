/** A press acts on what was on screen when it began. A call that no press caused always counts. */

import type { Draft } from "../http.js";
import { type Call, type State, startTimer, type Turn } from "./state.js";

const GLANCE_MS = 500; // About what it takes to notice a change and hold back a click.

export function press(turn: Turn): void {
  const { isBlind = false, isWarned = false, silentClicks = 0 } = turn.press ?? {};
  turn.press = {
    phase: "held",
    isRepeat: false,
    isBlind: turn.isJustReplaced,
    hasCalled: false,
    replacements: turn.replacements,
    draft: turn.draft,
    taken: undefined,
    takenBefore: turn.press?.taken,
    isWarned: turn.warnedAt === turn.replacements,
    silentClicks: 1,
    before: { isBlind, isWarned, silentClicks },
  };
}

/** A browser says that a press is a double click's second only after that press has begun. */
export function repeat(turn: Turn): void {
  const { press } = turn;
  if (!press || press.isRepeat) return;
  const { isBlind, isWarned, silentClicks } = press.before;
  turn.press = {
    ...press,
    isRepeat: true,
    isBlind: isBlind || press.isBlind,
    isWarned: isWarned && press.isWarned,
    silentClicks: silentClicks + 1,
    taken: press.takenBefore,
  };
}

/** The click is on another control than the last. If it is a repeat, nobody has read that one. */
export function retarget(turn: Turn): void {
  if (turn.press?.isRepeat) turn.press = { ...turn.press, isBlind: true };
}

export function release(turn: Turn): void {
  turn.press &&= { ...turn.press, phase: "over" };
}

export function noteReplacement(turn: Turn, isSudden: boolean): void {
  turn.replacements++;
  if (turn.press?.phase === "held") turn.press = { ...turn.press, isBlind: true };
  if (isSudden) {
    turn.isJustReplaced = true;
    startTimer(turn, "glance", GLANCE_MS);
  }
}

export function endGlance(turn: Turn): void {
  turn.isJustReplaced = false;
}

/** Whether a call comes from a second click, which may only do again what the first one did. */
export function isStrayClick(state: State, trigger: string | undefined, isDecision: boolean) {
  const { press } = state;
  if (!press?.isRepeat) return false;
  const { phase, taken, silentClicks } = press;
  if (phase === "over") {
    // A handler may wait before it calls, as for a card's token. Any other call is a script's.
    if (!taken || !silentClicks) return false;
    if (!isDecision && !taken.triggers.includes(trigger as string)) return false;
  }
  if (isDecision) return true;
  if (!taken) return false;
  return taken.from !== state.shown.snapshot.state || !taken.triggers.includes(trigger as string);
}

/** Whether a call comes from a press whose maker may not have seen what is now shown. */
export function isBlind({ press, replacements }: State, call: Call): boolean {
  if (!press) return false;
  if (call.replacements === undefined) return press.isBlind || press.replacements < replacements;
  // A handler that has waited still holds the flow from the time of its press, which may not be
  // the latest. An old flow is trusted only in a press that was made after a warning.
  const isTrusted = press.isWarned && press.replacements === replacements;
  return press.isBlind || (call.replacements < replacements && !isTrusted);
}

export function wasReplacedMidPress({ press, replacements }: State): boolean {
  return press?.phase === "held" && press.replacements < replacements;
}

/** The draft that the maker of a call had in view. */
export function draftInView(state: State): Draft | undefined {
  return (wasReplacedMidPress(state) ? state.press?.draft : undefined) ?? state.draft;
}

export function noteCall(turn: Turn): void {
  const silentClicks = Math.max(0, (turn.press?.silentClicks ?? 0) - 1);
  turn.press &&= { ...turn.press, hasCalled: true, silentClicks };
}

/** The person has been told of the change. The other clicks of this series may now do nothing. */
export function noteWarning(turn: Turn): void {
  const { press, replacements, shown } = turn;
  const taken = press?.taken ?? { from: shown.snapshot.state, triggers: [] };
  turn.warnedAt = replacements;
  turn.press &&= { ...turn.press, isBlind: false, replacements, taken };
}

export function noteStep(turn: Turn, trigger: string): void {
  const { press } = turn;
  if (!press || (press.isRepeat && press.taken)) return;
  const { from, triggers } = press.taken ?? { from: turn.shown.snapshot.state, triggers: [] };
  turn.press = { ...press, taken: { from, triggers: [...new Set(triggers).add(trigger)] } };
}
