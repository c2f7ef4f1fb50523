/** Fills in the templates of messages, with no regard to any locale. */

import { type Json, own } from "../../ir/values.js";
import type { Template } from "../../ir/wording.js";
import { canonicalJson } from "../wire.js";

/** A template's own text: its singular if `count` is 1, and otherwise its plural. */
export function untranslated(template: Template, count?: Json): string {
  const [singular = "", plural = singular] = [template].flat();
  return count === 1 ? singular : plural;
}

/** Replaces each `{name}` by its value. Braces around any other name stay, as do those in a value. */
export function filled(text: string, values: Record<string, string>): string {
  return text.replace(/\{(\w+)\}/g, (placeholder, name) => own(values, name) ?? placeholder);
}

/** A scalar as a box holds it. */
export function asText(value: Json): string {
  return typeof value === "string" ? value : canonicalJson(value);
}
