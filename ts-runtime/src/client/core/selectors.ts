/** Reads two things from a state: the data that the app sees, and the work for the outbox. */

import type { Rejected } from "../../engine/results.js";
import type { Value } from "../../ir/values.js";
import type { Clash, Problem, Status } from "../view.js";
import { isDeciding } from "./decisions.js";
import { CLASH } from "./refusals.js";
import { typingToSave } from "./saving.js";
import { initialSnapshot, type State, type Unsent } from "./state.js";
import { formTriggers, shownForm } from "./typing.js";

/** The fields of the state that `viewOf` depends on. */
const VIEWED_FIELDS = [
  "draft",
  "connection",
  "loadRefusal",
  "steps",
  "decision",
  "typing",
  "shown",
  "problem",
] as const;

export function hasViewChanged(before: State, after: State): boolean {
  return VIEWED_FIELDS.some((field) => before[field] !== after[field]);
}

/** The fields of a `Flow` that are data. */
export function viewOf(state: State) {
  // While someone else is signed in, nothing of the owner's is shown.
  const isOwnerAway = state.connection.phase === "other-owner";
  const { snapshot, setAside } = isOwnerAway
    ? { snapshot: initialSnapshot(state.program), setAside: {} }
    : state.shown;
  const { forms, clashes } = isOwnerAway ? { forms: {}, clashes: [] } : formsOf(state);
  return {
    snapshot,
    setAside,
    forms,
    clashes,
    loaded: state.isLocal || (state.draft !== undefined && !isOwnerAway),
    awaiting: isOwnerAway ? null : (state.draft?.awaiting ?? null),
    status: statusOf(state),
    problem: problemOf(state, clashes),
  };
}

function formsOf(state: State): { forms: Record<string, Value>; clashes: Clash[] } {
  const shown = formTriggers(state).map((trigger) => ({ trigger, ...shownForm(state, trigger) }));
  const kept = shown.filter(({ form }) => form !== undefined);
  return {
    forms: Object.fromEntries(kept.map(({ trigger, form }) => [trigger, form])),
    clashes: shown.flatMap(({ clashes }) => clashes),
  };
}

function statusOf(state: State): Status {
  const { draft, connection, loadRefusal } = state;
  const isLockedOut = connection.phase === "denied" || connection.phase === "other-owner";
  if (state.isLocal || isLockedOut) return "unsaved";
  if (!draft) return loadRefusal ? "unsaved" : "loading";
  if (connection.phase === "offline") return "offline";
  if (draft.pending || isDeciding(state)) return "pending";
  if (state.steps.length || typingToSave(state).length) return "saving";
  return state.typing.length || loadRefusal?.code === "not-found" ? "unsaved" : "saved";
}

/** A call's refusal lasts until the next call. Any other problem lasts as long as its cause. */
function problemOf(state: State, clashes: Clash[]): Problem | undefined {
  const { connection, problem, loadRefusal, typing } = state;
  const obstacle = obstacleOf(state);
  // Issues about fields stay beside their boxes, so that the person can go on mending them.
  const isAboutFields = !!problem?.issues.length && connection.phase !== "other-owner";
  if (problem && (!obstacle || isAboutFields)) return problem;

  const saveRefusal = typing.find(({ refusal }) => refusal)?.refusal;
  const cause = obstacle ?? loadRefusal ?? saveRefusal ?? (clashes.length ? CLASH : undefined);
  return cause && { ...cause, undone: [] };
}

/** What keeps the person from working on the draft at all. Being offline does only until it loads. */
function obstacleOf({ connection, draft, loadRefusal }: State): Rejected | undefined {
  if (connection.phase === "up") return draft ? undefined : loadRefusal;
  return connection.phase === "offline" && draft ? undefined : connection.cause;
}

export function hasUnsentChanged(before: State, after: State): boolean {
  const fields = ["ownerTag", "steps", "typing", "queuedForms"] as const;
  return fields.some((field) => before[field] !== after[field]);
}

/** The work that has to outlive the tab, if there is any. */
export function unsentOf({ program, steps, typing, queuedForms }: State): Unsent | undefined {
  // A step with no token was taken before any draft arrived, so no other tab could place it.
  const placed = steps.filter((step) => step.token !== undefined);
  if (!placed.length && !typing.length && !queuedForms.length) return undefined;
  const { version, schemaHash } = program.document;
  return { version, schemaHash, steps: placed, typing, queuedForms };
}
