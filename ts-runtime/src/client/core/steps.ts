/** The steps that are shown at once, and wait in order for the server. */

import { equal } from "../../engine/operators.js";
import type { Rejected, Snapshot } from "../../engine/results.js";
import type { Document, Schema } from "../../ir/document.js";
import { readJson } from "../../ir/loading.js";
import { resolve } from "../../ir/schemas.js";
import { own } from "../../ir/values.js";
import type { Draft, Reply } from "../http.js";
import { refuseQueued, verdictOn } from "./decisions.js";
import type { Prediction } from "./prediction.js";
import { draftInView, wasReplacedMidPress } from "./presses.js";
import { reportUndone } from "./problems.js";
import { BUSY, CHANGED, OUTDATED } from "./refusals.js";
import { adopt, after, isShown, show } from "./showing.js";
import {
  needDraft,
  type Send,
  type Step,
  settle,
  type Turn,
  type Typing,
  type Unsent,
} from "./state.js";
import { boxesOf, clears, restoreTyping } from "./typing.js";

export function takeStep(turn: Turn, call: Send, prediction: Prediction): void {
  const { id, trigger, now } = call;
  const { edge, snapshot, setAside } = prediction;
  const { document } = turn.program;
  const isFinal = edge.reset || (turn.isLocal && document.committed.includes(edge.to));
  const kind = edge.page ? "page" : isFinal ? "reset" : "plain";
  const isCleared = (typing: Typing) => clears({ kind, trigger }, typing.trigger);
  const form = boxesOf(turn, trigger);
  const cleared = turn.typing.filter(isCleared);
  if (cleared.length) turn.typing = turn.typing.filter((typing) => !isCleared(typing));
  turn.boxes = new Map([...turn.boxes].filter(([name]) => !clears({ kind, trigger }, name)));

  if (turn.isLocal) {
    turn.shown = after(turn.shown, { kind, trigger }, prediction);
    settle(turn, [id], { ok: true, snapshot, setAside });
    return;
  }
  const seen = draftInView(turn);
  const saves = call.autosave && !isFinal && isSavable(document, turn.shown.snapshot, snapshot);
  const step: Step = {
    id,
    run: runInView(turn) ?? id,
    trigger,
    input: readJson([call.input])[0], // A copy, since a form library changes its values in place.
    takenAt: now,
    token: seen?.token,
    revision: seen?.revision ?? 0,
    kind,
    saves: saves ? snapshot : undefined,
    cleared,
    form,
  };
  turn.steps = [...turn.steps, step];
  needDraft(turn);
  if (isShown(turn, step)) turn.shown = after(turn.shown, step, prediction);
}

/** The run that a new step continues, which it may only if its maker has seen all of that run. */
function runInView(turn: Turn): string | undefined {
  if (wasReplacedMidPress(turn)) return undefined;
  const run = turn.steps.filter((step) => isShown(turn, step)).at(-1)?.run;
  const isUnseen = (step: Step) => step.run === run && step.kind !== "page" && !isShown(turn, step);
  return turn.steps.some(isUnseen) ? undefined : run;
}

/** Where `autosave` names fields, a save changes neither the state nor any other field. */
function isSavable({ autosave, states, $defs }: Document, from: Snapshot, to: Snapshot) {
  if (!Array.isArray(autosave)) return true;
  if (from.state !== to.state) return false;
  const { properties = {} } = resolve(own(states, to.state) as Schema, $defs);
  return Object.keys({ ...from.context, ...to.context }).every(
    (name) =>
      autosave.includes(name) ||
      own(properties, name)?.derived !== undefined ||
      equal(own(from.context, name), own(to.context, name)),
  );
}

export function onStepReply(turn: Turn, step: Step, reply: Reply): void {
  if (!turn.steps.some(({ id }) => id === step.id)) {
    // It was disowned meanwhile.
    const current = reply.ok ? reply : reply.current;
    if (current) adopt(turn, current, "elsewhere");
  } else if (reply.ok) {
    land(turn, step, reply);
  } else if (step.saves && reply.current && equal(step.saves, reply.current.snapshot)) {
    land(turn, step, reply.current); // The save had landed, and its reply was lost.
  } else if (step.saves && ["state-reserved", "draft-committed"].includes(reply.code)) {
    // Only its trigger can enter or leave a reserved state.
    turn.steps = turn.steps.map((each) => (each === step ? { ...step, saves: undefined } : each));
  } else {
    if (reply.current) adopt(turn, reply.current, "elsewhere");
    else turn.isStale = true;
    undo(turn, builtOn(turn, step), reply.code === BUSY.code ? BUSY : reply);
  }
}

