/** Half-typed forms: what is shown of them, what is still to be stored, and what clashes. */

import { equal } from "../../engine/operators.js";
import { formValidatorOf, type Program } from "../../engine/program.js";
import { own, type Value } from "../../ir/values.js";
import type { Clash } from "../view.js";
import { carryOver, heldBefore, merge, settledBase, withField } from "./merging.js";
import { reportUndone } from "./problems.js";
import { ANSWERED_ELSEWHERE } from "./refusals.js";
import {
  type Event,
  type Request,
  type State,
  type Step,
  startTimer,
  type Turn,
  type Typing,
} from "./state.js";

const PAUSE_MS = 400;
const OVERDUE_MS = 2000; // With a second left for the request, steady typing is stored every 3 s.

export function clears(step: Pick<Step, "kind" | "trigger">, trigger: string): boolean {
  return step.kind === "reset" || (step.kind === "page" && step.trigger === trigger);
}

function isAboutToBeCleared(state: State, trigger: string): boolean {
  return state.steps.some((step) => clears(step, trigger));
}

/** The server's form, as it will be once the waiting steps have landed. */
function storedForm(state: State, trigger: string): Value {
  return isAboutToBeCleared(state, trigger) ? undefined : own(state.draft?.forms ?? {}, trigger);
}

/** A form as it is shown, which is with this tab's value in each field that clashes. */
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
function formOf(program: Program, trigger: string, input: Value): Value {
  const { money } = program.features;
  const validator = formValidatorOf(program, trigger);
  if (!money || !validator) return input;
  return money.inputAsBoxes(program.document, trigger, validator, input);
}

/** A refused step's input becomes its form, unless something newer has taken that place. */
export function restoreTyping(
  turn: Turn,
  step: Pick<Step, "id" | "trigger" | "input" | "cleared" | "form">,
): void {
  const { id, trigger, input, cleared } = step;
  // What another tab left over may never have been in the boxes that the input came from.
  const wasInBoxes = (typing: Typing) =>
    typing.trigger === trigger && (!typing.isLeftOver || equal(typing.form, step.form));
  const earlier = input ? [...turn.typing, ...cleared].filter(wasInBoxes).at(-1) : undefined;
  const restored = cleared.filter((typing) => typing !== earlier);
  if (input) {
    const { base, sent } = earlier ?? { base: step.form, sent: [] };
    restored.push({ id, trigger, form: formOf(turn.program, trigger, input), base, sent });
  }
  const isTaken = (name: string) =>
    isAboutToBeCleared(turn, name) ||
    turn.typing.some((typing) => typing.trigger === name && typing.form !== null);
  const returning = restored
    .filter((typing) => !isTaken(typing.trigger))
    .map((typing) => ({ ...typing, revision: turn.draft?.revision }));
  const staying = turn.typing.filter(
    (typing) => !returning.some((each) => each.trigger === typing.trigger),
  );
  turn.typing = [...staying, ...returning];
}

export function type(turn: Turn, event: Event & { type: "type" }): void {
  if (turn.link.phase === "displaced") return; // It is someone else who is typing.
  const { id, trigger, form } = event;
  const shown = shownForm(turn, trigger).form;
  const before = form === null ? shown : (event.before ?? guessBefore(turn, trigger, shown, form));
  const last = turn.typing.filter((each) => each.trigger === trigger).at(-1);

  let typing: Omit<Typing, "form"> = { id, trigger, base: before, sent: [] };
  // If the boxes showed the earlier typing, this goes on from it. If not, it lies over it.
  if (last && (last.form === null || equal(before, last.form) || equal(before, shown))) {
    // What the boxes have taken in from elsewhere is no change of this tab's.
    const rebased = (value: Value) =>
      last.form === null ? value : carryOver(value, last.form, before);
    typing = { id: last.id, trigger, base: rebased(last.base), sent: last.sent.map(rebased) };
  }
  const others = turn.typing.filter((each) => each.id !== typing.id);
  turn.typing = [...others, { ...typing, form, revision: turn.draft?.revision }];
  turn.boxes = new Map(turn.boxes).set(trigger, form);

  if (turn.isLocal) return;
  startTimer(turn, "pause", PAUSE_MS);
  if (turn.saving === "idle") {
    turn.saving = "gathering";
    startTimer(turn, "overdue", OVERDUE_MS);
  }
}

function guessBefore(turn: Turn, trigger: string, shown: Value, form: Value): Value {
  const isPage = turn.program.edges.every((edge) => edge.trigger !== trigger);
  const answer = isPage ? own(turn.shown.snapshot.context, trigger) : undefined;
  const held = turn.boxes.get(trigger) ?? answer ?? undefined;
  return shown === undefined ? held : heldBefore(held, shown, form);
}

