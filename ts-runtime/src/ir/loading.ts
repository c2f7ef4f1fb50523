/** Loads an IR document. Only its format is checked here, since Python checked the rest on export. */

import { type Document, IR_FORMAT } from "./document.js";
import type { Value } from "./values.js";

/** A private copy of the document. Throws if it has a format that this release does not read. */
export function loadDocument(source: string | object): Document {
  const document = readJson(source);
  const format = document?.irFormat;
  if (!Number.isInteger(format) || format < 1 || format > IR_FORMAT) {
    throw new Error(`This release reads irFormat 1 to ${IR_FORMAT}.`);
  }
  return document;
}

/** Parses JSON text, which may start with a byte order mark, or copies a value through JSON. */
export function readJson(source: string | object): Value {
  return JSON.parse(typeof source === "string" ? source.trim() : JSON.stringify(source));
}
