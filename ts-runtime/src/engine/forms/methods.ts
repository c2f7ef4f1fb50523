/** The methods of `Machine` that are about forms and words. */

import { readJson } from "../../ir/loading.js";
import { isPlain, type JsonObject, type Value } from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import type { Program } from "../program.js";
import type { Progress } from "../progress.js";
import { type Issue, type Parsed, type Rejected, rejected } from "../results.js";
import type { Boxes, LooseSpec, Sent, Spec, TriggerOf } from "../spec.js";
import { translate, translateRefusal } from "../wording/translation.js";
import { describe, type FieldDescription } from "./descriptions.js";
import { type Form, sourceLocale } from "./form.js";
import { formatGroup } from "./formatting.js";
import { parseForm } from "./parsing.js";
import { type Summary, summarize } from "./summaries.js";

/** `locale` is one of the files that export wrote. By default it is that of the source text. */
export interface LocaleOption {
  locale?: Locale | undefined;
}

export interface FormMethods<S extends Spec = LooseSpec> {
  /** What a page needs to draw a trigger's form: a group, whose `fields` are the questions. */
  describe(trigger: TriggerOf<S>, options?: LocaleOption): FieldDescription;
  /**
   * Reads what a form holds into the trigger's input, or into issues at its fields. `typed` is an
   * object, a FormData, or other pairs of a name and a value. Never throws, and runs no guard.
   */
  parseForm<Trigger extends TriggerOf<S>>(
    trigger: Trigger,
    typed: unknown,
    options?: LocaleOption & { now?: Date | undefined },
  ): Parsed<Sent<S, Trigger>> | Rejected;
  /**
   * The boxes that `parseForm` reads as this answer. With none, a new form's boxes.
   * `plainHtml` gives only text: a date in three boxes, and boxes for each branch of a union.
   */
  formatForm<Trigger extends TriggerOf<S>>(
    trigger: Trigger,
    answer?: unknown,
    options?: LocaleOption & { plainHtml?: false | undefined },
  ): Boxes<Sent<S, Trigger>>;
  formatForm(
    trigger: TriggerOf<S>,
    answer: unknown,
    options: LocaleOption & { plainHtml: boolean },
  ): JsonObject;
  /** Each question of an answer, with what was answered in words. */
  summarize(trigger: TriggerOf<S>, answer: unknown, options?: LocaleOption): Summary[];
  /** A copy of a refusal, an issue, a `progress` or a piece of source text, in that locale. */
  translate(text: string, options?: LocaleOption): string;
  translate<Worded extends Issue | Rejected | Progress<S>>(
    worded: Worded,
    options?: LocaleOption,
  ): Worded;
}

export function formMethods(program: Program): FormMethods {
  const { id, zone } = program.document;
  const localeOf = (options?: LocaleOption) => options?.locale ?? sourceLocale(program.document);

  function formOf(trigger: string): Form {
    const form = program.formOf(trigger);
    if (!form) throw new RangeError(`'${trigger}' is not a trigger or a page of ${id}.`);
    return form;
  }

  return {
    describe: (trigger, options) => describe(formOf(trigger).root, localeOf(options)),
    parseForm(trigger, typed, options) {
      const form = program.formOf(trigger);
      if (form) return parseForm(form, typed, localeOf(options), options?.now);
      const refusal = rejected("no-transition", "That is not possible at this step.");
      return translateRefusal(refusal, localeOf(options));
    },
    formatForm(trigger: string, answer?: unknown, options?: LocaleOption & Value): Value {
      const { root } = formOf(trigger);
      const given = isPlain(answer) ? answer : {};
      const style = { locale: localeOf(options), zone, plainHtml: !!options?.plainHtml };
      return root.kind === "group" ? formatGroup(root, given, style) : readJson(given as object);
    },
    summarize: (trigger, answer, options) =>
      summarize(formOf(trigger).root, answer, {
        locale: localeOf(options),
        zone,
        plainHtml: false,
      }),
    translate: (worded: Value, options?: LocaleOption): Value =>
      translate(worded, localeOf(options)),
  };
}
