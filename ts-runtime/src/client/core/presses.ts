/** A press acts on what was on screen when it began. A call that no press caused always counts. */

import { type Call, type State, startTimer, type Turn } from "./state.js";

const GLANCE_MS = 500; // About what it takes to notice a change and hold back a click.

export function press(turn: Turn): void {
  turn.press = {
    phase: "held",
    isRepeat: false,
    isBlind: turn.isJustReplaced,
    hasCalled: false,
    replacements: turn.replacements,
    token: turn.draft?.token,
    taken: undefined,
    takenBefore: turn.press?.taken,
  };
}

/** A browser says that a press is a double click's second only after that press has begun. */
export function repeat(turn: Turn): void {
  const { press } = turn;
  if (press && !press.isRepeat) turn.press = { ...press, isRepeat: true, taken: press.takenBefore };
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
  const { phase, taken, hasCalled } = press;
  // A handler may wait before it calls, as for a card's token.
  if (phase === "over") return isDecision && !!taken && !hasCalled;
  if (isDecision) return true;
  if (!taken) return false;
  return taken.from !== state.shown.snapshot.state || !taken.triggers.includes(trigger as string);
}

/** Whether a call comes from a press whose maker may not have seen what is now shown. */
export function isBlind({ press, replacements }: State, call: Call): boolean {
  if (!press) return false;
  // A handler that has waited still holds the flow from the time of its press.
  return press.isBlind || (press.replacements < replacements && call.replacements < replacements);
}

/** The token of the draft that the maker of a call had in view. */
export function tokenInView({ press, replacements, draft }: State): string | undefined {
  const wasReplaced = press?.phase === "held" && press.replacements < replacements;
  return (wasReplaced ? press.token : undefined) ?? draft?.token;
}

export function noteCall(turn: Turn): void {
  turn.press &&= { ...turn.press, hasCalled: true };
}

/** The person has been told of the change, so later calls are judged afresh. */
export function noteWarning(turn: Turn): void {
  if (turn.press?.phase === "over") turn.press = undefined;
  else turn.press &&= { ...turn.press, isBlind: false, replacements: turn.replacements };
}

export function noteStep(turn: Turn, trigger: string): void {
  const { press } = turn;
  if (!press || (press.isRepeat && press.taken)) return;
  const { from, triggers } = press.taken ?? { from: turn.shown.snapshot.state, triggers: [] };
  turn.press = { ...press, taken: { from, triggers: [...new Set(triggers).add(trigger)] } };
}
