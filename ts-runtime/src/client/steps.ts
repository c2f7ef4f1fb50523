/** The steps that are shown, and that the server has yet to answer. */

import { equal } from "../engine/operators.js";
import type { Program } from "../engine/program.js";
import type { Rejected, Snapshot, Transitioned } from "../engine/results.js";
import type { Document, Schema } from "../ir/document.js";
import { readJson } from "../ir/loading.js";
import { resolve } from "../ir/schemas.js";
import { own, type Value } from "../ir/values.js";
import type { Client, Reply } from "./http.js";
import type { Prediction } from "./prediction.js";

/** Half-typed input that the server does not hold yet, by trigger. */
export type Typing = Map<string, Value>;

export interface Step extends Prediction {
  input: Value;
  requestId: string;
  /** Whether it goes as a whole snapshot. */
  saves: boolean | undefined;
  /** Whether it clears the forms, as a reset or a commit does. */
  clears: boolean;
  /** The typing that it cleared when it was shown. */
  cleared?: [string, Value][];
  verdict: Promise<Transitioned | Rejected>;
  settle: (verdict: Transitioned | Rejected) => void;
}

export function stepOf(
  program: Program,
  before: Snapshot,
  prediction: Prediction,
  input: unknown,
  autosave: boolean | undefined,
): Step {
  const { edge } = prediction;
  const clears = edge.reset || program.document.committed.includes(edge.to);
  const step = {
    ...prediction,
    input: copy(input),
    requestId: crypto.getRandomValues(new Int32Array(4)).join(),
    clears,
    saves:
      autosave &&
      !clears &&
      !prediction.awaitsServer &&
      isSavable(program.document, before, prediction.snapshot),
  } as Step;
  step.verdict = new Promise((settle) => {
    step.settle = settle;
  });
  return step;
}

/** Where `autosave` names fields, a save changes neither the state nor any other field. */
function isSavable({ autosave, states, $defs }: Document, before: Snapshot, after: Snapshot) {
  if (!Array.isArray(autosave)) return true;
  if (before.state !== after.state) return false;
  const { properties = {} } = resolve(own(states, after.state) as Schema, $defs);
  return Object.keys({ ...before.context, ...after.context }).every(
    (name) =>
      autosave.includes(name) ||
      own(properties, name)?.derived !== undefined ||
      equal(own(before.context, name), own(after.context, name)),
  );
}

/** Asks the server to take a step. It is safe to ask again with the same token. */
export function post(client: Client, id: string, step: Step, token: string): Promise<Reply> {
  const { edge, input, requestId, snapshot } = step;
  const { trigger } = edge;
  return edge.effect
    ? client.send(id, { trigger, token, request: input })
    : step.saves
      ? client.save(id, { snapshot, token })
      : client.advance(id, { trigger, input, token, requestId });
}

/** Refuses every step, as each was built on the one before. Their input becomes typing. */
export function undo(steps: Step[], typing: Typing, refusal: Rejected): void {
  for (const { edge, input, cleared = [], settle } of steps.splice(0).reverse()) {
    // An effect's request may be a card's number, which is not to be stored.
    if (input && !edge.effect) cleared.push([edge.trigger, input]);
    for (const [trigger, form] of cleared) typing.set(trigger, typing.get(trigger) ?? form);
    settle(refusal);
  }
}

/** A form library changes its values in place, and a retry has to send what the first try did. */
export function copy(value: unknown): Value {
  return readJson([value])[0] ?? undefined;
}
