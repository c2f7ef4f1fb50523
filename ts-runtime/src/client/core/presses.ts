/**
 * Works out whether a call does what the person who pressed something meant it to do.
 *
 * A press acts on what was on screen when it began. That is easy to check for a call that its
 * handler makes at once. But a handler may first wait, as for a card's token, and its call then
 * looks just like a script's. Such a late call is judged by every press that could have caused it.
 */

import type { Snapshot } from "../../engine/results.js";
import type { Draft } from "../http.js";
import { type Call, type SendCall, startTimer, type Turn } from "./events.js";
import { predict } from "./prediction.js";
import type { Control, Series, State } from "./state.js";

/** About how long a person takes to notice a change and hold back a click. */
const REACTION_MS = 500;

export function onPress(turn: Turn, control: Control): void {
  const isSecondTry = control.isButton && wasRefused(turn, control);
  turn.press = {
    phase: "held",
    control,
    isRepeat: false,
    hasCalled: false,
    replacements: turn.replacements,
    draft: turn.draft,
    series: { hasMissedChange: false, isSecondTry, silentClicks: 1, taken: undefined },
    previousSeries: turn.press?.series,
  };
  turn.silentPresses = [...turn.silentPresses, { control, isOutdated: false }];
  turn.hasPressed ||= !control.isBackground;
  if (turn.isJustReplaced) noteMissedChange(turn);
}

/** A browser says that a press is a double click's second only after that press has begun. */
export function onRepeat(turn: Turn): void {
  const { press } = turn;
  if (!press || press.isRepeat) return;
  turn.press = { ...press, isRepeat: true };
  const previous = press.previousSeries;
  if (!previous) return;
  updateSeries(turn, {
    isSecondTry: previous.isSecondTry && press.series.isSecondTry,
    silentClicks: previous.silentClicks + press.series.silentClicks,
    taken: previous.taken,
  });
  if (previous.hasMissedChange) noteMissedChange(turn);
}

/** If the second click of a double click finds a new control, nobody has had time to read it. */
export function onRetarget(turn: Turn): void {
  if (turn.press?.isRepeat) noteMissedChange(turn);
}

export function onRelease(turn: Turn): void {
  turn.press &&= { ...turn.press, phase: "over" };
}

/** The snapshot on screen has been replaced. It `isSudden` unless the `old` one was a placeholder. */
export function noteReplacement(turn: Turn, old: Snapshot, isSudden: boolean): void {
  turn.replacements++;
  if (turn.hasPressed) addMissed(turn, old);
  turn.hasPressed = false;
  turn.silentPresses = turn.silentPresses.map(({ control }) => ({ control, isOutdated: true }));
  turn.missedChange = { phase: turn.press ? "unreported" : "none" };
  updateSeries(turn, { isSecondTry: false });
  if (turn.press?.phase === "held") noteMissedChange(turn);
  if (isSudden) {
    turn.isJustReplaced = true;
    startTimer(turn, "reaction", REACTION_MS);
  }
}

export function onReactionTimeOver(turn: Turn): void {
  turn.isJustReplaced = false;
}

/** The latest press was made without the person having seen what is now on screen. */
function noteMissedChange(turn: Turn): void {
  const latest = latestSilentPress(turn);
  turn.silentPresses = turn.silentPresses.map((each) =>
    each === latest ? { ...each, isOutdated: true } : each,
  );
  turn.missedChange = { phase: "unreported" };
  addMissed(turn, turn.shown.snapshot);
  updateSeries(turn, { hasMissedChange: true, isSecondTry: false });
}

function addMissed(turn: Turn, snapshot: Snapshot): void {
  turn.missedSnapshots = [...turn.missedSnapshots, snapshot];
}

/** A handler that missed a change may take a step after its wait, and decide where that leads. */
export function carryMissedChange(turn: Turn, call: Call): void {
  if (turn.missedSnapshots.length && !isFromPress(turn, call)) addMissed(turn, turn.shown.snapshot);
}

/** Whether the call certainly comes from the latest press. */
export function isFromPress({ press }: State, call: Pick<Call, "isInHandler">): boolean {
  return call.isInHandler && press?.phase === "held";
}

/** Whether a call may come from a second click, which may only repeat what the first one did. */
export function isStrayClick(
  state: State,
  call: Call,
  trigger: string | undefined,
  isDecision: boolean,
): boolean {
  const { press, shown } = state;
  if (!press?.isRepeat) return false;
  const { taken, silentClicks } = press.series;
  if (!taken) return isDecision && isFromPress(state, call);
  const isSameTrigger = taken.triggers.some((each) => each === trigger);
  const isAllowed = !isDecision && isSameTrigger && taken.from === shown.snapshot.state;
  if (isFromPress(state, call)) return !isAllowed;

  // A late call can come from the second click only if that click has made none so far.
  if (silentClicks === 0) return false;
  if (isSameTrigger) return !isAllowed;
  // A double click on plain text, as to select a word, says nothing about a script's calls.
  return isDecision && (press.control.isButton || taken.wasInHandler);
}

