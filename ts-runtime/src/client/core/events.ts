/** What goes into the reducer, what comes out of it, and the working copy that it uses between. */

import type { Rejected, Transitioned } from "../../engine/results.js";
import type { Value } from "../../ir/values.js";
import type { Reply } from "../http.js";
import type { PageEvent } from "../page.js";
import type { Clash, Side } from "../view.js";
import type { Control, Request, State, Unsent } from "./state.js";

export type Event =
  // The app's calls.
  | ({ type: "send" } & SendCall)
  | ({ type: "discard" } & Call)
  | ({ type: "keep-form" } & KeepFormCall)
  | { type: "choose"; clash: Clash; side: Side }
  | { type: "save-now" }
  | { type: "subscribed" | "unsubscribed" }
  // The server, the clock and the browser.
  | { type: "reply"; reply: Reply }
  | { type: "timer"; timer: Timer }
  | { type: PageEvent }
  | PressEvent
  // The outbox, and the browser's other tabs.
  | { type: "work-found"; ownerTag: string; unsent: Unsent }
  /** This controller's unsent work was erased, or another controller has taken it over. */
  | { type: "work-removed" }
  | { type: "changed-elsewhere" };

export type PressEvent =
  | { type: "pressed"; control: Control }
  /** The press that has begun is the second click of a double click, or a key that repeats. */
  | { type: "repeated" }
  /** Its click is on another control than the last click, or on one with another label. */
  | { type: "retargeted" }
  | { type: "released" };

/** A call of `send` or `discard`. */
export interface Call {
  id: string;
  /** The server's time. */
  now: number;
  /** Whether the browser is running the handlers of a press. If not, any press may have caused it. */
  isInHandler: boolean;
  /** `State.replacements` for the flow that was called. A destructured method has no flow. */
  replacements: number | undefined;
}

export interface SendCall extends Call {
  trigger: string;
  input: unknown;
  autosave: boolean;
}

export interface KeepFormCall extends Pick<Call, "id" | "isInHandler"> {
  trigger: string;
  form: Value;
  before: Value;
}

export type Timer =
  | "typing-paused"
  | "save-overdue"
  | "retry"
  | "poll"
  | "decision-deadline"
  | "reaction"
  | "reading";

export type Command =
  | { type: "request"; request: Request }
  /** Sends a request out of turn, since the page may be closing. Its reply is ignored. */
  | { type: "flush"; request: Request }
  /** Resolves the promise that a call returned. */
  | { type: "settle"; id: string; verdict: Transitioned | Rejected }
  /** Starts the timer, or starts it again. */
  | { type: "timer"; timer: Timer; milliseconds: number }
  /** Tells the browser's other tabs that the draft has changed. */
  | { type: "announce" };

/**
 * A shallow copy of the state, which collects the commands while one event is handled. A handler
 * may replace the copy's fields, but never changes what is inside them.
 */
export interface Turn extends State {
  commands: Command[];
}

/** Asks for the draft, unless it has arrived or is on its way. */
export function needDraft(turn: Turn): void {
  if (!turn.draft && turn.sender.phase !== "in-flight") turn.isStale = true;
}

export function stopBackingOff(turn: Turn): void {
  if (turn.sender.phase === "backing-off") turn.sender = { phase: "idle" };
}

export function startTimer(turn: Turn, timer: Timer, milliseconds: number): void {
  turn.commands.push({ type: "timer", timer, milliseconds });
}

/** Gives these calls their verdict. A call that already has one keeps it. */
export function settle(turn: Turn, ids: string[], verdict: Transitioned | Rejected): void {
  for (const id of ids) turn.commands.push({ type: "settle", id, verdict });
}