/**
 * The reply may hold changes that came from elsewhere, before the step or, if the request was a
 * repeat, after it. So a later step moves to its token only if it has seen all that matters to it.
 */
function land(turn: Turn, step: Step, draft: Draft): void {
  const { lastStep, token, revision } = draft;
  const isLatest = !!step.saves || lastStep?.requestId === step.id;
  const takenOn = step.saves ? step.token : lastStep?.token;
  const hasSeen = (later: Step) =>
    isLatest &&
    later.run === step.run &&
    (later.token === takenOn || (later.kind === "page" && later.trigger === step.trigger));

  const before = turn.draft;
  turn.steps = turn.steps
    .filter(({ id }) => id !== step.id)
    .map((later) => (hasSeen(later) ? { ...later, token, revision } : later));
  // Whatever is typed there now was typed after the step.
  turn.typing = turn.typing.map((typing) =>
    clears(step, typing.trigger) ? { ...typing, revision: draft.revision } : typing,
  );
  // A decision that was sent on the same draft can no longer land.
  if (turn.decision?.phase === "watching" && takenOn === turn.decision.token) {
    turn.decision = undefined;
  }
  adopt(turn, draft, isLatest && takenOn === before?.token ? "own" : "elsewhere");
  settle(turn, [step.id], verdictOn(draft, before));
  turn.commands.push({ type: "announce" });
}

/** A step, and those that cannot stand without it. A page does not depend on another page. */
function builtOn(turn: Turn, step: Step): Step[] {
  const later = turn.steps.filter((each) => each.run === step.run && each.id !== step.id);
  if (step.kind !== "page") return [step, ...later];
  const first = later.findIndex(({ kind }) => kind !== "page");
  return first < 0 ? [step] : [step, ...later.slice(first)];
}

export function undo(turn: Turn, steps: Step[], refusal: Rejected): void {
  turn.steps = turn.steps.filter((waiting) => !steps.some(({ id }) => id === waiting.id));
  for (const step of [...steps].reverse()) restoreTyping(turn, step);
  show(turn, "elsewhere");
  refuseQueued(turn, refusal);
  const undone = steps.map(({ trigger, input }) => ({ trigger, input }));
  reportUndone(turn, refusal, undone);
  const ids = steps.map(({ id }) => id);
  settle(turn, ids, refusal);
}

/** Steps that were taken before any draft arrived stand only if it is what was shown. */
export function placeEarlySteps(turn: Turn, arrived: Draft, shownFirst: Snapshot): void {
  const early = turn.steps.filter((step) => step.token === undefined);
  if (!early.length) return;
  if (early.length === turn.steps.length && equal(arrived.snapshot, shownFirst)) {
    turn.steps = early.map((step) => ({
      ...step,
      token: arrived.token,
      revision: arrived.revision,
    }));
  } else {
    undo(turn, early, CHANGED);
  }
}

/** Takes on what another tab left unsent. */
export function takeOver(turn: Turn, ownerTag: string, unsent: Unsent): void {
  const { schemaHash, steps, typing } = unsent;
  turn.ownerTag ??= ownerTag;
  const isNew = (work: { id: string }, known: { id: string }[]) =>
    !known.some(({ id }) => id === work.id);
  const left = steps.filter((step) => isNew(step, turn.steps));
  const leftOver = typing
    .filter((each) => isNew(each, turn.typing))
    .map((each) => ({ ...each, isLeftOver: true, refusal: undefined }));
  turn.typing = [...leftOver, ...turn.typing];
  turn.steps = [...turn.steps, ...left];
  // An input may mean something else to another release, so the person has to send it again.
  const isOutdated = schemaHash !== turn.program.document.schemaHash;
  if (left.length && isOutdated) undo(turn, left, OUTDATED);
  else show(turn, "elsewhere");
}
