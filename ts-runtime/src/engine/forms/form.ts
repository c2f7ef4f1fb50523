/** The form of one trigger: its fields, and what reading it needs to know of the machine. */

import type { Document } from "../../ir/document.js";
import { own, type Path, type Value } from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import type { Issue } from "../results.js";
import type { Validator } from "../validators.js";
import { ENGLISH } from "../wording/locales.js";
import { inLocale, newIssue } from "../wording/messages.js";
import { Field } from "./fields.js";

export interface Form {
  root: Field;
  /** Admits what a person gives with the trigger: its input, or the request of its first effect. */
  validator: Validator;
  /** That of the source text. */
  locale: Locale;
  zone: string | undefined;
}

export function sourceLocale(document: Document): Locale {
  return document.wording?.locale ?? ENGLISH;
}

export function compileForm(document: Document, trigger: string, validator: Validator): Form {
  const page = Object.values(document.journeys ?? {})
    .flat()
    .flatMap((section) => section.pages)
    .find(({ name }) => name === trigger);
  const words = {
    ...own(document.wording?.forms ?? {}, trigger),
    ...(page && { title: page.title }),
  };
  const root = new Field(trigger, validator.schema, words, document.$defs);
  return { root, validator, locale: sourceLocale(document), zone: document.zone };
}

/** Nobody fills it in. It words the issues of a context. */
export function formOfState(document: Document, state: string, validator: Validator): Form {
  const words = own(document.wording?.states ?? {}, state) ?? {};
  const root = new Field(state, validator.schema, words, document.$defs);
  return { root, validator, locale: sourceLocale(document), zone: document.zone };
}

/** An issue of `value`, in the words of the field that it is at. */
export function worded({ root, locale, zone }: Form, issue: Issue, value: Value): Issue {
  const field = issue.code === "invariant" ? undefined : root.at(issue.path, value);
  if (!field) return inLocale(issue, locale);
  const needsZone = zone && field.kind === "date-time" && "limit" in issue.params;
  return field.worded(needsZone ? { ...issue, params: { ...issue.params, zone } } : issue, locale);
}

/** As `worded`, but a file is one box: a person can mend no part of its reference. */
export function wordedAsEntered(form: Form, issue: Issue, input: Value): Issue {
  const isUpload = (path: Path) =>
    issue.code !== "invariant" && form.root.at(path, input)?.kind === "upload";
  const holder = issue.path.slice(0, -1);
  if (isUpload(holder)) return worded(form, newIssue(holder, "reference.upload"), input);
  return worded(
    form,
    isUpload(issue.path) ? newIssue(issue.path, "required.upload") : issue,
    input,
  );
}
