/** The fields of a form: each joins a schema to its words, and has a kind that says how it is asked. */

import type { Definitions, Schema } from "../../ir/document.js";
import { fieldsOf, resolve, typesOf } from "../../ir/schemas.js";
import { type Json, own, type Path, type Value } from "../../ir/values.js";
import type { FieldWords, Locale, Template } from "../../ir/wording.js";
import type { Issue } from "../results.js";
import { MESSAGES } from "../wording/messages.js";
import { asText } from "../wording/templates.js";
import { inLocale } from "../wording/translation.js";

/** What sort of box, or group of boxes, a field needs. */
export type Kind =
  | "text"
  | "email"
  | "url"
  | "phone"
  | "uuid"
  | "integer"
  | "number"
  | "money"
  | "date"
  | "time"
  | "date-time"
  | "boolean"
  | "choice"
  | "choices"
  | "list"
  | "group"
  | "union"
  | "upload"
  | "json";

const MOST_CHOICES_NAMED = 10; // A message does not list every country.
const AMOUNT_LIMITS = ["minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"];

/** One choice. In a union, `branch` is the group of fields that it opens. */
export interface Option {
  value: Json;
  label: string;
  branch?: FormField;
}

/** One field of a form, with the fields inside it. A whole form is a field too, of the kind `group`. */
export class FormField {
  readonly name: string;
  readonly words: FieldWords;
  /** The schema, without the null that it may allow. */
  readonly schema: Schema;
  readonly default: Json | undefined;
  readonly isNullable: boolean;
  /** In a union, the name of the field that chooses the branch. */
  readonly tag: string;
  readonly kind: Kind;
  /** A group's fields, less the derived ones, which nobody answers. */
  fields: FormField[];
  /** What each row of a list is. */
  readonly item: FormField | undefined;
  readonly options: Option[];
  private readonly optionsByText = new Map<string, Option[]>();

  constructor(name: string, written: Schema, words: FieldWords, definitions: Definitions) {
    const whole = resolve(written, definitions);
    const all = (whole.anyOf ?? [whole]).map((branch) => resolve(branch, definitions));
    const branches = all.filter((branch) => typesOf(branch).join() !== "null");
    const schema = branches.length === 1 ? (branches[0] as Schema) : whole;
    this.name = name;
    this.words = words;
    this.schema = schema;
    this.default = written.default;
    this.isNullable = all.some(allowsNull);
    this.tag = whole.discriminator ?? "";
    this.fields = fieldsOf(schema)
      .filter(([, field]) => !("derived" in field))
      .map(([name, field]) => new FormField(name, field, wordsAt(words.fields, name), definitions));
    const itemWords = words.title ? { title: words.title, ...words.item } : (words.item ?? {});
    this.item = typesOf(schema).includes("array")
      ? new FormField(name, schema.items ?? {}, itemWords, definitions)
      : undefined;
    const isUnion = this.tag && schema.anyOf && branches.every(({ type }) => type === "object");
    this.kind = isUnion ? "union" : this.plainKind();
    this.options = isUnion
      ? branches.flatMap((branch) => this.optionsOfBranch(branch, definitions))
      : this.plainOptions();
    for (const option of this.options) {
      const text = asText(option.value);
      this.optionsByText.set(text, [...(this.optionsByText.get(text) ?? []), option]);
    }
  }

  private plainKind(): Kind {
    const { schema } = this;
    const type = typesOf(schema)
      .filter((name) => name !== "null")
      .join();
    if (type === "boolean" && !schema.enum) {
      // One box cannot show three answers, nor two that have labels of their own.
      return this.isNullable || this.words.labels ? "choice" : "boolean";
    }
    if ("const" in schema || schema.enum) return "choice";
    if (type === "string") return schema.format ?? "text";
    if (type === "integer") return schema.money ? "money" : "integer";
    if (type === "number") return "number";
    if (type === "array") return this.item?.kind === "choice" ? "choices" : "list";
    if (schema.upload) return "upload";
    return type === "object" && schema.additionalProperties === false ? "group" : "json";
  }

