/** The form of one trigger: its fields, and what reading it needs to know of the machine. */

import type { Document } from "../../ir/document.js";
import { own, type Value } from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import type { Gate } from "../gates.js";
import type { Issue } from "../results.js";
import { ENGLISH } from "../wording/locales.js";
import { inLocale, newIssue } from "../wording/messages.js";
import { Field } from "./fields.js";

export interface Form {
  root: Field;
  /** Admits what a person gives with the trigger: its input, or the request of its first effect. */
  gate: Gate;
  /** That of the source text. */
  locale: Locale;
  zone: string | undefined;
}

export function sourceLocale(document: Document): Locale {
  return document.wording?.locale ?? ENGLISH;
}

export function compileForm(document: Document, trigger: string, gate: Gate): Form {
  const page = Object.values(document.journeys ?? {})
    .flat()
    .flatMap((section) => section.pages)
    .find(({ name }) => name === trigger);
  const words = {
    ...own(document.wording?.forms ?? {}, trigger),
    ...(page && { title: page.title }),
  };
  const root = new Field(trigger, gate.schema, words, document.$defs);
  return { root, gate, locale: sourceLocale(document), zone: document.zone };
}

/** An issue of `input`, in the words of the field that it is at. */
export function worded({ root, locale }: Form, issue: Issue, input: Value): Issue {
  const field = issue.code === "invariant" ? undefined : root.at(issue.path, input);
  const holder = root.at(issue.path.slice(0, -1), input);
  if (holder?.kind === "upload") {
    // A person can mend no part of a reference.
    return holder.worded(newIssue(issue.path.slice(0, -1), "reference.upload"), locale);
  }
  if (field?.kind === "upload")
    return field.worded(newIssue(issue.path, "required.upload"), locale);
  return field ? field.worded(issue, locale) : inLocale(issue, locale);
}
