/** What is shown: the server's last draft, with the waiting steps taken. */

import { equal } from "../../engine/operators.js";
import { own } from "../../ir/values.js";
import type { Draft } from "../http.js";
import { predict } from "./prediction.js";
import { noteReplacement } from "./presses.js";
import { clearProblem } from "./problems.js";
import { initialSnapshot, type State, type Step, type Turn } from "./state.js";
import { dropCleared, shownForm } from "./typing.js";

/** A change is `own` if it is just what this tab asked for, and otherwise comes from `elsewhere`. */
export type Origin = "own" | "elsewhere";

/** Takes the server's word for the draft. */
export function adopt(turn: Turn, arrived: Draft, origin: Origin): void {
  const before = turn.draft;
  turn.draft = arrived;
  turn.ownerTag ??= arrived.ownerTag;
  if (before && arrived.snapshot.version !== before.snapshot.version) {
    // A form is stored across a deploy, but this tab cannot read the new release's snapshot.
    const { forms, revision, formsCleared, pending } = arrived;
    turn.draft = { ...before, forms, revision, formsCleared, pending };
  }
  const { problem } = turn;
  const isOldDecline = problem?.code === "declined" && !problem.undone.length;
  if (isOldDecline && before?.token !== arrived.token) clearProblem(turn);

  dropCleared(turn, origin === "own");
  // The first draft takes the place of nothing that could be pressed, unless the app had a preview.
  show(turn, origin, !!(before ?? turn.preview));
  if (!before) noteBoxes(turn);
}

/** Forms are drawn when the draft first arrives, with what it then shows. */
function noteBoxes(turn: Turn): void {
  const triggers = [...Object.keys(turn.draft?.forms ?? {}), ...turn.typing.map((t) => t.trigger)];
  const drawn = triggers.map((trigger) => [trigger, shownForm(turn, trigger).form] as const);
  turn.boxes = new Map([...drawn, ...turn.boxes]);
}

/** Works out again what is shown, after a change to the draft or the waiting steps. */
export function show(turn: Turn, origin: Origin, isSudden = true): void {
  const { draft, preview, program } = turn;
  let shown = draft ?? { snapshot: preview ?? initialSnapshot(program), setAside: {} };
  for (const step of turn.steps) shown = withStep(turn, shown as State["shown"], step);

  const isSame = equal(shown.snapshot, turn.shown.snapshot);
  const snapshot = isSame ? turn.shown.snapshot : shown.snapshot;
  // A receipt that this tab had asked for still puts other buttons under a finger that is down.
  const isUnderPress =
    turn.press?.phase === "held" &&
    !turn.press.hasCalled &&
    snapshot.state !== turn.shown.snapshot.state;
  turn.shown = { snapshot, setAside: shown.setAside as State["shown"]["setAside"] };
  if (isUnderPress || (!isSame && origin === "elsewhere")) noteReplacement(turn, isSudden);
}

/** A step that was taken on another draft has either landed already, or is going to be refused. */
export function isShown({ draft, steps }: State, step: Step): boolean {
  const isAdrift = ({ run, kind, token }: Step) =>
    run === step.run && kind !== "page" && token !== draft?.token;
  if (steps.slice(0, steps.indexOf(step) + 1).some(isAdrift)) return false;
  if (step.token === draft?.token) return true;
  // A page stands on a newer draft, unless someone has answered it since.
  return !!draft && (own(draft.formsCleared, step.trigger) ?? 0) <= step.revision;
}

function withStep(state: State, shown: State["shown"], step: Step): State["shown"] {
  if (!isShown(state, step)) return shown;
  const moved = predict(state.program, shown.snapshot, step.trigger, step.input, step.takenAt);
  return moved.ok ? after(shown, step, moved) : shown;
}

export function after(
  before: State["shown"],
  { kind, trigger }: Pick<Step, "kind" | "trigger">,
  moved: State["shown"],
): State["shown"] {
  const kept = Object.entries(before.setAside).filter(
    ([page]) => kind !== "reset" && page !== trigger,
  );
  return { snapshot: moved.snapshot, setAside: { ...Object.fromEntries(kept), ...moved.setAside } };
}
