/** The form of a trigger or a state, and how an issue is put in the words of the form's fields. */

import type { Document } from "../../ir/document.js";
import { own, type Path, type Value } from "../../ir/values.js";
import type { FieldWords, Locale } from "../../ir/wording.js";
import type { Issue } from "../results.js";
import type { Validator } from "../validators.js";
import { sourceLocale } from "../wording/locales.js";
import { newIssue } from "../wording/messages.js";
import { inLocale } from "../wording/translation.js";
import { FormField } from "./fields.js";

export interface Form {
  root: FormField;
  /** Checks what the form gives. */
  validator: Validator;
  /** The locale of the source text. */
  locale: Locale;
  /** The time zone in which a date-time with no offset is read. */
  zone: string | undefined;
}

/** Each form is compiled when it is first needed, and then kept for as long as its document. */
const compiledForms = new WeakMap<Document, Map<string, Form>>();

function formOf(
  document: Document,
  owner: "trigger" | "state",
  name: string,
  validator: Validator,
): Form {
  const forms = compiledForms.get(document) ?? new Map<string, Form>();
  compiledForms.set(document, forms);
  const key = `${owner} ${name}`;
  let form = forms.get(key);
  if (!form) {
    const words =
      owner === "trigger" ? wordsOfTrigger(document, name) : wordsOfState(document, name);
    const root = new FormField(name, validator.schema, words, document.$defs);
    form = { root, validator, locale: sourceLocale(document), zone: document.zone };
    forms.set(key, form);
  }
  return form;
}

/** `validator` is the one that `formValidatorOf` gives for that trigger or page. */
export function formOfTrigger(document: Document, trigger: string, validator: Validator): Form {
  return formOf(document, "trigger", trigger, validator);
}

/** The title of a page is the title of its form. */
function wordsOfTrigger(document: Document, trigger: string): FieldWords {
  const words = own(document.wording?.forms ?? {}, trigger) ?? {};
  const page = Object.values(document.journeys ?? {})
    .flat()
    .flatMap((section) => section.pages)
    .find(({ name }) => name === trigger);
  return page ? { ...words, title: page.title } : words;
}

function wordsOfState(document: Document, state: string): FieldWords {
  return own(document.wording?.states ?? {}, state) ?? {};
}

/** An issue of a step's new context, in the words of its field. */
export function wordContextIssue(
  document: Document,
  state: string,
  validator: Validator,
  issue: Issue,
  context: Value,
): Issue {
  return worded(formOf(document, "state", state, validator), issue, context);
}

/** An issue of what a person gave with a trigger, in the words of its field. */
export function wordInputIssue(
  document: Document,
  trigger: string,
  validator: Validator,
  issue: Issue,
  input: Value,
): Issue {
  return wordedAsEntered(formOfTrigger(document, trigger, validator), issue, input);
}

/** An issue of `value`, in the words of the field that it is at. An invariant has its own. */
function worded({ root, locale, zone }: Form, issue: Issue, value: Value): Issue {
  const field = issue.code === "invariant" ? undefined : root.at(issue.path, value);
  if (!field) return inLocale(issue, locale);
  const needsZone = zone && field.kind === "date-time" && "limit" in issue.params;
  return field.worded(needsZone ? { ...issue, params: { ...issue.params, zone } } : issue, locale);
}

/** As `worded`, but an upload counts as one box, since a person can mend no part of its reference. */
export function wordedAsEntered(form: Form, issue: Issue, input: Value): Issue {
  if (issue.code === "invariant") return worded(form, issue, input);
  const isUpload = (path: Path) => form.root.at(path, input)?.kind === "upload";
  const parent = issue.path.slice(0, -1);
  if (isUpload(parent)) return worded(form, newIssue(parent, "reference.upload"), input);
  if (isUpload(issue.path)) return worded(form, newIssue(issue.path, "required.upload"), input);
  return worded(form, issue, input);
}
