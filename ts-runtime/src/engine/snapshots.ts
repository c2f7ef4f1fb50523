/** The envelope of a snapshot: the machine, version and state that stand around its context. */

import type { Document } from "../ir/document.js";
import { type JsonObject, OBJECT, typeBit, type Value } from "../ir/values.js";
import { refuse, type Snapshot, type Transitioned } from "./results.js";

/** Whether a value has the four fields of a snapshot, each of the right type. */
export function isEnvelope(snapshot: Value): snapshot is Snapshot {
  try {
    return (
      typeof snapshot.machine === "string" &&
      typeof snapshot.state === "string" &&
      typeBit(snapshot.context) === OBJECT &&
      Number.isSafeInteger(snapshot.version)
    );
  } catch {
    return false; // The value is null, or one of its getters threw.
  }
}

export function checkMachine({ id }: Document, snapshot: Snapshot): void {
  if (snapshot.machine !== id) {
    refuse("unknown-machine", `The snapshot is not one of the machine ${id}.`);
  }
}

export function refuseUnknownState({ id }: Document): never {
  refuse("unknown-state", `The snapshot's state is not one of ${id}.`);
}

export function refuseVersion({ version }: Document, storedVersion: number): never {
  refuse("version-mismatch", `Version ${storedVersion} cannot be brought to version ${version}.`);
}

/** The result of a step or a rehydration that ends in this state, with this valid context. */
export function succeeded(
  { id, version }: Document,
  state: string,
  context: JsonObject,
  setAside: JsonObject,
): Transitioned {
  return { ok: true, snapshot: { machine: id, version, state, context }, setAside };
}
