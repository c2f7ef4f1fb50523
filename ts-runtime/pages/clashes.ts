/** Shows both versions of a field that two people have changed, until one is chosen. */

import type { Clash, Flow } from "../src/client/index.js";
import type { Value } from "../src/ir/values.js";
import { byName, inputsNamed, isTickable } from "./boxes.js";
import { fieldAt, inputsOf } from "./fields.js";
import type { Notation } from "./notation.js";

export function showClashes(
  form: HTMLFormElement,
  clashes: Clash[],
  choose: Flow["choose"],
  asShown: Notation["asShown"],
): void {
  const template = document.querySelector<HTMLTemplateElement>("template#clash");
  for (const old of form.querySelectorAll(".clash")) old.remove();
  for (const clash of clashes) {
    const panel = template?.content.firstElementChild?.cloneNode(true) as HTMLElement;
    const field = fieldAt(form, clash.path) ?? form;
    for (const side of ["mine", "theirs"] as const) {
      const version = panel.querySelector(`[data-side=${side}]`);
      const text = inWords(form, clash.path.join("."), asShown(clash[side], clash.path));
      if (text) version?.querySelector(".typed")?.replaceChildren(text);
      version?.querySelector("button")?.addEventListener("click", () => {
        choose(clash, side);
        inputsOf(field)[0]?.focus();
      });
    }
    field.append(panel);
  }
}

function inWords(form: HTMLFormElement, name: string, box: Value): string {
  const words = [...byName(form, box, name)].flatMap(([inner, texts]) =>
    texts.map((text) => labelOf(form, inner, text) ?? text),
  );
  return words.join("\n");
}

/** The label of a choice, or the name of a file, to show in place of its stored value. */
function labelOf(form: HTMLFormElement, name: string, text: string): string | undefined {
  if (fieldAt(form, [name])?.matches(".upload")) return JSON.parse(text).name;
  const choices = inputsNamed(form, name).flatMap((input): { value: string; label?: string }[] => {
    if (input instanceof HTMLSelectElement) return [...input.options];
    const label = input.labels?.[0]?.textContent.trim() ?? "";
    return isTickable(input) ? [{ value: input.value, label }] : [];
  });
  return choices.find(({ value }) => value === text)?.label;
}
