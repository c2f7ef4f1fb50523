/**
 * Reads a stored snapshot, with every check in the order that docs/ir.md gives for `rehydrate`.
 *
 * It throws its refusals. The method of `Machine` catches and returns them.
 */

import { type JsonObject, MAX_DEPTH, type Value } from "../ir/values.js";
import { admitContext, adoptOrRefuse } from "./admission.js";
import type { Program } from "./program.js";
import { type Rehydrated, refuse } from "./results.js";
import {
  checkMachine,
  isEnvelope,
  refuseUnknownState,
  refuseVersion,
  succeeded,
} from "./snapshots.js";
import { FRESH, STORED } from "./validation.js";
import type { Validator } from "./validators.js";

const ENVELOPE_FIELDS = 4;

/** A valid snapshot at the current version, from stored text or its UTF-8 bytes. */
export function rehydrate(program: Program, text: string | Uint8Array): Rehydrated {
  const stored = parse(text);
  try {
    return restore(program, stored);
  } catch (error) {
    // A snapshot that could not have been stored is malformed, whatever else is wrong with it.
    adoptOrRefuse("snapshot", stored, MAX_DEPTH);
    throw error;
  }
}

function parse(text: string | Uint8Array): Value {
  try {
    if (typeof text === "string") return JSON.parse(text);
    return JSON.parse(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(text));
  } catch {
    refuse("malformed", "The snapshot is not JSON that can be stored.");
  }
}

/** `stored` has just been parsed, so it is changed in place and not copied. */
function restore(program: Program, stored: Value): Rehydrated {
  const { document, migrate } = program;
  if (!isEnvelope(stored) || Object.keys(stored).length !== ENVELOPE_FIELDS) {
    refuse("malformed", "A snapshot has just machine, version, state and context.");
  }
  checkMachine(document, stored);
  if (stored.version !== document.version) {
    if (!migrate) refuseVersion(document, stored.version);
    // A migration may drop a field without checking it, so the whole snapshot is checked first.
    const { state, context, setAside } = migrate(adoptOrRefuse("snapshot", stored, MAX_DEPTH));
    return succeeded(document, state, context, setAside);
  }
  const validator = program.storedStates.get(stored.state) ?? refuseUnknownState(document);
  return withoutOffPathAnswers(
    program,
    stored.state,
    admitContext(validator, stored.context, STORED),
  );
}

function withoutOffPathAnswers(program: Program, state: string, stored: JsonObject): Rehydrated {
  const { document, journeys, states } = program;
  const pruned = journeys.get(state)?.pruneStored(stored);
  if (!pruned || pruned.context === stored) return succeeded(document, state, stored, {});
  // Derived fields may have read the answers that are gone.
  const context = admitContext(states.get(state) as Validator, pruned.context, FRESH);
  return succeeded(document, state, context, pruned.setAside);
}
