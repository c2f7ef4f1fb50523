/** Unfinished typing: how an edit is recorded, and how each form is shown with its clashes. */

import { equal } from "../../engine/operators.js";
import { formValidatorOf, type Program } from "../../engine/program.js";
import { own, type Value } from "../../ir/values.js";
import type { Clash, Side } from "../view.js";
import { startTimer, type Turn } from "./events.js";
import { carryOver, heldBefore, holdsChanges, joinLists, merge, withField } from "./merging.js";
import { reportUndone } from "./problems.js";
import { ANSWERED_ELSEWHERE } from "./refusals.js";
import type { QueuedForm, State, Step, Typing } from "./state.js";

const PAUSE_MS = 400;
/** With a second left for the request, steady typing is stored at least every 3 s. */
const OVERDUE_MS = 2000;

/** Whether taking the step clears the form of this trigger. */
export function clears(step: Pick<Step, "kind" | "trigger">, trigger: string): boolean {
  return step.kind === "reset" || (step.kind === "page" && step.trigger === trigger);
}

export function isAboutToBeCleared(state: State, trigger: string): boolean {
  return state.steps.some((step) => clears(step, trigger));
}

/** The server's form, as it will be once the waiting steps have landed. */
export function storedForm(state: State, trigger: string): Value {
  return isAboutToBeCleared(state, trigger) ? undefined : own(state.draft?.forms ?? {}, trigger);
}

/** The triggers that have a form on the server, or typing in this tab. */
export function formTriggers({ draft, typing }: State): string[] {
  const typed = typing.map(({ trigger }) => trigger);
  return [...new Set([...Object.keys(draft?.forms ?? {}), ...typed])];
}

/** A form as it is shown. Where a field clashes, it has this tab's value. */
export function shownForm(state: State, trigger: string): { form: Value; clashes: Clash[] } {
  const clashes: Clash[] = [];
  let form = storedForm(state, trigger);
  for (const typing of state.typing.filter((each) => each.trigger === trigger)) {
    form = merge(typing, form, (clash) => {
      clashes.push({ trigger, ...clash });
      return clash.mine;
    });
  }
  return { form, clashes };
}

export function boxesOf(state: State, trigger: string): Value {
  return state.boxes.get(trigger) ?? undefined;
}

/** A step's input as a form. Most inputs can stand as they are, but not money in minor units. */
export function formOf(program: Program, trigger: string, input: Value): Value {
  const { money } = program.features;
  const validator = formValidatorOf(program, trigger);
  if (!money || !validator) return input;
  return money.inputAsBoxes(program.document, trigger, validator, input);
}

/** Records that a trigger's boxes have changed from `base` to `form`, and schedules a save. */
export function recordTyping(
  turn: Turn,
  edit: Pick<Typing, "id" | "trigger" | "form" | "base">,
): void {
  const { trigger, form, base } = edit;
  const last = turn.typing.filter((each) => each.trigger === trigger).at(-1);
  let typing: Typing = { ...edit, sent: [] };
  // If the boxes showed the earlier typing, this edit continues it. If not, it is a new entry.
  if (last?.form === null) {
    typing = { id: last.id, trigger, form, base: last.base, sent: last.sent };
  } else if (last && (equal(base, last.form) || equal(base, shownForm(turn, trigger).form))) {
    // Whatever the boxes have taken in from elsewhere meanwhile is no change of this tab's.
    const rebased = (value: Value) => carryOver(value, last.form, base);
    typing = { id: last.id, trigger, form, base: rebased(last.base), sent: last.sent.map(rebased) };
  }
  const others = turn.typing.filter(({ id }) => id !== typing.id);
  turn.typing = [...others, { ...typing, revision: turn.draft?.revision }];

  if (turn.isLocal) return;
  startTimer(turn, "typing-paused", PAUSE_MS);
  if (turn.saving === "idle") {
    turn.saving = "debouncing";
    startTimer(turn, "save-overdue", OVERDUE_MS);
  }
}