/** Whether a decision may come from a press that was made for another snapshot than is shown. */
export function mayHaveMissedChange(state: State, call: Call & Partial<SendCall>): boolean {
  const { press, replacements, missedChange, silentPresses } = state;
  if (!press) return false;
  if (press.series.hasMissedChange) return true;

  // A handler holds the flow from the time of its press, so an old flow points to an old press.
  const isOnOldFlow = call.replacements !== undefined && call.replacements < replacements;
  if (isOnOldFlow && missedChange.phase !== "reported") return true;
  if (isFromPress(state, call)) return false;

  // A handler can read the latest flow too, as through a ref. But it cannot have meant a decision
  // that only the change has made possible, so a script that reacts to the change is not held up.
  const { trigger, input, now } = call;
  const couldDecideIn = (snapshot: Snapshot) =>
    !trigger || predict(state.program, snapshot, trigger, input, now).ok;
  if (state.missedSnapshots.some(couldDecideIn)) return true;

  // A destructured `send` could have been taken from any flow.
  const isOnLatestFlow = call.replacements === replacements;
  if (!isOnLatestFlow && missedChange.phase === "unreported") return true;
  if (!isOnOldFlow && press.series.isSecondTry) return false;
  // A button that has been pressed to no effect is likely to have a handler that is still waiting.
  // So is any other control, if a decision was refused after a press on it.
  return silentPresses.some(
    ({ control, isOutdated }) =>
      isOutdated && (control.isButton || !isOnLatestFlow || wasRefused(state, control)),
  );
}

function wasRefused({ missedChange }: State, control: Control): boolean {
  return missedChange.control?.id === control.id;
}

/** Whether a press has begun whose handler has yet to call. */
export function isFingerDown({ press }: State): boolean {
  return press?.phase === "held" && !press.hasCalled;
}

export function wasReplacedMidPress({ press, replacements }: State): boolean {
  return press?.phase === "held" && press.replacements < replacements;
}

/** Whether waiting steps came or went during the press. No token would tell the server of that. */
export function haveStepsChangedMidPress(state: State): boolean {
  return wasReplacedMidPress(state) && state.press?.draft?.token === state.draft?.token;
}

/** The draft that was on screen for the person who is making a call. */
export function draftInView(state: State): Draft | undefined {
  const atStartOfPress = wasReplacedMidPress(state) ? state.press?.draft : undefined;
  return atStartOfPress ?? state.draft;
}

/** Notes that the press which caused this call is no longer silent. */
export function noteCall(turn: Turn, call: Call, isDecision: boolean): void {
  const { press, silentPresses } = turn;
  if (!press) return;
  updateSeries(turn, { silentClicks: Math.max(0, press.series.silentClicks - 1) });
  if (isFromPress(turn, call)) {
    noteHandled(turn);
  } else if (isDecision) {
    // Nothing says which control's handler this was, so each control loses its oldest press.
    turn.silentPresses = silentPresses.filter(({ control }, position) =>
      silentPresses.slice(0, position).some((earlier) => earlier.control.id === control.id),
    );
  }
}

/** The handler of the latest press has called the flow. */
export function noteHandled(turn: Turn): void {
  const latest = latestSilentPress(turn);
  turn.silentPresses = turn.silentPresses.filter((each) => each !== latest);
  turn.press &&= { ...turn.press, hasCalled: true };
}

/** The person has been told of the change. The remaining clicks of this series may do nothing. */
export function noteChangeReported(turn: Turn): void {
  const { press, replacements, shown } = turn;
  if (!press) return;
  if (isFingerDown(turn) && press.series.hasMissedChange) {
    // The warning was for another call. This press began before it, and must get its own.
    noteMissedChange(turn);
    return;
  }
  const nothing = { from: shown.snapshot.state, triggers: [], wasInHandler: true };
  turn.missedChange = { phase: "reported", control: press.control };
  turn.press = { ...press, replacements };
  updateSeries(turn, { hasMissedChange: false, taken: press.series.taken ?? nothing });
}

/** Remembers what the first click of a series does, since its repeats may do nothing else. */
export function noteStep(turn: Turn, call: Call, trigger: string): void {
  const { press, shown } = turn;
  if (!press || (press.isRepeat && press.series.taken)) return;
  const taken = press.series.taken ?? {
    from: shown.snapshot.state,
    triggers: [],
    wasInHandler: isFromPress(turn, call),
  };
  const triggers = [...new Set([...taken.triggers, trigger])];
  updateSeries(turn, { taken: { ...taken, triggers } });
}

/** The entry for the latest press, unless that press has led to a call. */
function latestSilentPress({ press, silentPresses }: State) {
  const last = silentPresses.at(-1);
  return press && !press.hasCalled && last?.control.id === press.control.id ? last : undefined;
}

function updateSeries(turn: Turn, changes: Partial<Series>): void {
  turn.press &&= { ...turn.press, series: { ...turn.press.series, ...changes } };
}
