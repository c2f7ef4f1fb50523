/**
 * Keeps one tab in step with one draft: `(state, event) → (state, commands)`, with no I/O.
 *
 * What is shown is the server's last draft, then the waiting steps, then the typing. Nothing is sent
 * with a token or a revision that stands for a change which its maker had not seen.
 */

import { discard, send } from "./calls.js";
import { refuseQueued } from "./decisions.js";
import { endGlance, press, release, repeat, retarget } from "./presses.js";
import { finishReading, startReading } from "./problems.js";
import { BUSY, DISOWNED, OFFLINE, UNMOUNTED, UNREACHABLE } from "./refusals.js";
import { onReply, proceed } from "./requests.js";
import { show } from "./showing.js";
import { type Command, type Event, type State, settle, type Timer, type Turn } from "./state.js";
import { takeOver } from "./steps.js";
import { choose, dropStored, flush, type } from "./typing.js";

type Handler<Type> = (turn: Turn, event: Event & { type: Type }) => void;

const ON_EVENT: { [Type in Event["type"]]: Handler<Type> } = {
  send,
  discard,
  type,
  choose: (turn, { clash, side }) => choose(turn, clash, side),
  reply: (turn, { reply }) => onReply(turn, reply),
  found: (turn, { ownerTag, unsent }) => takeOver(turn, ownerTag, unsent),
  disowned: disown,
  hurry,
  timer: (turn, { timer }) => ON_TIMER[timer](turn),
  pressed: press,
  repeated: repeat,
  retargeted: retarget,
  released: release,
  watched: onWatched,
  unwatched: onUnwatched,
  hidden: onHidden,
  // The browser may bring this page back, as it was, long after the press.
  closing: (turn) => refuseQueued(turn, UNMOUNTED),
  returned: onReturned,
  disconnected: onDisconnected,
  "changed-elsewhere": markStale,
};

const ON_TIMER: Record<Timer, (turn: Turn) => void> = {
  pause: stopGathering,
  overdue: stopGathering,
  retry: stopResting,
  poll: markStale,
  deadline: (turn) => refuseQueued(turn, UNREACHABLE),
  glance: endGlance,
  reading: finishReading,
};

export function reduce(state: State, event: Event): [State, Command[]] {
  const turn: Turn = { ...state, commands: [] };
  (ON_EVENT[event.type] as Handler<Event["type"]>)(turn, event);
  dropStored(turn);
  proceed(turn);
  if (event.type === "hidden") flush(turn);
  const { commands, ...next } = turn;
  return [next, commands];
}

function onWatched(turn: Turn): void {
  turn.audience = "watching";
  // React's StrictMode subscribes twice, and one request serves both.
  if (turn.draft || turn.line.phase !== "busy") onReturned(turn);
}

function onUnwatched(turn: Turn): void {
  const { decision } = turn;
  turn.audience = "gone";
  turn.press = undefined;
  stopGathering(turn);
  if (decision?.kind === "effect") refuseQueued(turn, UNMOUNTED);
  if (decision?.phase === "watching") settle(turn, decision.ids, BUSY); // Nothing polls any more.
}

function onHidden(turn: Turn): void {
  turn.isHidden = true;
  hurry(turn);
}

function hurry(turn: Turn): void {
  stopGathering(turn);
  stopResting(turn);
}

/** The page or the network is back, so anything may have changed, and anything may now succeed. */
function onReturned(turn: Turn): void {
  turn.isHidden = false;
  if (turn.typing.some((typing) => typing.refusal)) {
    turn.typing = turn.typing.map((typing) => ({ ...typing, refusal: undefined }));
  }
  markStale(turn);
  stopResting(turn);
  startReading(turn);
}

/** The browser's word is only a hint, as a server on this machine is still there. A load tells. */
function onDisconnected(turn: Turn): void {
  if (turn.link.phase === "up") turn.link = { phase: "offline", cause: OFFLINE, failures: 0 };
  markStale(turn);
  refuseQueued(turn, UNREACHABLE);
}

function disown(turn: Turn): void {
  const ids = turn.steps.map(({ id }) => id);
  settle(turn, ids, DISOWNED);
  refuseQueued(turn, DISOWNED);
  turn.steps = [];
  turn.typing = [];
  markStale(turn);
  show(turn, "elsewhere");
}

function markStale(turn: Turn): void {
  turn.isStale = true;
}

function stopGathering(turn: Turn): void {
  if (turn.saving === "gathering") turn.saving = "due";
}

function stopResting(turn: Turn): void {
  if (turn.line.phase === "resting") turn.line = { phase: "free" };
}
