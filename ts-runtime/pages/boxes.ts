/** Converts between a form's inputs and its "boxes": their text, nested as the server stores it. */

import type { FieldDescription } from "../src/index.js";
import { isPlain, type JsonObject, type Value } from "../src/ir/values.js";

type Input = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export function readBoxes(form: HTMLFormElement, description: FieldDescription): JsonObject {
  const data = new FormData(form);
  const textsOf = (name: string) =>
    data.getAll(name).filter((each) => typeof each === "string" && each !== "");

  /** An unticked checkbox is left out, as a browser leaves it out. */
  function group(fields: FieldDescription[], name: string): JsonObject {
    const present = fields.filter(
      (field) => field.kind !== "boolean" || data.has(joined(name, field.name)),
    );
    return Object.fromEntries(
      present.map((field) => [field.name, read(field, joined(name, field.name))]),
    );
  }

  function read(field: FieldDescription, name: string): Value {
    if (field.kind === "group" || field.kind === "date") return group(field.fields, name);
    if (field.kind === "choices") return textsOf(name);
    if (field.item) {
      const rows = [];
      while (data.has(joined(name, rows.length))) {
        rows.push(read(field.item, joined(name, rows.length)));
      }
      return rows;
    }
    if (field.tag) {
      return Object.fromEntries([
        [field.tag, textsOf(joined(name, field.tag))[0] ?? ""],
        ...field.choices.map(({ value, fields }) => [
          `@${value}`,
          group(fields, joined(name, `@${value}`)),
        ]),
      ]);
    }
    return textsOf(name)[0] ?? "";
  }

  return group(description.fields, "");
}

/**
 * Changes just those inputs in which `to` differs from `from`.
 *
 * Returns false if the page needs other inputs, as when a row or a file was added or removed.
 */
export function writeChanges(form: HTMLFormElement, from: Value, to: Value): boolean {
  const [before, after] = [byName(form, from), byName(form, to)];
  let isComplete = true;
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const texts = after.get(name);
    if (JSON.stringify(texts) === JSON.stringify(before.get(name))) continue;
    const inputs = inputsNamed(form, name);
    const isRow = !(before.has(name) && texts) && /\.\d+$/.test(name);
    if (!inputs.length || isRow) isComplete = false;
    for (const input of inputs) write(input, texts ?? []);
  }
  return isComplete;
}

/** The inputs of this name that a person can type in or tick. */
export function inputsNamed(form: HTMLFormElement, name: string): Input[] {
  const selector = `[name="${CSS.escape(name)}"]:not([type=hidden], [type=file])`;
  return [...form.querySelectorAll<Input>(selector)];
}

export function isTickable(input: Input): input is HTMLInputElement {
  return input.type === "radio" || input.type === "checkbox";
}

function write(input: Input, texts: string[]): void {
  if (isTickable(input)) input.checked = texts.includes(input.value);
  else if (input.value !== (texts[0] ?? "")) input.value = texts[0] ?? "";
}

/** Flattens boxes into the texts that each input's name would be posted with. */
export function byName(form: HTMLFormElement, box: Value, name = ""): Map<string, string[]> {
  const isRows = Array.isArray(box) && !inputsNamed(form, name).length;
  if (!isRows && !isPlain(box)) {
    const texts = [box ?? ""].flat().map(String);
    return new Map([[name, texts.filter(Boolean)]]);
  }
  const inside = Object.entries(box).flatMap(([key, inner]) => [
    ...byName(form, inner, joined(name, key)),
  ]);
  return new Map([[name, []], ...inside]);
}

function joined(name: string, step: string | number): string {
  return name ? `${name}.${step}` : `${step}`;
}
