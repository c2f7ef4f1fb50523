/** All that one tab knows of one draft, what can happen to it, and what it can ask for. */

import type { Program } from "../../engine/program.js";
import { rehydrate } from "../../engine/rehydration.js";
import type { Rejected, SetAside, Snapshot, Transitioned } from "../../engine/results.js";
import type { Value } from "../../ir/values.js";
import type { Draft, Reply } from "../http.js";
import type { Clash, Problem } from "../view.js";

export interface State {
  readonly program: Program;
  /** A local flow has no server, so every step is a fact at once. */
  readonly isLocal: boolean;
  /** What the app gave to show until the draft arrives. */
  preview: Snapshot | undefined;
  /** Whose work this is. Once it is known it never changes, and every request names it. */
  ownerTag: string | undefined;

  /** The server's last word. */
  draft: Draft | undefined;
  /** Whether the server may hold a newer draft. */
  isStale: boolean;
  /** Why the last load was refused. */
  loadRefusal: Rejected | undefined;
  link: Link;
  line: Line;

  /** The steps that wait for the server, oldest first. */
  steps: Step[];
  decision: Decision | undefined;
  /** The typing that the server does not hold. Later entries lie over earlier ones. */
  typing: Typing[];
  /** While it is `gathering` keystrokes, no form is sent. */
  saving: "idle" | "gathering" | "due";
  /** What each form's boxes hold, as far as is known: what the app last gave, or first got. */
  boxes: ReadonlyMap<string, Value>;

  /** The draft with the waiting steps taken. */
  shown: { snapshot: Snapshot; setAside: SetAside };
  problem: Problem | undefined;
  /** An `unread` problem is too new to have been read. A `passed` one goes once it has been. */
  problemAge: "unread" | "passed" | "read";

  audience: "expected" | "watching" | "gone";
  isHidden: boolean;
  /** How often what is shown has been replaced by anything but this tab's own steps. */
  replacements: number;
  isJustReplaced: boolean;
  /** That count when a decision was last refused because of a replacement. */
  warnedAt: number | undefined;
  press: Press | undefined;
}

/**
 * How the last request fared. It is `barred` if the person was refused, and not what they asked.
 * It is `displaced` while someone else is signed in.
 */
export type Link =
  | { phase: "up" }
  | { phase: "offline" | "barred" | "displaced"; cause: Rejected; failures: number };

/** Requests go one at a time, so no reply is older than the one before it. */
export type Line = { phase: "free" } | { phase: "resting" } | { phase: "busy"; request: Request };

export type Request =
  | { type: "start" | "load" }
  | { type: "step"; step: Step; token: string }
  | { type: "decision"; decision: Decision; token: string }
  | { type: "form"; trigger: string; form: Value; revision: number; typingId: string };

/** A step that is shown at once, and is sent until it is answered. It is JSON, to be stored. */
export interface Step {
  /** Also its request id. */
  id: string;
  /** Shared by steps that one tab took one upon another. Each saw those before it in its run. */
  run: string;
  trigger: string;
  input: Value;
  takenAt: number;
  /** Those of the draft that it was taken on. It has no token until a draft has arrived. */
  token?: string | undefined;
  revision: number;
  /** A page needs only its own answer to be unchanged. A reset clears every form. */
  kind: "page" | "reset" | "plain";
  /** With autosave, the whole snapshot that is sent in place of the trigger. */
  saves?: Snapshot | undefined;
  /** If it is refused, the typing that it cleared comes back, and its input replaces this form. */
  cleared: Typing[];
  form: Value;
}

/**
 * An effect, a commit, a discard, or a step whose end only the server can tell. It is not shown
 * before it is a fact, it is never stored, and it is sent once at most.
 */
export interface Decision {
  /**
   * `queued` behind other requests; `sent`; `checking` the draft, as the reply told nothing; or
   * `watching` for an outcome that is still to come. Only the last leaves room for other steps.
   */
  phase: "queued" | "sent" | "checking" | "watching";
  /** The calls that wait for its verdict. The first is also its request id. */
  ids: [string, ...string[]];
  kind: "effect" | "step" | "discard";
  trigger?: string;
  input?: Value;
  /** What was on screen. It is sent only if the server's draft is just that. */
  seen: Snapshot;
  /** The token that it was sent with. */
  token?: string;
  /** How many more times to look for a request that may still be on its way. */
  looksLeft: number;
}

/** One tab's changes to one form. It is JSON, to be stored. */
export interface Typing {
  id: string;
  trigger: string;
  /** What the boxes hold, or null to drop the form. */
  form: Value;
  /** What they held before these changes. */
  base: Value;
  /** Earlier values of `form` that were sent with no reply, so that the server may hold one. */
  sent: Value[];
  /** The draft's revision at the last keystroke, once a draft has arrived. */
  revision?: number | undefined;
  /** Whether it was left by a tab that has gone. */
  isLeftOver?: boolean | undefined;
  /** Why the server would not take it. It is tried again when it changes, or the page returns. */
  refusal?: Rejected | undefined;
}

