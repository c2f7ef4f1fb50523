/** Reads what a form holds into a trigger's input, or into issues at its fields. */

import {
  isPlain,
  type Json,
  type JsonObject,
  own,
  type Path,
  put,
  type Value,
} from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import { admitInput } from "../admission.js";
import { readClock } from "../clock.js";
import { type Issue, isRefusal, refuse } from "../results.js";
import { strip } from "../text.js";
import { FORM_MESSAGES, newIssue } from "../wording/messages.js";
import { asText } from "../wording/templates.js";
import { readDate, readDateTime, readTime } from "./dates.js";
import type { FormField, Option } from "./fields.js";
import { type Form, wordedAsEntered } from "./form.js";
import { plainText, readInteger, readMoney, readNumber } from "./numbers.js";
import {
  BRANCH_MARK,
  dotted,
  holdsBoxes,
  isBlank,
  nestForm,
  oneValue,
  rowsOf,
  type Scalar,
  Unreadable,
} from "./typed.js";

// NUL comes along with text that is copied from a PDF. A browser shows it as U+FFFD too.
const UNSTORABLE = /[\0\p{Surrogate}]/gu;
// These come along with a copied address. The two joiners are not here, since words may need them.
const STRAY_MARKS = /[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g;
const TICKED = /^(true|on|yes|1)$/i;
const UNTICKED = /^(false|off|no|0)$/i;

/** The valid input. Throws a refusal otherwise, whose issues number a list's rows as the form does. */
export function readForm(form: Form, typed: unknown, locale: Locale, now?: Date): JsonObject {
  const clock = readClock(now);
  const reading = new Reading(locale, form.zone);
  const input = reading.form(form.root, typed);
  return admitInput(form.validator, input, clock, (issue) =>
    reading.placed(wordedAsEntered(form, issue, input)),
  );
}

/**
 * One pass over a form. What it leaves undefined takes its default in the validator.
 *
 * A box that cannot be read gives a value of the wrong type. The validator then reports it in its
 * turn, and runs no rule on it, and `placed` puts the real reason in that issue's place.
 */
class Reading {
  private readonly locale: Locale;
  private readonly zone: string | undefined;
  // The keys of both are paths in the input, written as JSON.
  private readonly unreadable = new Map<string, [FormField, Unreadable]>();
  private readonly rowNumbers = new Map<string, number>();

  constructor(locale: Locale, zone: string | undefined) {
    this.locale = locale;
    this.zone = zone;
  }

  form(root: FormField, typed: unknown): JsonObject {
    try {
      const boxes = nestForm(typed);
      return root.kind === "group" ? this.group(root, boxes, []) : boxes;
    } catch (error) {
      if (isRefusal(error)) throw error;
      refuse("malformed", "This is not a form.");
    }
  }

  /** The issue at the row's number in the form, and for an unreadable box, with the real reason. */
  placed(issue: Issue): Issue {
    const path = issue.path.map(
      (step, at) => this.rowNumbers.get(asText(issue.path.slice(0, at + 1))) ?? step,
    );
    const [field, reason] = this.unreadable.get(asText(issue.path)) ?? [];
    if (!field || !reason || issue.code === "invariant") return { ...issue, path };
    const { key, params } = reason;
    return field.worded(newIssue(path, key, params, FORM_MESSAGES[key]), this.locale);
  }

  private group(group: FormField, typed: Value, path: Path): JsonObject {
    const values = {};
    for (const field of group.fields) {
      const box = boxOfField(group, field, typed);
      put(values, field.name, this.field(field, box, [...path, field.name]));
    }
    return values;
  }

  private field(field: FormField, typed: Value, path: Path): Value {
    try {
      return isUnanswered(field, typed)
        ? this.unanswered(field, typed === undefined, path)
        : this.answer(field, typed, path);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.unreadable.set(asText(path), [field, error]);
      return field.holdsRows ? {} : []; // A value of the wrong type.
    }
  }

  /** `isAbsent` says that the form has no such box, as opposed to an empty one. */
  private unanswered(field: FormField, isAbsent: boolean, path: Path): Json | undefined {
    const hasDefault = field.default !== undefined;
    // A browser posts nothing for an unticked box, nor for a list that has no rows.
    if (field.kind === "boolean") return isAbsent ? false : undefined;
    if (field.holdsRows) return field.isNullable ? null : [];
    if (field.isNullable) return isAbsent && hasDefault ? undefined : null;
    if (field.kind === "group" && !(hasDefault && field.asksSomething)) {
      return this.group(field, {}, path);
    }
    return field.kind === "union" && !hasDefault ? {} : undefined;
  }

  private answer(field: FormField, typed: Value, path: Path): Json {
    const { kind } = field;
    if (kind === "json") return typed;
    if (field.holdsRows) return this.list(field.item as FormField, typed, path);
    if (kind === "group" || kind === "union") {
      if (!isPlain(typed)) throw new Unreadable("type.object");
      return kind === "group" ? this.group(field, typed, path) : this.union(field, typed, path);
    }
    if (kind === "upload") return readUpload(typed);
    if (kind === "date") return readDate(typed, this.locale);
    if (kind === "boolean" && Array.isArray(typed)) {
      // A hidden box often stands before a checkbox of the same name.
      return chosen(field, oneValue(typed.filter((each) => !isBlank(each)).pop()));
    }
    return this.scalar(field, oneValue(typed));
  }

  private scalar(field: FormField, typed: Scalar): Json {
    const { money } = field.schema;
    if (field.kind === "boolean" || field.kind === "choice") return chosen(field, typed);
    if (money) return readMoney(typed, money.currency, money.digits, this.locale);
    switch (field.kind) {
      case "integer":
        return readInteger(typed, this.locale);
      case "number":
        return readNumber(typed, this.locale);
      case "phone":
        return plainText(storable(typed));
      case "time":
        return readTime(asText(typed));
      case "date-time":
        return readDateTime(asText(typed), this.zone);
    }
    if (typeof typed === "boolean") throw new Unreadable("type.string");
    const text = field.kind === "text" ? storable(typed) : storable(typed).replace(STRAY_MARKS, "");
    return strip(text).replace(/\r\n?/g, "\n");
  }

  private list(item: FormField, typed: Value, path: Path): Json[] {
    return rowsOf(typed)
      .filter(([, row]) => !isUnanswered(item, row))
      .map(([number, row], at) => {
        this.rowNumbers.set(asText([...path, at]), number);
        return this.field(item, row, [...path, at]);
      });
  }

  private union(union: FormField, typed: Value, path: Path): JsonObject {
    const tag = own(typed, union.tag);
    if (isBlank(tag)) return {};
    const option = optionOf(union, oneValue(tag));
    if (!option?.branch) return { [union.tag]: oneValue(tag) }; // The validator names the choices.
    const ownBoxes = boxOf(typed, BRANCH_MARK + asText(option.value));
    const boxes = isPlain(ownBoxes) ? ownBoxes : typed;
    return { [union.tag]: option.value, ...this.group(option.branch, boxes, path) };
  }
}

/** A box holds a file's reference as an object, or as JSON text. */
function readUpload(typed: Value): JsonObject {
  let reference = typed;
  try {
    if (!isPlain(typed)) reference = JSON.parse(asText(oneValue(typed)));
  } catch (error) {
    if (error instanceof Unreadable) throw error;
  }
  if (!isPlain(reference)) throw new Unreadable("reference.upload");
  return reference;
}

function storable(typed: Scalar): string {
  return asText(typed).replace(UNSTORABLE, "\ufffd");
}

/** A field's box is under its name on the wire, or else under the other name that an input may use. */
function boxOfField(group: FormField, field: FormField, typed: Value): Value {
  const box = boxOf(typed, field.name);
  const otherName = own<string>(group.schema.inputNames ?? {}, field.name);
  return box === undefined && otherName ? boxOf(typed, otherName) : box;
}

/** A field's own name may hold dots or brackets. A flat form was split at those too, so both are tried. */
function boxOf(typed: Value, name: string): Value {
  const whole = own(typed, name);
  if (whole !== undefined) return whole;
  return dotted(name)
    .split(".")
    .reduce((box, part) => (isPlain(box) ? own(box, part) : undefined), typed);
}

function isUnanswered(field: FormField, typed: Value): boolean {
  if (field.kind === "json" && holdsBoxes(typed)) return false;
  if (typed === "" && field.kind === "choice" && field.optionFor("")) return false;
  return isBlank(typed, ignoresUnticked(field));
}

/** A form library holds false for a box that nobody has touched, which may be no answer. */
function ignoresUnticked(field: FormField): boolean {
  if (field.kind === "group") return field.asksSomething;
  return ["union", "choice", "choices"].includes(field.kind) && !field.optionFor(false);
}

function optionOf(field: FormField, typed: Scalar): Option | undefined {
  return field.optionFor(typed) ?? field.optionFor(strip(asText(typed)));
}

/** What a checkbox's text stands for, if it is any of the usual words for yes and no. */
function readTick(typed: Scalar): boolean | undefined {
  const text = strip(asText(typed));
  if (TICKED.test(text)) return true;
  return UNTICKED.test(text) ? false : undefined;
}

function chosen(field: FormField, typed: Scalar): Json {
  const tick = readTick(typed);
  if (field.kind === "boolean") {
    if (tick === undefined) throw new Unreadable("type.boolean");
    return tick;
  }
  const option = optionOf(field, typed) ?? field.options.find(({ value }) => value === tick);
  if (!option) throw new Unreadable("enum", { choices: field.options.map(({ value }) => value) });
  return option.value;
}