  private plainOptions(): Option[] {
    if (this.kind === "choices") return (this.item as FormField).options;
    const values = this.kind === "choice" || this.kind === "boolean" ? valuesOf(this.schema) : [];
    return values
      .filter((value) => value !== null)
      .map((value) => ({ value, label: this.labelOf(value) }));
  }

  private optionsOfBranch(schema: Schema, definitions: Definitions): Option[] {
    const tag = resolve(schema.properties?.[this.tag] as Schema, definitions);
    return valuesOf(tag).map((value) => {
      const words = wordsAt(this.words.branches, asText(value));
      const branch = new FormField(this.name, schema, words, definitions);
      branch.fields = branch.fields.filter(({ name }) => name !== this.tag);
      return { value, label: this.labelOf(value), branch };
    });
  }

  private labelOf(value: Json): string {
    const label = own(this.words.labels ?? {}, asText(value));
    if (label !== undefined) return label;
    if (typeof value === "boolean") return value ? "Yes" : "No";
    return asText(value);
  }

  /** Whether a person who leaves it alone is refused. */
  get isRequired(): boolean {
    if (this.kind === "boolean") return this.schema.const === true;
    if (this.isNullable || this.default !== undefined) return false;
    if (this.kind === "group") return this.asksSomething;
    return !this.holdsRows || this.schema.minItems > 0;
  }

  /** Whether a group has a required field. */
  get asksSomething(): boolean {
    return this.fields.some((field) => field.isRequired);
  }

  get holdsRows(): boolean {
    return this.kind === "list" || this.kind === "choices";
  }

  /** The choice with this value, or else the one that a box would hold as this text. */
  optionFor(value: Json = null): Option | undefined {
    const same = this.optionsByText.get(asText(value)) ?? [];
    return same.find((option) => option.value === value) ?? same[0];
  }

  /** The field that a path into `value` leads to. A union's tag stands for the union. */
  at(path: Path, value: Value): FormField | undefined {
    const [step, ...rest] = path;
    if (step === undefined || (this.kind === "union" && step === this.tag)) return this;
    if (this.kind === "union") return this.optionFor(value?.[this.tag])?.branch?.at(path, value);
    const inner = this.item ?? this.fields.find(({ name }) => name === step);
    const otherName = this.schema.inputNames?.[step] ?? step;
    return inner?.at(rest, value?.[step] ?? value?.[otherName]);
  }

  /** An issue of the engine's at this field, with the field's title, its labels and its own message. */
  worded(issue: Issue, locale: Locale): Issue {
    const { words, schema } = this;
    const params: Record<string, Value> = { ...issue.params };
    const { code } = issue;
    if (words.title !== undefined) params.field = words.title;
    if (params.choices) params.labels = params.choices.map((value: Json) => this.labelOf(value));
    if (schema.money && AMOUNT_LIMITS.includes(code)) {
      params.currency = schema.money.currency;
      params.decimals = schema.money.digits;
    }
    const ownMessage = words.messages?.[code];
    // The author's message is not prefixed with the title, unless it has a place for the title.
    if (ownMessage && !`${ownMessage}`.includes("{field}")) delete params.field;
    const template = ownMessage || (this.templateForChoice(code) ?? issue.template);
    return inLocale({ ...issue, params, template }, locale);
  }

  /** The engine's message for a choice, where it differs from that for typed text. */
  private templateForChoice(code: string): Template | undefined {
    if (this.kind === "boolean" && code === "const" && this.isRequired)
      return MESSAGES["const.tick"];
    if (code === "enum" && this.options.length > MOST_CHOICES_NAMED)
      return MESSAGES["required.choice"];
    return this.options.length ? MESSAGES[`${code}.choice`] : undefined;
  }
}

function wordsAt(table: Record<string, FieldWords> = {}, name: string): FieldWords {
  return own(table, name) ?? {};
}

function valuesOf(schema: Schema): Json[] {
  return "const" in schema ? [schema.const] : (schema.enum ?? [true, false]);
}

function allowsNull(schema: Schema): boolean {
  if ("const" in schema || schema.enum) return valuesOf(schema).includes(null);
  return !schema.type || typesOf(schema).includes("null");
}
