/** Ordinary steps, which are shown at once and then wait, in order, for the server's verdict. */

import { equal } from "../../engine/operators.js";
import type { Rejected, Snapshot } from "../../engine/results.js";
import type { Document, Schema } from "../../ir/document.js";
import { readJson } from "../../ir/loading.js";
import { resolve } from "../../ir/schemas.js";
import { own } from "../../ir/values.js";
import type { Draft, Reply } from "../http.js";
import { clearingWarning, knownForms, revisionSeen } from "./clearing.js";
import { refuseQueued, verdictOn } from "./decisions.js";
import { needDraft, type SendCall, settle, type Turn } from "./events.js";
import { isShown, receiveDraft, refreshShown, shownAfter, withWaitingSteps } from "./optimistic.js";
import type { Prediction } from "./prediction.js";
import { draftInView, wasReplacedMidPress } from "./presses.js";
import { report, reportUndone } from "./problems.js";
import { BUSY, CHANGED } from "./refusals.js";
import { makeRoomAfter, restoreSteps } from "./restoring.js";
import type { Request, Step, Typing } from "./state.js";
import { boxesOf, clears } from "./typing.js";

/** The codes with which the server refuses to save a snapshot that a trigger can still reach. */
const NEEDS_TRIGGER = ["state-reserved", "draft-committed"];

export function takeStep(turn: Turn, call: SendCall, prediction: Prediction): void {
  const { id, trigger, now } = call;
  const { edge, snapshot, setAside } = prediction;
  const { document } = turn.program;
  const clearsAllForms = edge.reset || (turn.isLocal && document.committed.includes(edge.to));
  let kind: Step["kind"] = "plain";
  if (edge.page) kind = "page";
  else if (clearsAllForms) kind = "reset";
  const boxes = boxesOf(turn, trigger);
  const known = knownForms(turn, (name) => clears({ kind, trigger }, name));
  const clearedTyping = clearForms(turn, { kind, trigger });

  if (turn.isLocal) {
    turn.shown = shownAfter(turn.shown, { kind, trigger }, prediction);
    settle(turn, [id], { ok: true, snapshot, setAside });
    return;
  }
  const stepsShown = turn.steps.filter((step) => isShown(turn, step));
  // A waiting answer hides whatever has happened to its page since, so a correction has seen no more.
  const corrected = stepsShown.find((step) => kind === "page" && step.trigger === trigger);
  const seen = corrected ?? draftInView(turn);
  const isSaved =
    call.autosave && kind === "plain" && isSavable(document, turn.shown.snapshot, snapshot);
  const chainsShown = stepsShown.map(({ chain }) => chain);
  const lastChain = chainsShown.at(-1);
  const step: Step = {
    id,
    chain: lastChain !== undefined && hasSeenChain(turn, lastChain) ? lastChain : id,
    chainsShown: [...new Set(chainsShown)],
    trigger,
    input: readJson([call.input])[0], // A copy, since a form library changes its values in place.
    takenAt: now,
    token: seen?.token,
    revision: seen?.revision ?? 0,
    kind,
    savedSnapshot: isSaved ? snapshot : undefined,
    clearedTyping,
    boxes,
    knownForms: known,
  };
  markCorrected(turn, step, snapshot);
  turn.steps = [...turn.steps, step];
  needDraft(turn);
  if (isShown(turn, step)) turn.shown = shownAfter(turn.shown, step, prediction);
}

/** Forgets the forms that a step clears, and gives the typing that was in them. */
function clearForms(turn: Turn, step: Pick<Step, "kind" | "trigger">): Typing[] {
  const cleared = turn.typing.filter(({ trigger }) => clears(step, trigger));
  if (cleared.length) turn.typing = turn.typing.filter((typing) => !cleared.includes(typing));
  turn.boxes = new Map([...turn.boxes].filter(([trigger]) => !clears(step, trigger)));
  return cleared;
}

/** A new step may continue a chain only if the person has seen all of that chain. */
function hasSeenChain(turn: Turn, chain: string): boolean {
  if (wasReplacedMidPress(turn)) return false;
  const steps = turn.steps.filter((step) => step.chain === chain);
  return steps.every((step) => step.kind === "page" || isShown(turn, step));
}

/**
 * Tells a correction, such as an address that is entered again, from a second item for a list. A
 * step corrects the last one with its trigger if the result no longer depends on that one's input.
 */
function markCorrected(turn: Turn, step: Step, result: Snapshot): void {
  const earlier = turn.steps.filter(({ trigger }) => trigger === step.trigger).at(-1);
  if (!earlier?.input || step.kind !== "plain" || !isShown(turn, earlier)) return;
  const changing = (changes: Partial<Step>) =>
    turn.steps.map((each) => (each === earlier ? { ...each, ...changes } : each));
  const steps = [...changing({ input: step.input }), step];
  if (equal(withWaitingSteps({ ...turn, steps }).snapshot, result)) {
    turn.steps = changing({ isCorrected: true });
  }
}

