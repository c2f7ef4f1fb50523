/**
 * Keeps an answer, a commit, a reset or a discard from clearing typing that the person has not seen.
 *
 * Typing can be unseen in two ways. It may not have reached this tab, which the server can tell by
 * the revision. Or it has reached the tab, but its form is not on screen, or has uncontrolled
 * inputs. The same goes for an answer that was given elsewhere after those inputs were drawn.
 */

import { equal } from "../../engine/operators.js";
import type { Rejected, Snapshot } from "../../engine/results.js";
import { own, type Value } from "../../ir/values.js";
import type { Draft } from "../http.js";
import type { Turn } from "./events.js";
import { hasUnknownValue, holdsChanges, leavesOut, quoteUnknown, withField } from "./merging.js";
import { changedElsewhere } from "./refusals.js";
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

/**
 * The warning, if this answer would undo a change from elsewhere that its boxes may never have shown.
 * It is given only once for each change.
 */
export function replacingWarning(turn: Turn, page: string, input: Value): Rejected | undefined {
  const { program, outdatedAnswers, replaceableForms } = turn;
  const answer = shownAnswer(turn, page);
  const mine = formOf(program, page, input);
  let { form, clashes } = shownForm(turn, page);
  // A field that clashes shows this tab's value, so the other one is put back.
  for (const { path, theirs } of clashes) form = withField(form, path, theirs);
  const missed: string[] = [];
  const base = outdatedAnswers.get(page);
  if (answer && outdatedAnswers.has(page) && !holdsChanges(input, { base, form: answer })) {
    missed.push(...quoteUnknown(formOf(program, page, answer), [mine]));
  }
  if (leavesOut(mine, form, lastHeld(turn, page), own(replaceableForms, page))) {
    missed.push(...quoteUnknown(form, [mine]));
  }
  allowReplacing(turn, page, missed.length ? form : undefined);
  return changedElsewhere(missed);
}

/** The same, if clearing every form would take stored typing that this tab's boxes never held. */
export function clearingWarning(turn: Turn): Rejected | undefined {
  const { replaceableForms, boxes, draft } = turn;
  const typed = knownForms({ ...turn, draft: undefined });
  const seen = [undefined, replaceableForms, Object.fromEntries(boxes), ...typed];
  const missed = knownForms(turn).flatMap((forms) => quoteUnknown(forms, seen));
  if (missed.length) turn.replaceableForms = { ...replaceableForms, ...draft?.forms };
  return changedElsewhere(missed);
}

function shownAnswer(state: State, page: string): Value {
  return answerTo(state, page, state.shown.snapshot.context);
}
