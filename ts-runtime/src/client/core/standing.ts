/** What a state says of itself: the fields of a flow that are data. */

import type { Value } from "../../ir/values.js";
import type { Clash, Problem, Status } from "../view.js";
import { isDeciding } from "./decisions.js";
import { CLASH } from "./refusals.js";
import { initialSnapshot, type State, type Unsent } from "./state.js";
import { shownForm, typingToSave } from "./typing.js";

export function standingOf(state: State) {
  // While someone else is signed in, nothing of the owner's is shown.
  const isDisplaced = state.link.phase === "displaced";
  const { snapshot, setAside } = isDisplaced
    ? { snapshot: initialSnapshot(state.program), setAside: {} }
    : state.shown;
  const { forms, clashes } = isDisplaced ? { forms: {}, clashes: [] } : formsOf(state);
  return {
    snapshot,
    setAside,
    forms,
    clashes,
    loaded: state.isLocal || (!!state.draft && !isDisplaced),
    awaiting: isDisplaced ? null : (state.draft?.awaiting ?? null),
    status: statusOf(state),
    problem: problemOf(state, clashes),
  };
}

function formsOf(state: State): { forms: Record<string, Value>; clashes: Clash[] } {
  const typed = state.typing.map(({ trigger }) => trigger);
  const triggers = new Set([...Object.keys(state.draft?.forms ?? {}), ...typed]);
  const shown = [...triggers].map((trigger) => ({ trigger, ...shownForm(state, trigger) }));
  const kept = shown.filter(({ form }) => form !== undefined);
  return {
    forms: Object.fromEntries(kept.map(({ trigger, form }) => [trigger, form])),
    clashes: shown.flatMap(({ clashes }) => clashes),
  };
}

function statusOf(state: State): Status {
  const { draft, link, loadRefusal } = state;
  if (state.isLocal || link.phase === "barred" || link.phase === "displaced") return "unsaved";
  if (!draft) return loadRefusal ? "unsaved" : "loading";
  if (link.phase === "offline") return "offline";
  if (draft.pending || isDeciding(state)) return "pending";
  if (state.steps.length || typingToSave(state).length) return "saving";
  return state.typing.length || loadRefusal?.code === "not-found" ? "unsaved" : "saved";
}

/** A call's refusal lasts until the next call. Any other problem lasts as long as its cause. */
function problemOf(state: State, clashes: Clash[]): Problem | undefined {
  const { link, problem, draft } = state;
  const isCutOff = link.phase !== "up" && (link.phase !== "offline" || !draft);
  const isAboutFields = !!problem?.issues.length && link.phase !== "displaced";
  if (problem && (!isCutOff || isAboutFields)) return problem;
  const cause = isCutOff
    ? link.cause
    : (state.loadRefusal ??
      state.typing.find((typing) => typing.refusal)?.refusal ??
      (clashes.length ? CLASH : undefined));
  return cause && { ...cause, undone: [] };
}

/** What has to outlive the tab, if anything. A step with no token has no draft to go to. */
export function unsentOf({ program, steps, typing }: State): Unsent | undefined {
  const placed = steps.filter((step) => step.token !== undefined);
  if (!placed.length && !typing.length) return undefined;
  return { schemaHash: program.document.schemaHash, steps: placed, typing };
}