/** Where `autosave` names fields, a save may change neither the state nor any other field. */
function isSavable({ autosave, states, $defs }: Document, from: Snapshot, to: Snapshot): boolean {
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

export function stepRequest(step: Step, draft: Draft): Request {
  return { type: "step", step, token: step.token as string, revision: revisionSeenBy(step, draft) };
}

/** A step that clears typing names the revision up to which the person knew that typing. */
function revisionSeenBy(step: Step, draft: Draft): number | undefined {
  if (step.kind === "plain") return undefined;
  return revisionSeen(step.knownForms, draft, step.kind === "page" ? step.trigger : undefined);
}

export function onStepReply(turn: Turn, request: Request & { type: "step" }, reply: Reply): void {
  const step = turn.steps.find(({ id }) => id === request.step.id);
  const current = reply.ok ? reply : reply.current;
  if (!step) {
    // The step was erased or handed over while its request was under way.
    if (current) receiveDraft(turn, current, "elsewhere");
  } else if (reply.ok) {
    land(turn, step, reply);
  } else if (step.savedSnapshot && current && equal(step.savedSnapshot, current.snapshot)) {
    land(turn, step, current); // An earlier try had landed, and its reply was lost.
  } else if (step.savedSnapshot && NEEDS_TRIGGER.includes(reply.code)) {
    const asTrigger = { ...step, savedSnapshot: undefined };
    turn.steps = turn.steps.map((each) => (each === step ? asTrigger : each));
  } else {
    if (current) receiveDraft(turn, current, "elsewhere");
    else turn.isStale = true;
    // The tab's own save of a form may have landed unnoticed. The step then goes again.
    const revision = (current && revisionSeenBy(step, current)) ?? 0;
    const isOnlyBehind = revision > 0 && revision !== request.revision && isShown(turn, step);
    if (reply.code === "conflict" && isOnlyBehind) return;
    undo(turn, withDependants(turn, step), reply.code === BUSY.code ? BUSY : reply);
    // A waiting reset hides the forms, so the typing that stood in its way can be quoted only now.
    const warning = current?.token === step.token && step.kind === "reset" && clearingWarning(turn);
    if (warning) report(turn, warning, step.trigger);
  }
}

/**
 * The server has taken the step, and `draft` is its reply.
 *
 * That draft may also hold changes from elsewhere, made before the step or, if the request was a
 * retry, after it. So a later step moves on to the new token only if it depends on none of those.
 */
function land(turn: Turn, step: Step, draft: Draft): void {
  const { lastStep, token, revision } = draft;
  const isSave = step.savedSnapshot !== undefined;
  const isLatest = isSave || lastStep?.requestId === step.id;
  const landedOn = isSave ? step.token : lastStep?.token;
  const hasSeenAll = (later: Step) =>
    isLatest &&
    later.chain === step.chain &&
    (later.token === landedOn || (later.kind === "page" && later.trigger === step.trigger));

  const before = turn.draft;
  turn.steps = turn.steps
    .filter(({ id }) => id !== step.id)
    .map((later) => (hasSeenAll(later) ? { ...later, token, revision } : later));
  // Any typing in a form that the step clears was typed after the step, so it must survive it.
  turn.typing = turn.typing.map((typing) =>
    clears(step, typing.trigger) ? { ...typing, revision } : typing,
  );
  // A decision that was sent with the same token can no longer land.
  if (turn.decision?.phase === "watching" && landedOn === turn.decision.token) {
    turn.decision = undefined;
  }
  receiveDraft(turn, draft, isLatest && landedOn === before?.token ? "own" : "elsewhere");
  makeRoomAfter(turn, step);
  settle(turn, [step.id], verdictOn(draft, before));
  turn.commands.push({ type: "announce" });
}

/** A step, and the later ones that cannot stand without it. No page depends on another page. */
function withDependants(turn: Turn, refused: Step): Step[] {
  const failing = [refused];
  for (const step of turn.steps.slice(turn.steps.indexOf(refused) + 1)) {
    const dependsOn = (earlier: Step) =>
      step.kind === "page"
        ? earlier.kind !== "page" && earlier.chain === step.chain
        : earlier.chain === step.chain || step.chainsShown.includes(earlier.chain);
    if (failing.some(dependsOn)) failing.push(step);
  }
  return failing;
}

/** Takes back steps that were shown as taken. Their inputs become forms, and the person is told. */
export function undo(turn: Turn, steps: Step[], refusal: Rejected): void {
  const ids = steps.map(({ id }) => id);
  turn.steps = turn.steps.filter(({ id }) => !ids.includes(id));
  restoreSteps(turn, steps);
  refreshShown(turn, "elsewhere");
  refuseQueued(turn, refusal);
  const undone = steps.map(({ trigger, input }) => ({ trigger, input }));
  reportUndone(turn, refusal, undone);
  settle(turn, ids, refusal);
}

/** Steps that were taken before any draft arrived stand only if the draft is what was shown. */
export function placeEarlySteps(turn: Turn, arrived: Draft, shownFirst: Snapshot): void {
  const early = turn.steps.filter((step) => step.token === undefined);
  if (!early.length) return;
  if (early.length === turn.steps.length && equal(arrived.snapshot, shownFirst)) {
    const { token, revision } = arrived;
    turn.steps = early.map((step) => ({ ...step, token, revision }));
  } else {
    undo(turn, early, CHANGED);
  }
}
