/** All that one tab knows about one draft. The other files in this folder change it or read it. */

import type { Program } from "../../engine/program.js";
import { rehydrate } from "../../engine/rehydration.js";
import type { Rejected, SetAside, Snapshot } from "../../engine/results.js";
import type { Value } from "../../ir/values.js";
import type { Draft } from "../http.js";
import type { Problem } from "../view.js";

export interface State {
  readonly program: Program;
  /** A local flow has no server, so each of its steps is final at once. */
  readonly isLocal: boolean;
  /** The snapshot that the app asked to show until the draft arrives. */
  preview: Snapshot | undefined;
  /** Whose work this is. Once it is known it never changes, and every request names it. */
  ownerTag: string | undefined;

  /** The draft as the server last gave it. */
  draft: Draft | undefined;
  /** The token in the server's last reply. After a deploy, it can be newer than that of `draft`. */
  latestToken: string | undefined;
  /** Whether the server may hold a newer draft. */
  isStale: boolean;
  /** Why the last load was refused. */
  loadRefusal: Rejected | undefined;
  connection: Connection;
  sender: Sender;

  /** The steps that wait for the server, oldest first. */
  steps: Step[];
  decision: Decision | undefined;
  /** The typing that the server does not hold. A later entry is merged over an earlier one. */
  typing: Typing[];
  /** The inputs of refused steps that wait for their trigger's form to be free, oldest first. */
  queuedForms: QueuedForm[];
  /** No form is sent while `debouncing`, which lasts until the typing pauses or a save is overdue. */
  saving: "idle" | "debouncing" | "due";
  /** What each form's boxes hold, as far as we know: what the app last gave, or was first given. */
  boxes: ReadonlyMap<string, Value>;
  /** The forms that a step may clear unasked: the person was warned of them, or gave them. */
  replaceableForms: Forms;
  /** For each page that has since been answered elsewhere, the answer that its boxes may still hold. */
  outdatedAnswers: ReadonlyMap<string, Value>;

  /** The draft with the waiting steps applied. */
  shown: Shown;
  problem: Problem | undefined;
  /**
   * News that something was undone is `unread` until it has been on screen for a while. If a press
   * comes meanwhile it is `outdated`, and is cleared once that while is over.
   */
  problemAge: "unread" | "outdated" | "read";

  /** Whether the controller has listeners, as it does while its component is mounted. */
  subscription: "not-yet" | "active" | "ended";
  isHidden: boolean;

  /** How often the shown snapshot has been replaced by anything but this tab's own steps. */
  replacements: number;
  /** Whether the latest replacement is too recent for a person to have reacted to it. */
  isJustReplaced: boolean;
  missedChange: MissedChange;
  press: Press | undefined;
  /** The presses that have led to no call, oldest first. Their handlers may still be waiting. */
  silentPresses: SilentPress[];
  /** Whether anything but the background has been pressed since the latest replacement. */
  hasPressed: boolean;
  /**
   * The snapshots in which a handler that is still waiting could mean to decide, though its press
   * missed a change. They are forgotten once a decision has been refused for that reason.
   */
  missedSnapshots: Snapshot[];
}

export interface Shown {
  snapshot: Snapshot;
  setAside: SetAside;
}

/**
 * How the last request fared. It is `denied` if the server refused the person rather than the
 * request, as when a sign-in has ended. It is `other-owner` while someone else is signed in.
 */
export type Connection =
  | { phase: "up" }
  | { phase: "offline" | "denied" | "other-owner"; cause: Rejected; failures: number };

/** Requests go one at a time, so no reply is older than the one before it. */
export type Sender =
  { phase: "idle" } | { phase: "backing-off" } | { phase: "in-flight"; request: Request };

export type Request =
  | { type: "start" | "load" }
  | { type: "step"; step: Step; token: string; revision: number | undefined }
  | { type: "decision"; decision: Decision; token: string; revision: number }
  | { type: "form"; trigger: string; form: Value; readAt: FormCondition; typingId: string };

/** The draft that a form was merged with. The server refuses the form if that is out of date. */
export interface FormCondition {
  revision: number;
  token: string | undefined;
  version: number;
}

/** A step that is shown at once, and is sent until it is answered. It is JSON, for the outbox. */
export interface Step {
  /** It is also the step's request id. */
  id: string;
  /** The same for all the steps that one tab took, each on top of the one before. */
  chain: string;
  /** The chains of all the waiting steps that were shown when this one was taken. */
  chainsShown: string[];
  trigger: string;
  input: Value;
  takenAt: number;
  /** The token and revision of the draft that it was taken on. There is no token until one arrives. */
  token?: string | undefined;
  revision: number;
  /** A page's answer clears that page's form, and a reset clears every form. */
  kind: "page" | "reset" | "plain";
  /** With autosave, the whole snapshot that is sent in place of the trigger. */
  savedSnapshot?: Snapshot | undefined;
  /** The typing that the step cleared, which comes back if the step is refused. */
  clearedTyping: Typing[];
  /** What the trigger's boxes held when the step was taken. */
  boxes: Value;
  /** The forms that it clears, as far as this tab knew them when the step was taken. */
  knownForms: Forms[];
  /** Whether a later step with the same trigger has overwritten all that this input changed. */
  isCorrected?: boolean | undefined;
}