/** The latest click, tap or key that could take a step. */
export interface Press {
  /** It is `held` until the handlers of its click have run. */
  phase: "held" | "over";
  /** Whether it is the second click of a double click, or a key that repeats. */
  isRepeat: boolean;
  /** Whether what is shown was replaced during it or just before. */
  isBlind: boolean;
  /** Whether it has led to a call of `send`. */
  hasCalled: boolean;
  /** The count of replacements, and the draft, when it began. */
  replacements: number;
  draft: Draft | undefined;
  /** What the first click of its series did, and what the series before it did. */
  taken: Taken | undefined;
  takenBefore: Taken | undefined;
  /** Whether the person had been told of the latest replacement when its series began. */
  isWarned: boolean;
  /** How many clicks of its series have led to no call. Their handlers may be waiting. */
  silentClicks: number;
  /** What it inherits from the press before, if it turns out to be a repeat. */
  before: Pick<Press, "isBlind" | "isWarned" | "silentClicks">;
}

export interface Taken {
  from: string;
  triggers: string[];
}

/** What outlives a tab. */
export interface Unsent {
  schemaHash: string | undefined;
  steps: Step[];
  typing: Typing[];
}

export type Timer = "pause" | "overdue" | "retry" | "poll" | "deadline" | "glance" | "reading";

export interface Call {
  id: string;
  /** That of the flow on which the call was made. A method that was taken off its flow has none. */
  replacements: number | undefined;
  /** By the server's clock. */
  now: number;
}

export type Send = Call & { trigger: string; input: unknown; autosave: boolean };

export type Event =
  | ({ type: "send" } & Send)
  | ({ type: "discard" } & Call)
  | { type: "type"; id: string; trigger: string; form: Value; before: Value }
  | { type: "choose"; clash: Clash; side: "mine" | "theirs" }
  | { type: "reply"; reply: Reply }
  | { type: "found"; ownerTag: string; unsent: Unsent }
  | { type: "hurry" | "closing" }
  | { type: "timer"; timer: Timer }
  | { type: "watched" | "unwatched" | "hidden" | "returned" | "disconnected" | "changed-elsewhere" }
  | { type: "pressed" | "repeated" | "retargeted" | "released" }
  /** The unsent work was erased, or another controller has taken it over. */
  | { type: "disowned" };

export type Command =
  | { type: "request"; request: Request }
  /** A request that goes out of turn, since the page may be closing. Its reply is not wanted. */
  | { type: "flush"; request: Request }
  | { type: "settle"; id: string; verdict: Transitioned | Rejected }
  /** Starts the timer, or starts it again. */
  | { type: "timer"; timer: Timer; milliseconds: number }
  /** Tells the browser's other tabs that the draft has changed. */
  | { type: "announce" };

/** A copy of the state while one event is handled. Its fields are replaced, never changed within. */
export interface Turn extends State {
  commands: Command[];
}

export function initialState(
  program: Program,
  given: { isLocal: boolean; preview?: Snapshot | undefined; ownerTag?: string | undefined },
): State {
  const { isLocal, preview, ownerTag } = given;
  return {
    program,
    isLocal,
    preview,
    ownerTag,
    draft: undefined,
    isStale: !isLocal,
    loadRefusal: undefined,
    link: { phase: "up" },
    line: { phase: "free" },
    steps: [],
    decision: undefined,
    typing: [],
    saving: "idle",
    boxes: new Map(),
    shown: { snapshot: preview ?? initialSnapshot(program), setAside: {} },
    problem: undefined,
    problemAge: "read",
    audience: "expected",
    isHidden: false,
    replacements: 0,
    isJustReplaced: false,
    warnedAt: undefined,
    press: undefined,
  };
}

export function initialSnapshot(program: Program): Snapshot {
  const { id, version, initial } = program.document;
  return rehydrate(program, JSON.stringify({ machine: id, version, ...initial })).snapshot;
}

/** Asks for the draft, unless it has arrived or is on its way. */
export function needDraft(turn: Turn): void {
  turn.isStale ||= !turn.draft && turn.line.phase !== "busy";
}

export function startTimer(turn: Turn, timer: Timer, milliseconds: number): void {
  turn.commands.push({ type: "timer", timer, milliseconds });
}

/** Only a call's first verdict counts. */
export function settle(turn: Turn, ids: string[], verdict: Transitioned | Rejected): void {
  for (const id of ids) turn.commands.push({ type: "settle", id, verdict });
}
