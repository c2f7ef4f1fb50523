/**
 * Keeps one tab in step with one draft: `(state, event) → (state, commands)`, with no I/O.
 *
 * What the tab shows is the server's last draft, with the waiting steps applied and the unsent
 * typing merged in. No request carries a token or a revision for a change that the person who made
 * the request had not seen.
 */

import { discard, keepForm, send } from "./calls.js";
import { refuseQueued } from "./decisions.js";
import {
  type Command,
  type Event,
  settle,
  stopBackingOff,
  type Timer,
  type Turn,
} from "./events.js";
import { forgetWork, takeOver } from "./handover.js";
import { onPress, onReactionTimeOver, onRelease, onRepeat, onRetarget } from "./presses.js";
import { finishReading, startReading } from "./problems.js";
import { BUSY, OFFLINE, UNMOUNTED, UNREACHABLE } from "./refusals.js";
import { onReply, sendNextRequest } from "./requests.js";
import { offerQueuedForms } from "./restoring.js";
import { dropStoredTyping, flushTyping } from "./saving.js";
import type { State } from "./state.js";
import { choose } from "./typing.js";

type Handler<Type> = (turn: Turn, event: Event & { type: Type }) => void;

const ON_EVENT: { [Type in Event["type"]]: Handler<Type> } = {
  send,
  discard,
  "keep-form": keepForm,
  choose: (turn, { clash, side }) => choose(turn, clash, side),
  "save-now": saveNow,
  subscribed: onSubscribed,
  unsubscribed: onUnsubscribed,
  reply: (turn, { reply }) => onReply(turn, reply),
  timer: (turn, { timer }) => ON_TIMER[timer](turn),
  hidden: onHidden,
  // The browser may restore this page much later, and a decision must not be sent then.
  closing: (turn) => refuseQueued(turn, UNMOUNTED),
  returned: onReturned,
  disconnected: onDisconnected,
  pressed: (turn, { control }) => onPress(turn, control),
  repeated: onRepeat,
  retargeted: onRetarget,
  released: onRelease,
  "work-found": (turn, { ownerTag, unsent }) => takeOver(turn, ownerTag, unsent),
  "work-removed": forgetWork,
  "changed-elsewhere": markStale,
};

const ON_TIMER: Record<Timer, (turn: Turn) => void> = {
  "typing-paused": stopDebouncing,
  "save-overdue": stopDebouncing,
  retry: stopBackingOff,
  poll: markStale,
  "decision-deadline": (turn) => refuseQueued(turn, UNREACHABLE),
  reaction: onReactionTimeOver,
  reading: finishReading,
};

export function reduce(state: State, event: Event): [State, Command[]] {
  const turn: Turn = { ...state, commands: [] };
  (ON_EVENT[event.type] as Handler<Event["type"]>)(turn, event);
  offerQueuedForms(turn);
  dropStoredTyping(turn);
  sendNextRequest(turn);
  if (event.type === "hidden") flushTyping(turn);
  const { commands, ...next } = turn;
  return [next, commands];
}

function onSubscribed(turn: Turn): void {
  turn.subscription = "active";
  // React's StrictMode subscribes twice, and the first request serves both times.
  if (turn.draft || turn.sender.phase !== "in-flight") onReturned(turn);
}

function onUnsubscribed(turn: Turn): void {
  const { decision } = turn;
  turn.subscription = "ended";
  onRelease(turn);
  stopDebouncing(turn);
  if (decision?.kind === "effect") refuseQueued(turn, UNMOUNTED);
  // Polling stops with the last listener, so this outcome would never arrive.
  if (decision?.phase === "watching") settle(turn, decision.ids, BUSY);
}

function onHidden(turn: Turn): void {
  turn.isHidden = true;
  saveNow(turn);
}

function saveNow(turn: Turn): void {
  stopDebouncing(turn);
  stopBackingOff(turn);
}

/** The page or the network is back, so anything may have changed, and anything may now succeed. */
function onReturned(turn: Turn): void {
  turn.isHidden = false;
  if (turn.typing.some((typing) => typing.refusal)) {
    turn.typing = turn.typing.map((typing) => ({ ...typing, refusal: undefined }));
  }
  markStale(turn);
  stopBackingOff(turn);
  startReading(turn);
}

/** An offline browser can still reach a server on its own machine, so a load checks the claim. */
function onDisconnected(turn: Turn): void {
  if (turn.connection.phase === "up") {
    turn.connection = { phase: "offline", cause: OFFLINE, failures: 0 };
  }
  markStale(turn);
  refuseQueued(turn, UNREACHABLE);
}

function markStale(turn: Turn): void {
  turn.isStale = true;
}

function stopDebouncing(turn: Turn): void {
  if (turn.saving === "debouncing") turn.saving = "due";
}