/**
 * An effect, a commit, a discard, or a step whose outcome only the server can tell. A decision is
 * not shown until the server has made it, is never put in the outbox, and is sent once at most.
 */
export interface Decision {
  /**
   * - `queued`: it waits behind other requests.
   * - `sent`: it waits for its reply.
   * - `checking`: the reply was lost, so the draft is being loaded to learn the outcome.
   * - `watching`: the outcome is still to come. Only in this phase can other steps be taken.
   */
  phase: "queued" | "sent" | "checking" | "watching";
  /** The calls that wait for its verdict. The first is also its request id. */
  ids: [string, ...string[]];
  kind: "effect" | "step" | "discard";
  trigger?: string;
  input?: Value;
  /** What was on screen. The decision is sent only if the server's draft has just this snapshot. */
  seen: Snapshot;
  /** The forms, which a commit would clear, as far as this tab knew them. */
  knownForms: Forms[];
  /** The token that it was sent with. */
  token?: string;
  /** How many more times to load the draft, in case the request is still on its way. */
  pollsLeft: number;
}

/** Unfinished typing, by trigger. */
export type Forms = Record<string, Value>;

/** One tab's changes to one form. It is JSON, for the outbox. */
export interface Typing {
  id: string;
  trigger: string;
  /** What the boxes hold, or null to drop the form. */
  form: Value;
  /** What the boxes held before these changes. */
  base: Value;
  /** Earlier values of `form` that were sent and got no reply. The server may hold any of them. */
  sent: Value[];
  /** The draft's revision at the last keystroke, once a draft has arrived. */
  revision?: number | undefined;
  /** Whether it was taken over from a tab that has closed. */
  isLeftOver?: boolean | undefined;
  /** Why the server would not take it. It is tried again when it changes, or the page returns. */
  refusal?: Rejected | undefined;
}

/** A refused step's input, as boxes would hold it. It is JSON, for the outbox. */
export type QueuedForm = Pick<Typing, "id" | "trigger" | "form" | "revision">;

/** The work that has to outlive a tab, and the release of the machine that it was made for. */
export interface Unsent {
  version: number;
  schemaHash: string | undefined;
  steps: Step[];
  typing: Typing[];
  queuedForms: QueuedForm[];
}

/** The element that a press was on. Enter in a text box counts as a button, since it submits. */
export interface Control {
  id: number;
  isButton: boolean;
  /** Whether it is the bare page under a pointer. Any other element may have a handler. */
  isBackground?: boolean;
}

/** The latest click, tap or key that could take a step. */
export interface Press {
  /** It is `held` until the handlers of its click have run. */
  phase: "held" | "over";
  control: Control;
  /** Whether it is the second click of a double click, or a key that repeats. */
  isRepeat: boolean;
  /** Whether its handler has called the flow. */
  hasCalled: boolean;
  /** The count of replacements, and the draft, when it began. */
  replacements: number;
  draft: Draft | undefined;
  series: Series;
  /** The series that this press continues, if it turns out to be a repeat. */
  previousSeries: Series | undefined;
}

/** A press together with its repeats, such as both clicks of a double click. */
export interface Series {
  /** Whether the snapshot was replaced during the series or just before it. */
  hasMissedChange: boolean;
  /** Whether the person was told of the latest change, and has now pressed the same button again. */
  isSecondTry: boolean;
  /** How many of its clicks have led to no call. */
  silentClicks: number;
  /** The state that its first step left, and the triggers that its first click took. */
  taken: { from: string; triggers: string[]; wasInHandler: boolean } | undefined;
}

export interface SilentPress {
  control: Control;
  /** Whether the snapshot is no longer the one that the person saw when they pressed. */
  isOutdated: boolean;
}

/**
 * Whether any press has missed a change to the snapshot. That change is `reported` once a decision
 * has been refused because of it, and `control` is then the one that was pressed last.
 */
export interface MissedChange {
  phase: "none" | "unreported" | "reported";
  control?: Control;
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
    latestToken: undefined,
    isStale: !isLocal,
    loadRefusal: undefined,
    connection: { phase: "up" },
    sender: { phase: "idle" },
    steps: [],
    decision: undefined,
    typing: [],
    queuedForms: [],
    saving: "idle",
    boxes: new Map(),
    replaceableForms: {},
    outdatedAnswers: new Map(),
    shown: { snapshot: preview ?? initialSnapshot(program), setAside: {} },
    problem: undefined,
    problemAge: "read",
    subscription: "not-yet",
    isHidden: false,
    replacements: 0,
    isJustReplaced: false,
    missedChange: { phase: "none" },
    press: undefined,
    silentPresses: [],
    hasPressed: false,
    missedSnapshots: [],
  };
}

export function initialSnapshot(program: Program): Snapshot {
  const { id, version, initial } = program.document;
  return rehydrate(program, JSON.stringify({ machine: id, version, ...initial })).snapshot;
}

/**
 * Whether work that is done now could not be bound to its owner.
 *
 * Work from before the first reply belongs to the person whom that reply names. But once a request
 * has failed, someone else may sign in before the next one succeeds.
 */
export function isOwnerInDoubt({ ownerTag, connection, loadRefusal }: State): boolean {
  return ownerTag === undefined && (connection.phase !== "up" || loadRefusal !== undefined);
}
