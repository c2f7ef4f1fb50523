// The forms that people fill in. Every text that they type is different, so each can be followed.

import type { Value } from "../../src/ir/values.js";

export const PAGES = ["who", "where"];
export const FORMS = [...PAGES, "Add"];

/** The names of a form's two text boxes. The second release renames one of them. */
export function textBoxes(trigger: string, version: number): [string, string] {
  return ["a", trigger === "who" && version === 2 ? "c" : "b"];
}

export function newText(time: number): string {
  return `text-${time}`;
}

/** Every typed text in a value, at any depth. */
export function textsIn(value: Value): string[] {
  if (typeof value === "string") return value.startsWith("text-") ? [value] : [];
  return value && typeof value === "object" ? Object.values(value).flatMap(textsIn) : [];
}
