/**
 * Keeps an answer, a commit or a reset from clearing typing that the person has not seen.
 *
 * Typing can be unseen in two ways. It may not have reached this tab, which the server can tell by
 * the revision. Or it has reached the tab, but uncontrolled inputs did not take it in. The same
 * goes for an answer that was given elsewhere after those inputs were drawn.
 */

import { equal } from "../../engine/operators.js";
import type { Snapshot } from "../../engine/results.js";
import { own, type Value } from "../../ir/values.js";
import type { Draft } from "../http.js";
import type { Turn } from "./events.js";
import { hasUnknownValue, holdsChanges, leavesOut } from "./merging.js";
import type { Forms, State } from "./state.js";
import { answerTo, formOf, lastHeld, shownForm, storedForm } from "./typing.js";

/** Each version of the forms that this tab knows: the server's, and all that it has typed or sent. */
export function knownForms(state: State, isCleared = (_trigger: string) => true): Forms[] {
  const stored = Object.keys(state.draft?.forms ?? {})
    .filter(isCleared)
    .map((trigger) => ({ [trigger]: storedForm(state, trigger) }));
  const typed = state.typing
    .filter(({ trigger }) => isCleared(trigger))
    .flatMap(({ trigger, form, base, sent }) =>
      [form, base, ...sent].map((each) => ({ [trigger]: each })),
    );
  return [...stored, ...typed];
}

/**
 * The revision up to which the person knew the form of `page`, or else every form.
 *
 * If someone else has typed there since, that is revision 0. The server then refuses to clear the
 * typing, unless an earlier try has landed already, which only the server can tell.
 */
export function revisionSeen(known: Forms[], { forms, revision }: Draft, page?: string): number {
  const cleared = page === undefined ? forms : { [page]: own(forms, page) };
  return hasUnknownValue(cleared, known) ? 0 : revision;
}

/** Notes the pages that the draft which has just arrived shows with a new answer. */
export function noteNewAnswers(turn: Turn, before: Draft, shownBefore: Snapshot): void {
  for (const [page, revision] of Object.entries(turn.draft?.formsCleared ?? {})) {
    const earlier = answerTo(turn, page, shownBefore.context);
    const isNew = revision > before.revision && !equal(earlier, shownAnswer(turn, page));
    if (isNew && !turn.outdatedAnswers.has(page)) {
      turn.outdatedAnswers = new Map(turn.outdatedAnswers).set(page, earlier);
    }
  }
}

/** The person has been told that this page was changed elsewhere, and may answer in spite of it. */
export function allowReplacing(turn: Turn, page: string, form: Value): void {
  turn.replaceableForms = { ...turn.replaceableForms, [page]: form };
  turn.outdatedAnswers = new Map([...turn.outdatedAnswers].filter(([each]) => each !== page));
}

/** Whether this answer would undo a change from elsewhere that its boxes may never have shown. */
export function missesChange(state: State, page: string, input: Value): boolean {
  const { program, outdatedAnswers, replaceableForms } = state;
  const answer = shownAnswer(state, page);
  if (answer && outdatedAnswers.has(page)) {
    if (!holdsChanges(input, { base: outdatedAnswers.get(page), form: answer })) return true;
  }
  const held = lastHeld(state, page);
  const { form } = shownForm(state, page);
  return leavesOut(formOf(program, page, input), form, held, own(replaceableForms, page));
}

function shownAnswer(state: State, page: string): Value {
  return answerTo(state, page, state.shown.snapshot.context);
}
