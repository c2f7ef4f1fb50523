/** Writes canonical JSON (RFC 8785), byte for byte as the Python engine does. */

import {
  ARRAY,
  isPlain,
  isScalarBit,
  NotJsonError,
  typeBit,
  type Value,
  wireOrder,
} from "../ir/values.js";
import type { Snapshot } from "./results.js";

/**
 * The RFC 8785 text of a JSON value. A lone surrogate is escaped, and an undefined field left out.
 * Throws for what is not JSON, such as NaN or a Set.
 */
export function canonicalJson(value: unknown): string {
  if (isInOrder(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${Array.from(value, canonicalJson).join(",")}]`;
  if (!isPlain(value)) throw new NotJsonError("a value is not JSON");
  const object = value as Record<string, unknown>;
  const members = wireOrder(object)
    .filter((key) => object[key] !== undefined)
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(object[key])}`);
  return `{${members.join(",")}}`;
}

/** A snapshot's wire. The envelope's keys have a fixed order, and only the context's are sorted. */
export function serialize({ machine, version, state, context }: Snapshot): string {
  if (isInOrder(context)) return JSON.stringify({ machine, version, state, context });
  const unclosedEnvelope = JSON.stringify({ machine, version, state }).slice(0, -1);
  return `${unclosedEnvelope},"context":${canonicalJson(context)}}`;
}

/** Whether a value is JSON with all of its keys sorted, so that the native writer can take it. */
function isInOrder(value: Value): boolean {
  const bit = typeBit(value);
  if (isScalarBit(bit)) return true;
  if (bit === ARRAY) {
    for (const item of value) if (!isInOrder(item)) return false;
    return true;
  }
  if (!isPlain(value)) return false;
  let previous = "";
  for (const key in value) {
    if (key < previous || !isInOrder(value[key])) return false;
    previous = key;
  }
  return true;
}
