/** Works out the snapshot to show: the server's last draft, with the waiting steps applied. */

import { equal } from "../../engine/operators.js";
import { own } from "../../ir/values.js";
import type { Draft } from "../http.js";
import { noteNewAnswers } from "./clearing.js";
import type { Turn } from "./events.js";
import { predict } from "./prediction.js";
import { isFingerDown, noteReplacement } from "./presses.js";
import { clearProblem } from "./problems.js";
import { initialSnapshot, type Shown, type State, type Step } from "./state.js";
import { dropClearedTyping, formTriggers, shownForm } from "./typing.js";

/** A change is `own` if it is just what this tab asked for, and otherwise comes from `elsewhere`. */
export type Origin = "own" | "elsewhere";

/** Takes a draft that the server has sent as the new truth. */
export function receiveDraft(turn: Turn, arrived: Draft, origin: Origin): void {
  const { draft: before, problem, shown } = turn;
  turn.draft = arrived;
  turn.latestToken = arrived.token;
  turn.ownerTag ??= arrived.ownerTag;
  if (before && arrived.snapshot.version !== before.snapshot.version) {
    // A tab from before a deploy can still store its forms, but cannot read the new snapshot.
    const { forms, revision, formsCleared, pending } = arrived;
    turn.draft = { ...before, forms, revision, formsCleared, pending };
  }
  const isDecline = problem?.code === "declined" && !problem.undone.length;
  if (isDecline && before?.token !== arrived.token) clearProblem(turn);

  // A step has already taken the typing out of the forms that it clears, but a decision has not.
  dropClearedTyping(turn, origin === "own" && turn.decision?.token === arrived.lastStep?.token);
  // The first draft replaces nothing that could be pressed, unless the app showed a preview.
  refreshShown(turn, origin, before !== undefined || turn.preview !== undefined);
  if (before) noteNewAnswers(turn, before, shown.snapshot);
  else noteFirstBoxes(turn);
}

/** An app draws its forms when the draft first arrives, so the boxes hold what is shown now. */
function noteFirstBoxes(turn: Turn): void {
  const drawn = formTriggers(turn).map((name) => [name, shownForm(turn, name).form] as const);
  turn.boxes = new Map([...drawn, ...turn.boxes]);
}

/** Updates what is shown, after a change to the draft or to the waiting steps. */
export function refreshShown(turn: Turn, origin: Origin, isSudden = true): void {
  const before = turn.shown;
  const { snapshot, setAside } = withWaitingSteps(turn);
  const isSame = equal(snapshot, before.snapshot);
  turn.shown = { snapshot: isSame ? before.snapshot : snapshot, setAside };

  // Even a change that this tab asked for, such as a receipt, can put new buttons under a finger.
  const isUnderFinger = isFingerDown(turn) && snapshot.state !== before.snapshot.state;
  if (isUnderFinger || (!isSame && origin === "elsewhere")) {
    noteReplacement(turn, before.snapshot, isSudden);
  }
}

export function withWaitingSteps(state: State): Shown {
  const { draft, preview, program } = state;
  let shown = (draft ?? { snapshot: preview ?? initialSnapshot(program), setAside: {} }) as Shown;
  for (const step of state.steps) {
    if (!isShown(state, step)) continue;
    const moved = predict(program, shown.snapshot, step.trigger, step.input, step.takenAt);
    if (moved.ok) shown = shownAfter(shown, step, moved);
  }
  return shown;
}

/** A step that was taken on another draft is not shown: it has landed already, or will be refused. */
export function isShown({ draft, steps }: State, step: Step): boolean {
  const chainSoFar = steps
    .slice(0, steps.indexOf(step) + 1)
    .filter(({ chain }) => chain === step.chain);
  if (chainSoFar.some(({ kind, token }) => kind !== "page" && token !== draft?.token)) return false;
  if (step.token === draft?.token) return true;
  // A correction still applies if the draft's last step is the answer that it corrects.
  const landed = chainSoFar.find(({ id }) => id === draft?.lastStep?.requestId);
  if (landed !== step && landed?.trigger === step.trigger) return true;
  // A page's answer still applies to a newer draft, unless someone has answered that page since.
  return draft !== undefined && (own(draft.formsCleared, step.trigger) ?? 0) <= step.revision;
}

/** What is shown once a step has been taken. `moved` holds only the answers that it set aside. */
export function shownAfter(
  before: Shown,
  { kind, trigger }: Pick<Step, "kind" | "trigger">,
  moved: Shown,
): Shown {
  const kept = Object.entries(before.setAside).filter(
    ([page]) => kind !== "reset" && page !== trigger,
  );
  return { snapshot: moved.snapshot, setAside: { ...Object.fromEntries(kept), ...moved.setAside } };
}