/** What the boxes held before they became `form`, for an app that has not said. */
export function guessBefore(state: State, trigger: string, shown: Value, form: Value): Value {
  const held = lastHeld(state, trigger);
  return shown === undefined ? held : heldBefore(held, shown, form);
}

/** What the boxes last held, as far as we know. A page with no typing is filled from its answer. */
export function lastHeld(state: State, trigger: string): Value {
  const answer = answerTo(state, trigger, state.shown.snapshot.context);
  return boxesOf(state, trigger) ?? (answer && formOf(state.program, trigger, answer));
}

/** The answer in this context, if the trigger is a journey's page. */
export function answerTo({ program }: State, trigger: string, context: Value): Value {
  const isPage = program.document.edges.every((edge) => edge.trigger !== trigger);
  return isPage ? (own(context, trigger) ?? undefined) : undefined;
}

/** Settles a clash, by making the chosen value this tab's deliberate change to the other one. */
export function choose(turn: Turn, { trigger, path, mine, theirs }: Clash, side: Side): void {
  const clashing = turn.typing.find((typing, position) => {
    const upToHere = { ...turn, typing: turn.typing.slice(0, position + 1) };
    return (
      typing.trigger === trigger &&
      shownForm(upToHere, trigger).clashes.some(
        (clash) => equal(clash.path, path) && equal(clash.mine, mine),
      )
    );
  });
  const chosen = { mine, theirs, both: joinLists(theirs, mine) }[side];
  if (!clashing || (side === "both" && !chosen)) return;
  const form = withField(clashing.form, path, chosen);
  const sent = clashing.sent.map((each) => each && withField(each, path, chosen));
  updateTyping(turn, clashing.id, { form, sent, base: withField(clashing.base, path, theirs) });
  turn.boxes = new Map(turn.boxes).set(trigger, form);
}

export function updateTyping(turn: Turn, id: string, changes: Partial<Typing>): void {
  turn.typing = turn.typing.map((each) => (each.id === id ? { ...each, ...changes } : each));
}

/**
 * Drops the typing for forms that an answer, a commit or a reset has since cleared. The person is
 * told of any that is lost, unless it was their own decision that cleared it.
 */
export function dropClearedTyping(turn: Turn, isOwnDecision: boolean): void {
  const { draft } = turn;
  if (!draft || (!turn.typing.length && !turn.queuedForms.length)) return;
  const isCleared = ({ trigger, revision = draft.revision }: QueuedForm) =>
    revision < (own(draft.formsCleared, trigger) ?? 0) && !isAboutToBeCleared(turn, trigger);
  const remaining = <Kept extends QueuedForm>(all: Kept[]) =>
    all
      .filter((each) => !isCleared(each))
      .map((each) => ({ ...each, revision: each.revision ?? draft.revision }));

  const lost = turn.typing.filter((typing) => isCleared(typing) && isLost(turn, typing));
  turn.typing = remaining(turn.typing);
  turn.queuedForms = remaining(turn.queuedForms);
  if (!lost.length || isOwnDecision) return;
  if (turn.subscription === "ended") {
    // Nobody is here to be told, so the typing stays in the outbox for the next visit to report.
    const unreported = lost.map((typing) => ({ ...typing, refusal: ANSWERED_ELSEWHERE }));
    turn.typing = [...unreported, ...turn.typing];
  } else {
    const undone = lost.map(({ trigger, form }) => ({ trigger, input: form }));
    reportUndone(turn, ANSWERED_ELSEWHERE, undone);
  }
}

/** Whether dropping this typing loses anything. */
function isLost(state: State, typing: Typing): boolean {
  const { trigger, form, isLeftOver } = typing;
  if (!form) return false;
  // A closed tab's last save often lands, so the page may have been answered with this very text.
  const answer = isLeftOver && answerTo(state, trigger, state.draft?.snapshot.context);
  return !(answer && holdsChanges(formOf(state.program, trigger, answer), typing));
}
