/**
 * Converts the separators in typed numbers, since unfinished typing is stored with English ones.
 *
 * trax_sm/pages/notation.py does the same on the server, and says why.
 */

import type { FieldDescription, Locale } from "../src/index.js";
import { isPlain, type Value } from "../src/ir/values.js";

const ENGLISH_MARKS = [".", ",", "\u00b7"];
const FULL_WIDTH: Record<string, string> = { "\uff0c": ",", "\uff0e": "." };

export interface Notation {
  asKept(boxes: Value): Value;
  /** `path` leads to these boxes, if they are only a part of the form. */
  asShown(boxes: Value, path?: readonly string[]): Value;
}

export function notationOf(form: FieldDescription, { decimal, group }: Locale): Notation {
  // The two lists are permutations of each other, so that the conversion can be undone.
  const shown = [...new Set([decimal, group, ...ENGLISH_MARKS])];
  const kept = [...new Set([...ENGLISH_MARKS, decimal, group])];
  return {
    asKept: (boxes) =>
      inNumbers(form, boxes, (mark) => kept[shown.indexOf(FULL_WIDTH[mark] ?? mark)]),
    asShown: (boxes, path = []) =>
      inNumbers(path.reduce(partOf, form), boxes, (mark) => shown[kept.indexOf(mark)]),
  };
}

type Part = Pick<FieldDescription, "kind" | "fields"> & Partial<FieldDescription>;

function inNumbers(
  field: Part | undefined,
  box: Value,
  exchange: (mark: string) => string | undefined,
): Value {
  if (!field) return box;
  if (Array.isArray(box)) return box.map((row) => inNumbers(partOf(field, ""), row, exchange));
  if (isPlain(box)) {
    const inside = (name: string) => inNumbers(partOf(field, name), box[name], exchange);
    return Object.fromEntries(Object.keys(box).map((name) => [name, inside(name)]));
  }
  if (box == null || !["integer", "number", "money"].includes(field.kind)) return box;
  return [...String(box)].map((each) => exchange(each) ?? each).join("");
}

/** A list's row, a union's branch or a group's field. */
function partOf(field: Part | undefined, name: string): Part | undefined {
  const branch = field?.choices?.find(({ value }) => `@${value}` === name);
  if (branch) return { kind: "group", fields: branch.fields };
  return field?.item ?? field?.fields.find((each) => each.name === name);
}