export function choose(turn: Turn, { trigger, path, mine, theirs }: Clash, side: string): void {
  const chosen = side === "mine" ? mine : theirs;
  const clashing = turn.typing.find(
    (typing) =>
      typing.trigger === trigger &&
      shownForm({ ...turn, typing: upTo(turn.typing, typing) }, trigger).clashes.some(
        (clash) => equal(clash.path, path) && equal(clash.mine, mine),
      ),
  );
  if (!clashing) return;
  const form = withField(clashing.form, path, chosen);
  const sent = clashing.sent.map((each) => each && withField(each, path, chosen));
  replace(turn, clashing.id, { form, sent, base: withField(clashing.base, path, theirs) });
  turn.boxes = new Map(turn.boxes).set(trigger, form);
}

function upTo(all: Typing[], last: Typing): Typing[] {
  return all.slice(0, all.indexOf(last) + 1);
}

export function replace(turn: Turn, id: string, changed: Partial<Typing>): void {
  turn.typing = turn.typing.map((each) => (each.id === id ? { ...each, ...changed } : each));
}

/** The server keeps the other value of a field that clashes, and this device keeps its own. */
function toStore(state: State, typing: Typing, form = typing.form): Value {
  return merge({ ...typing, form }, storedForm(state, typing.trigger), ({ theirs }) => theirs);
}

function differsFromStored(state: State, typing: Typing): boolean {
  // A save that got no reply may yet land, and only another write shuts it out.
  return (
    typing.sent.length > 0 || !equal(toStore(state, typing), storedForm(state, typing.trigger))
  );
}

export function typingToSave(state: State): Typing[] {
  return state.typing.filter((typing) => !typing.refusal && differsFromStored(state, typing));
}

/** The request that stores this value of the form. */
export function saveOf(turn: Turn, typing: Typing, value: Value, revision: number): Request {
  const { id, trigger, sent } = typing;
  if (!sent.some((each) => equal(each, value))) replace(turn, id, { sent: [...sent, value] });
  const form = toStore(turn, typing, value) ?? null;
  return { type: "form", trigger, form, revision, typingId: id };
}

/** Stores what it can at once, since the page may be closing. */
export function flush(turn: Turn): void {
  const { draft, link } = turn;
  if (!draft || link.phase === "barred" || link.phase === "displaced") return;
  for (const typing of typingToSave(turn)) {
    const isOnItsWay = typing.sent.some((each) => equal(each, typing.form));
    if (isOnItsWay || isAboutToBeCleared(turn, typing.trigger)) continue;
    turn.commands.push({
      type: "flush",
      request: saveOf(turn, typing, typing.form, draft.revision),
    });
  }
}

/** The server holds `stored`, under a revision that shuts out every earlier save. */
export function acknowledge(turn: Turn, id: string, stored: Value): void {
  const typing = turn.typing.find((each) => each.id === id);
  if (typing) replace(turn, id, { base: settledBase(typing, stored), sent: [] });
}

/** Drops the typing for forms that a step has since cleared: an answer, a commit or a reset. */
export function dropCleared(turn: Turn, isOwnStep: boolean): void {
  const { draft } = turn;
  if (!draft || !turn.typing.length) return;
  const isCleared = ({ trigger, revision = draft.revision }: Typing) =>
    revision < (own(draft.formsCleared, trigger) ?? 0) && !isAboutToBeCleared(turn, trigger);
  const lost = turn.typing.filter((each) => isCleared(each) && each.form && !each.isLeftOver);
  turn.typing = turn.typing
    .filter((each) => !isCleared(each))
    .map((each) => (each.revision === undefined ? { ...each, revision: draft.revision } : each));

  const isOver = turn.program.document.committed.includes(draft.snapshot.state);
  if (lost.length && !isOwnStep && !isOver) {
    const undone = lost.map(({ trigger, form }) => ({ trigger, input: form }));
    reportUndone(turn, ANSWERED_ELSEWHERE, undone);
  }
}

/** Forgets the typing that the server holds in full. */
export function dropStored(turn: Turn): void {
  if (!turn.draft) return;
  const isNeeded = (typing: Typing, position: number) =>
    differsFromStored(turn, typing) ||
    // It may undo an earlier entry, which is yet to be stored.
    turn.typing.slice(0, position).some(({ trigger }) => trigger === typing.trigger) ||
    shownForm({ ...turn, typing: [typing] }, typing.trigger).clashes.length > 0;
  if (!turn.typing.every(isNeeded)) {
    turn.typing = turn.typing.filter(isNeeded);
    dropStored(turn);
  }
}
