/** From JSON text or an object to a document. Python has checked all but its format. */

import { type Document, IR_FORMAT } from "./document.js";
import type { Value } from "./values.js";

/** A private copy of the document. */
export function loadDocument(source: string | object): Document {
  const document = readJson(source);
  const format = document?.irFormat;
  if (!Number.isInteger(format) || format < 1 || format > IR_FORMAT) {
    throw new Error(`This release reads irFormat 1 to ${IR_FORMAT}.`);
  }
  return document;
}

/** Parses a file's text, or copies what was parsed. Trimming takes off a byte order mark. */
export function readJson(source: string | object): Value {
  return JSON.parse(typeof source === "string" ? source.trim() : JSON.stringify(source));
}
