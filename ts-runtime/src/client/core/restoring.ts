/**
 * Turns the inputs of refused steps back into forms, so that nobody has to type them again.
 *
 * A trigger has only one form. So if several of its steps are refused, or its form holds something
 * else, the inputs that do not fit wait in `queuedForms`. Whenever the form is free, the oldest is
 * offered in it. That input leaves the queue once the person has sent, edited or dropped it.
 */

import { equal } from "../../engine/operators.js";
import { own, type Value } from "../../ir/values.js";
import { allowReplacing } from "./clearing.js";
import type { Turn } from "./events.js";
import { holdsChanges } from "./merging.js";
import type { QueuedForm, State, Step, Typing } from "./state.js";
import { clears, formOf, isAboutToBeCleared, recordTyping, shownForm } from "./typing.js";

type Refused = Pick<Step, "id" | "trigger" | "input" | "clearedTyping" | "boxes"> & {
  revision?: number;
};

/** Each trigger's last input gets its form, and the earlier ones are queued. */
export function restoreSteps(turn: Turn, steps: Step[]): void {
  // Typing in a form that one of these steps had cleared is newer than that step, and stays.
  turn.typing = turn.typing.map((typing) =>
    steps.some((step) => clears(step, typing.trigger)) ? renewed(turn, typing) : typing,
  );
  const restoredTriggers = new Set<string>();
  for (const step of [...steps].reverse()) {
    const { id, trigger, input } = step;
    const isLast = !restoredTriggers.has(trigger);
    restoredTriggers.add(trigger);
    if (step.kind !== "plain" || !input) {
      restoreInput(turn, step);
      continue;
    }

    const shown = shownForm(turn, trigger).form;
    const form = formOf(turn.program, trigger, input);
    const isFree = shown === undefined || (isLast && equal(shown, step.boxes));
    if (isFree) restoreInput(turn, step);
    else if (!step.isCorrected && !holds(shown, form)) {
      const queued = { id, trigger, form, revision: turn.draft?.revision };
      turn.queuedForms = [queued, ...turn.queuedForms];
    }
  }
}

/** Brings back the typing that a step cleared. Its input becomes its form, unless that is in use. */
export function restoreInput(turn: Turn, refused: Refused): void {
  const { id, trigger, input, clearedTyping, boxes } = refused;
  // The input replaces the typing that it came from. A closed tab's may never have been shown.
  const wasInBoxes = (typing: Typing) =>
    typing.trigger === trigger && (!typing.isLeftOver || equal(typing.form, boxes));
  const source = input ? [...turn.typing, ...clearedTyping].filter(wasInBoxes).at(-1) : undefined;

  const isInUse =
    isAboutToBeCleared(turn, trigger) ||
    turn.typing.some((typing) => typing.trigger === trigger && typing.form !== null);
  if (input && !isInUse) {
    const { base, sent, revision } = source ?? {
      base: boxes,
      sent: [],
      revision: refused.revision,
    };
    const form = formOf(turn.program, trigger, input);
    allowReplacing(turn, trigger, form);
    const others = turn.typing.filter((typing) => typing.trigger !== trigger);
    turn.typing = [...others, renewed(turn, { id, trigger, form, base, sent, revision })];
  }
  for (const typing of [...clearedTyping].reverse()) {
    if (typing !== source) putBack(turn, typing);
  }
}

/**
 * Typing that is to outlive whatever has cleared its form so far. If something has, the old base is
 * stored nowhere any more, so every value in the typing now counts as this tab's own change.
 */
function renewed({ draft }: State, typing: Typing): Typing {
  const clearedAt = own(draft?.formsCleared ?? {}, typing.trigger) ?? 0;
  const wasCleared = (typing.revision ?? clearedAt) < clearedAt;
  return { ...typing, base: wasCleared ? undefined : typing.base, revision: draft?.revision };
}

/** Cleared typing goes under any newer typing, or to the waiting step that will clear it next. */
function putBack(turn: Turn, cleared: Typing): void {
  const typing = renewed(turn, cleared);
  const next = turn.steps.find((step) => clears(step, typing.trigger));
  if (next) {
    const changed = { ...next, clearedTyping: [typing, ...next.clearedTyping] };
    turn.steps = turn.steps.map((step) => (step === next ? changed : step));
  } else {
    turn.typing = [typing, ...turn.typing];
  }
}

/** Puts the oldest queued input of each trigger into that trigger's form, if the form is empty. */
export function offerQueuedForms(turn: Turn): void {
  if (!turn.draft) return;
  for (const { id, trigger, form } of turn.queuedForms) {
    // A step that is still waiting may need the form back.
    const isSpokenFor =
      isAboutToBeCleared(turn, trigger) || turn.steps.some((step) => step.trigger === trigger);
    if (!isSpokenFor && shownForm(turn, trigger).form === undefined) {
      recordTyping(turn, { id, trigger, form, base: undefined });
    }
  }
}

/** A step has landed. If inputs are queued for its trigger, the form that it used up is dropped. */
export function makeRoomAfter(turn: Turn, { id, trigger, input, boxes }: Step): void {
  if (!input || !queuedFor(turn, trigger).length) return;
  const sent = formOf(turn.program, trigger, input);
  const sentAgain = queuedFor(turn, trigger).find(({ form }) => holds(sent, form));
  turn.queuedForms = turn.queuedForms.filter((queued) => queued !== sentAgain);

  const shown = shownForm(turn, trigger).form;
  const isUsedUp = shown !== undefined && (equal(shown, boxes) || holds(sent, shown));
  if (isUsedUp && queuedFor(turn, trigger).length) {
    recordTyping(turn, { id, trigger, form: null, base: shown });
  }
}

/**
 * Says whether a form that is being changed holds a queued input. If the person saw that input, it
 * leaves the queue. If not, it can be overwritten, since it will be offered again.
 */
export function noteTypingOverOffer(turn: Turn, trigger: string, wasSeen: boolean): boolean {
  const offered = queuedFor(turn, trigger).find(({ form }) =>
    equal(form, shownForm(turn, trigger).form),
  );
  if (offered && wasSeen) turn.queuedForms = turn.queuedForms.filter((each) => each !== offered);
  return offered !== undefined;
}

function queuedFor({ queuedForms }: State, trigger: string): QueuedForm[] {
  return queuedForms.filter((queued) => queued.trigger === trigger);
}

/** Whether the form has every value that `part` has. */
function holds(form: Value, part: Value): boolean {
  return holdsChanges(form, { base: undefined, form: part });
}
