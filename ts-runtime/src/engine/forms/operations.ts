/**
 * The public functions that read, fill, describe and translate a machine's forms.
 *
 * In Python they are methods of the machine. Here they are not, so that a bundler can leave out
 * those that a page does not import.
 */

import { readJson } from "../../ir/loading.js";
import { isPlain, type JsonObject, type Value } from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import type { Machine } from "../machine.js";
import { formValidatorOf, type Program, programOf } from "../program.js";
import type { Progress } from "../progress.js";
import { type Issue, internalError, type Parsed, type Rejected } from "../results.js";
import type { Boxes, Sent, Spec, TriggerOf } from "../spec.js";
import { refuseNoTransition } from "../transitions.js";
import { sourceLocale } from "../wording/locales.js";
import { translateAny, translateRefusal } from "../wording/translation.js";
import { describeField, type FieldDescription } from "./descriptions.js";
import { type Form, formOfTrigger } from "./form.js";
import { formatGroup } from "./formatting.js";
import { readForm } from "./parsing.js";
import { type Summary, summarizeGroup } from "./summaries.js";

/** `locale` is one of the files that export wrote. By default it is that of the source text. */
export interface LocaleOption {
  locale?: Locale | undefined;
}

/**
 * What a page needs to draw the form of a trigger or a page: a group, whose `fields` are the
 * questions. Throws for a name that the machine does not have.
 */
export function describeForm<S extends Spec>(
  machine: Machine<S>,
  trigger: TriggerOf<S>,
  options?: LocaleOption,
): FieldDescription {
  const form = requireForm(programOf(machine), trigger);
  return describeField(form.root, options?.locale ?? form.locale);
}

/**
 * Reads what a form holds into the trigger's input, or into issues at its fields. `typed` is an
 * object, a FormData, or other pairs of a name and a value. It never throws, and runs no guard.
 */
export function parseForm<S extends Spec, Trigger extends TriggerOf<S>>(
  machine: Machine<S>,
  trigger: Trigger,
  typed: unknown,
  options?: LocaleOption & { now?: Date | undefined },
): Parsed<Sent<S, Trigger>> | Rejected {
  return parseFormOf(programOf(machine), trigger, typed, options);
}

/** `parseForm`, for the parts of this package that hold a program and no machine. */
export function parseFormOf(
  program: Program,
  trigger: string,
  typed: unknown,
  options?: LocaleOption & { now?: Date | undefined },
): Parsed<Value> | Rejected {
  const locale = options?.locale ?? sourceLocale(program.document);
  try {
    const form = findForm(program, trigger) ?? refuseNoTransition();
    return { ok: true, input: readForm(form, typed, locale, options?.now) };
  } catch (error) {
    return translateRefusal(internalError(error), locale);
  }
}

/**
 * The boxes that `parseForm` reads as this answer, or with no answer, those of a new form.
 * `plainHtml` gives only text: a date in three boxes, and boxes for each branch of a union.
 * Throws for a name that the machine does not have.
 */
export function formatForm<S extends Spec, Trigger extends TriggerOf<S>>(
  machine: Machine<S>,
  trigger: Trigger,
  answer?: unknown,
  options?: LocaleOption & { plainHtml?: false | undefined },
): Boxes<Sent<S, Trigger>>;
export function formatForm<S extends Spec>(
  machine: Machine<S>,
  trigger: TriggerOf<S>,
  answer: unknown,
  options: LocaleOption & { plainHtml: boolean },
): JsonObject;
export function formatForm(
  machine: Machine,
  trigger: string,
  answer?: unknown,
  options?: LocaleOption & { plainHtml?: boolean | undefined },
): Value {
  const { root, locale, zone } = requireForm(programOf(machine), trigger);
  const given = isPlain(answer) ? (answer as JsonObject) : {};
  if (root.kind !== "group") return readJson(given);
  const plainHtml = options?.plainHtml ?? false;
  return formatGroup(root, given, { locale: options?.locale ?? locale, zone, plainHtml });
}

/**
 * Each question of an answer, with what was answered in words, as a page for checking answers
 * shows it. Throws for a name that the machine does not have.
 */
export function summarize<S extends Spec>(
  machine: Machine<S>,
  trigger: TriggerOf<S>,
  answer: unknown,
  options?: LocaleOption,
): Summary[] {
  const { root, locale, zone } = requireForm(programOf(machine), trigger);
  return summarizeGroup(root, answer, {
    locale: options?.locale ?? locale,
    zone,
    plainHtml: false,
  });
}

/** A piece of source text in that locale, or a translated copy of a refusal, issue or `progress`. */
export function translate<S extends Spec>(
  machine: Machine<S>,
  text: string,
  options?: LocaleOption,
): string;
export function translate<S extends Spec, Worded extends Issue | Rejected | Progress<S>>(
  machine: Machine<S>,
  worded: Worded,
  options?: LocaleOption,
): Worded;
export function translate(machine: Machine, worded: Value, options?: LocaleOption): Value {
  return translateAny(worded, options?.locale ?? sourceLocale(programOf(machine).document));
}

function findForm(program: Program, trigger: string): Form | undefined {
  const validator = formValidatorOf(program, trigger);
  return validator && formOfTrigger(program.document, trigger, validator);
}

function requireForm(program: Program, trigger: string): Form {
  const form = findForm(program, trigger);
  if (form) return form;
  throw new RangeError(`'${trigger}' is not a trigger or a page of ${program.document.id}.`);
}
