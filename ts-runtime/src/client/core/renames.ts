/**
 * Applies a deploy's renames and drops of questions to work that waited in the outbox meanwhile.
 *
 * The server does the same to the forms that it holds, in `trax_sm/engine/renames.py`.
 */

import { stepsFrom } from "../../engine/migrations.js";
import type { Document, Edit } from "../../ir/document.js";
import { has, isPlain, put, type Value } from "../../ir/values.js";
import type { Undone } from "../view.js";
import type { Step, Typing, Unsent } from "./state.js";

/** The work under today's names, and the answers and typing for pages that no longer exist. */
export function migrateUnsent(
  document: Document,
  unsent: Unsent,
): { unsent: Unsent; dropped: Undone[] } {
  const edits = stepsFrom(document, unsent.version).flatMap((step) => step.edits ?? []);
  if (!edits.length) return { unsent, dropped: [] };

  /** The trigger's new name and the form's new content, or nothing if the page was dropped. */
  function migrate(trigger: string, form: Value): [string, Value] | undefined {
    const byTrigger = { [trigger]: structuredClone(form) };
    for (const edit of edits) renameBox(byTrigger, edit);
    return Object.entries(byTrigger)[0];
  }
  const migrated = (trigger: string, form: Value) => migrate(trigger, form)?.[1];

  const dropped: Undone[] = [];
  function migrateForm<Kept extends Pick<Typing, "trigger" | "form">>(kept: Kept): Kept[] {
    const [trigger, form] = migrate(kept.trigger, kept.form) ?? [];
    if (trigger !== undefined) return [{ ...kept, trigger, form }];
    if (kept.form) dropped.push({ trigger: kept.trigger, input: kept.form });
    return [];
  }
  function migrateTyping(typing: Typing): Typing[] {
    const base = migrated(typing.trigger, typing.base);
    const sent = typing.sent.map((form) => migrated(typing.trigger, form));
    return migrateForm({ ...typing, base, sent });
  }
  function migrateStep(step: Step): Step[] {
    const boxes = migrated(step.trigger, step.boxes);
    return migrateForm({ trigger: step.trigger, form: step.input }).map(({ trigger, form }) => {
      const clearedTyping = step.clearedTyping.flatMap(migrateTyping);
      return { ...step, trigger, input: form, boxes, clearedTyping };
    });
  }

  const steps = unsent.steps.flatMap(migrateStep);
  const typing = unsent.typing.flatMap(migrateTyping);
  const queuedForms = unsent.queuedForms.flatMap(migrateForm);
  return { unsent: { ...unsent, steps, typing, queuedForms }, dropped };
}

/**
 * Makes one edit, in place, in a form of any shape that `parseForm` reads. A box's name may have
 * dots, a row may go by its number, and a union's branch by its tag, as `@card`.
 */
export function renameBox(form: Value, { path, to }: Pick<Edit, "path" | "to">): void {
  if (Array.isArray(form)) {
    for (const row of form) renameBox(row, { path, to });
    return;
  }
  if (!isPlain(form)) return;
  const isQuestion = (part: string) => path.includes(part) || !/^(\d+$|@)/.test(part);
  for (const name of Object.keys(form)) {
    const parts = name.split(".");
    // The positions, in the box's name, of the parts that are to be compared with the path.
    const places = [...parts.keys()].filter((at) => isQuestion(parts[at] as string));
    const compared = places.slice(0, path.length);
    if (compared.some((at, depth) => parts[at] !== path[depth])) continue;

    if (compared.length < path.length) {
      renameBox(form[name], { path: path.slice(compared.length), to });
    } else if (to === null) {
      delete form[name];
    } else {
      parts[compared.at(-1) as number] = to;
      const renamed = parts.join(".");
      if (has(form, renamed)) continue; // Nothing is ever overwritten.
      put(form, renamed, form[name]);
      delete form[name];
    }
  }
}
