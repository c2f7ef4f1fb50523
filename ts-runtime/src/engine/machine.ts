/** The public face of the engine: total operations on snapshots. */

import { loadDocument } from "../ir/loading.js";
import { type FormMethods, formMethods } from "./forms/methods.js";
import type { Handlers } from "./handlers.js";
import { compileProgram, PROGRAM, type Program } from "./program.js";
import type { Progress } from "./progress.js";
import {
  internalError,
  type Rehydrated,
  type Rejected,
  type Snapshot,
  type Transitioned,
} from "./results.js";
import type { InputArguments, LooseSpec, Spec, TriggerOf } from "./spec.js";
import { canonicalJson, isInOrder } from "./wire.js";

type AdvanceArguments<Input> = InputArguments<Input, [options?: { now?: Date | undefined }]>;

/** A flow's definition. It holds no running state, so one serves a whole app. */
export interface Machine<S extends Spec = LooseSpec> extends FormMethods<S> {
  /** The name that its snapshots carry. */
  readonly id: S["id"];
  /** The version that its snapshots carry. Older ones are migrated by `rehydrate`. */
  readonly version: number;
  /** The fingerprint of its behaviour, if the IR has one. An exported IR always does. */
  readonly schemaHash: string | undefined;
  /** The snapshot that every flow starts from. */
  initial(): Snapshot<S>;
  /** Takes the first edge whose guards hold. Never throws, and changes nothing it is given. */
  advance<Trigger extends TriggerOf<S>>(
    snapshot: Snapshot<S>,
    trigger: Trigger,
    ...rest: AdvanceArguments<S["triggers"][Trigger]>
  ): Transitioned<S> | Rejected;
  /** Whether `advance` would succeed. */
  can<Trigger extends TriggerOf<S>>(
    snapshot: Snapshot<S>,
    trigger: Trigger,
    ...rest: AdvanceArguments<S["triggers"][Trigger]>
  ): boolean;
  /** The names with an edge out of the snapshot's state, in declared order. */
  triggers(snapshot: Snapshot<S>): TriggerOf<S>[];
  /**
   * The path through a journey, and what is left to answer. Any other state has no pages, and is
   * complete if it is committed. Throws for a snapshot that `advance` would not take.
   */
  progress(snapshot: Snapshot<S>, options?: { now?: Date | undefined }): Progress<S>;
  /** Reads a stored snapshot, migrating an older one. Never throws. */
  rehydrate(text: string | Uint8Array): Rehydrated<S> | Rejected;
  /** The canonical wire, which is the same in every engine. */
  serialize(snapshot: Snapshot<S>): string;
}

/**
 * A machine from an IR that Python wrote, as JSON text or an object.
 * Throws for another IR format, an unknown operator or a missing handler.
 */
export function machineFromIr<S extends Spec = LooseSpec>(
  ir: string | object,
  handlers?: Handlers,
): Machine<S>;
export function machineFromIr(ir: string | object, handlers: Handlers = {}): Machine {
  const document = loadDocument(ir);
  const { id, version, schemaHash } = document;
  const program = compileProgram(document, handlers);

  const advance: Machine["advance"] = (snapshot, trigger, input, options) => {
    try {
      return program.step(snapshot, trigger, input, options?.now)[1];
    } catch (error) {
      return internalError(error);
    }
  };

  const machine: Machine & { [PROGRAM]: Program } = {
    [PROGRAM]: program,
    ...formMethods(program),
    id,
    version,
    schemaHash,
    initial: () =>
      program.rehydrate(JSON.stringify({ machine: id, version, ...document.initial })).snapshot,
    advance,
    can: (...call) => advance(...call).ok,
    triggers(snapshot) {
      try {
        return [...(program.routesFrom(snapshot)?.keys() ?? [])];
      } catch {
        return [];
      }
    },
    progress(snapshot, options) {
      try {
        return program.progress(snapshot, options?.now);
      } catch (error) {
        throw new TypeError(internalError(error).message);
      }
    },
    rehydrate(text) {
      try {
        return program.rehydrate(text);
      } catch (error) {
        return internalError(error);
      }
    },
    serialize({ machine, version, state, context }) {
      // The envelope's order is fixed, not sorted.
      if (isInOrder(context)) return JSON.stringify({ machine, version, state, context });
      const opening = JSON.stringify({ machine, version, state }).slice(0, -1);
      return `${opening},"context":${canonicalJson(context)}}`;
    },
  };
  return machine;
}
