/** Snapshots, issues and the results of the engine's operations, and how a refusal is thrown. */

import type { Json, JsonObject, Path, Value } from "../ir/values.js";
import type { Template } from "../ir/wording.js";
import type { LooseSpec, PageOf, Spec, StateOf } from "./spec.js";

/** The whole of one running flow, as plain data. Checking `state` narrows `context`. */
export type Snapshot<S extends Spec = LooseSpec> = {
  [State in StateOf<S>]: {
    machine: S["id"];
    version: number;
    state: State;
    context: S["states"][State];
  };
}[StateOf<S>];

/** One thing wrong with one field. Programs may rely on `path` and `code`. `message` is for people. */
export interface Issue {
  path: Path;
  code: string;
  message: string;
  /** What the message is about, such as the `limit`. */
  params: JsonObject;
  /** The message before it was translated and filled in, or null if there was nothing to do. */
  template: Template | null;
}

/** A form was read, and `input` is valid for its trigger. */
export interface Parsed<Input = JsonObject> {
  ok: true;
  input: Input;
}

/** Answers by page. One from an older version need not fit its page's type. */
export type SetAside<S extends Spec = LooseSpec> = { [Page in PageOf<S>]?: Json };

/** An edge was taken, and `snapshot` is where it led. */
export interface Transitioned<S extends Spec = LooseSpec> {
  ok: true;
  snapshot: Snapshot<S>;
  /** The answers that the step took out of a journey's context. */
  setAside: SetAside<S>;
}

/** Stored text was read, migrated if it was old, and found valid. */
export interface Rehydrated<S extends Spec = LooseSpec> {
  ok: true;
  snapshot: Snapshot<S>;
  /** The stored answers that are now off the path or refused. */
  setAside: SetAside<S>;
}

/** An operation was refused. Programs may rely on `code`. `message` is for people. */
export interface Rejected {
  ok: false;
  code: string;
  message: string;
  issues: Issue[];
}

export function rejected(code: string, message: string, issues: Issue[] = []): Rejected {
  return { ok: false, code, message, issues };
}

const refusals = new WeakSet();

/**
 * Throws a refusal up to the public method that returns it. It is no Error, since a stack trace
 * would cost more than the rest of the step.
 */
export function refuse(code: string, message: string, issues?: Issue[]): never {
  const refusal = rejected(code, message, issues);
  refusals.add(refusal);
  throw refusal;
}

export function isRefusal(error: Value): error is Rejected {
  return refusals.has(error);
}

/**
 * The refusal for anything that was thrown. A refusal stays as it is, and all else becomes an
 * `internal-error` without its own text, which may quote a context.
 */
export function internalError(error: Value): Rejected {
  return isRefusal(error) ? error : rejected("internal-error", "The machine's logic failed.");
}

// It is made only once, since a stack trace costs more than many steps.
const FAULT = new RangeError();

/** Ends an expression that has no value, or a fast check that gives up. */
export function fault(): never {
  throw FAULT;
}
