/** Shows issues as the server does: in a summary that takes the focus, and beside their fields. */

import { FORM_MESSAGES, MESSAGES } from "../src/engine/wording/messages.js";
import { type Issue, translate } from "../src/index.js";
import { errorOf, fieldAt, inputsOf, rowsAround } from "./fields.js";
import type { Site } from "./site.js";

const OUR_TEMPLATES = new Set(Object.values({ ...MESSAGES, ...FORM_MESSAGES }).map(String));

export function showIssues(site: Site, form: HTMLFormElement, issues: readonly Issue[]): void {
  clearMended(form, []);
  const lines = issues.map((issue) => {
    const field = fieldAt(form, issue.path);
    const input = field ? mark(site, field, issue) : inputsOf(form)[0];
    const rows = field ? rowsAround(field) : [];
    const text = [...rows, messageOf(site, issue, field?.dataset.label)].join(": ");
    const link = Object.assign(document.createElement("a"), { href: `#${input?.id}`, text });
    return input ? link : text;
  });
  showSummary(site, lines);
}

export function showSummary({ say }: Site, lines: (Node | string)[]): void {
  const summary = document.getElementById("problems") as HTMLElement;
  const items = lines.map((line) => {
    const item = document.createElement("li");
    item.append(line);
    return item;
  });
  summary.querySelector("ul")?.replaceChildren(...items);
  if (summary.hidden) document.title = `${say("errors.prefix")} ${document.title}`;
  summary.hidden = false;
  summary.focus();
}

/** Removes the error from each field that has none of these issues. The summary stays. */
export function clearMended(form: HTMLFormElement, issues: readonly Issue[]): void {
  const stillWrong = new Set<Element | undefined>(issues.map(({ path }) => fieldAt(form, path)));
  for (const field of form.querySelectorAll(".invalid")) {
    if (stillWrong.has(field)) continue;
    field.classList.remove("invalid");
    errorOf(field)?.replaceChildren();
    errorOf(field)?.setAttribute("hidden", "");
    for (const input of typedIn(field)) input.removeAttribute("aria-invalid");
  }
}

/** Shows an issue beside its field, and returns the input that its link should focus. */
function mark(site: Site, field: HTMLElement, issue: Issue): HTMLElement | undefined {
  const prefix = Object.assign(document.createElement("span"), { className: "unseen" });
  prefix.append(`${site.say("errors.prefix")} `);
  const note = errorOf(field);
  note?.append(note.hasChildNodes() ? " " : prefix, messageOf(site, issue));
  note?.removeAttribute("hidden");
  field.classList.add("invalid");

  const part = issue.params?.part;
  const wrong = typedIn(field).filter(({ name }) => !part || name.endsWith(`.${part}`));
  for (const input of wrong) input.setAttribute("aria-invalid", "true");
  return wrong[0] ?? inputsOf(field)[0];
}

/** The inputs of a field that take `aria-invalid`. One radio or checkbox of several does not. */
function typedIn(field: Element): HTMLInputElement[] {
  if (field.matches(".radios, .checkboxes, .union")) return [];
  return inputsOf(field).filter((input) => input.closest("[data-field]") === field);
}

/** Our own messages name their field in the summary, but not when they are beside it. */
function messageOf({ machine, locale }: Site, issue: Issue, label?: string): string {
  const { field: _, ...others } = issue.params ?? {};
  const params = label ? { ...others, field: label } : others;
  const worded = OUR_TEMPLATES.has(String(issue.template)) ? { ...issue, params } : issue;
  return translate(machine, worded, { locale }).message;
}
