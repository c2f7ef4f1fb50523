/** The public face of the engine: a machine, whose methods return their refusals. */

import { loadDocument } from "../ir/loading.js";
import { combineFeatures, type Features } from "./features.js";
import type { Handlers } from "./handlers.js";
import { compileProgram, PROGRAM, type Program } from "./program.js";
import type { Progress } from "./progress.js";
import { rehydrate } from "./rehydration.js";
import {
  internalError,
  type Rehydrated,
  type Rejected,
  type Snapshot,
  type Transitioned,
} from "./results.js";
import type { InputArguments, LooseSpec, Spec, TriggerOf } from "./spec.js";
import { progressOf, routesFrom, takeEdge } from "./transitions.js";
import { serialize } from "./wire.js";

type AdvanceArguments<Input> = InputArguments<Input, [options?: { now?: Date | undefined }]>;

/** A flow's definition. It holds no running state, so one serves a whole app. */
export interface Machine<S extends Spec = LooseSpec> {
  /** The name that its snapshots carry. */
  readonly id: S["id"];
  /** The version that its snapshots carry. Older ones are migrated by `rehydrate`. */
  readonly version: number;
  /** The fingerprint of its behaviour, if the IR has one. An exported IR always does. */
  readonly schemaHash: string | undefined;
  /** The snapshot that every flow starts from. */
  initial(): Snapshot<S>;
  /**
   * Takes the first edge for the trigger whose guards hold, and gives the new snapshot or a refusal.
   * It never throws, changes nothing that it is given, and shares no data with its arguments.
   */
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
  /** The triggers and pages that have an edge out of the snapshot's state, in declared order. */
  triggers(snapshot: Snapshot<S>): TriggerOf<S>[];
  /**
   * The path through a journey, and what is left to answer. Any other state has no pages, and is
   * complete if it is committed. Throws for a snapshot that `advance` would not take.
   */
  progress(snapshot: Snapshot<S>, options?: { now?: Date | undefined }): Progress<S>;
  /** Reads and checks a stored snapshot, and migrates one of an older version. It never throws. */
  rehydrate(text: string | Uint8Array): Rehydrated<S> | Rejected;
  /** The snapshot as canonical JSON text, which is the same in every engine, byte for byte. */
  serialize(snapshot: Snapshot<S>): string;
}

/** A machine with just these features of the engine. Throws if the IR uses any other. */
export function buildMachine(
  ir: string | object,
  features: readonly Partial<Features>[],
  handlers: Handlers = {},
): Machine {
  const document = loadDocument(ir);
  const program = compileProgram(document, combineFeatures(features), handlers);
  const { id, version, schemaHash } = document;
  const initialText = JSON.stringify({ machine: id, version, ...document.initial });

  const advance: Machine["advance"] = (snapshot, trigger, input, options) => {
    try {
      return takeEdge(program, snapshot, trigger, input, options?.now).result;
    } catch (error) {
      return internalError(error);
    }
  };

  const machine: Machine & { [PROGRAM]: Program } = {
    [PROGRAM]: program,
    id,
    version,
    schemaHash,
    initial: () => rehydrate(program, initialText).snapshot,
    advance,
    can: (...call) => advance(...call).ok,
    triggers(snapshot) {
      try {
        return [...(routesFrom(program, snapshot)?.keys() ?? [])];
      } catch {
        return [];
      }
    },
    progress(snapshot, options) {
      try {
        return progressOf(program, snapshot, options?.now);
      } catch (error) {
        throw new TypeError(internalError(error).message);
      }
    },
    rehydrate(text) {
      try {
        return rehydrate(program, text);
      } catch (error) {
        return internalError(error);
      }
    },
    serialize,
  };
  return machine;
}
