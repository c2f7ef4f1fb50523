/** The shapes of a document's `wording` and of a locale. They change what is shown, never a result. */

/** A message with `{name}` for each parameter, or its singular and plural, which `limit` picks. */
export type Template = string | string[];

/** What a person reads about one field, and about the fields inside it. */
export interface FieldWords {
  title?: string;
  hint?: string;
  /** By the choice's value, as text. */
  labels?: Record<string, string>;
  /** By the code. */
  messages?: Record<string, Template>;
  autocomplete?: string;
  multiline?: boolean;
  fields?: Record<string, FieldWords>;
  item?: FieldWords;
  /** By the tag's value, as text. */
  branches?: Record<string, FieldWords>;
}

/** A language's translations, and its way of writing numbers and dates: `locales/<name>.json`. */
export interface Locale {
  name: string;
  decimal: string;
  group: string;
  /** Such as "{symbol}{amount}". */
  money: string;
  /** By currency. */
  symbols: Record<string, string>;
  /** Such as "{day} {month} {year}". */
  date: string;
  /** Each month's names. The first is the one that is shown. */
  months: string[][];
  /** A digit for each count from 0 to 199: the position of its plural form. */
  plurals: string;
  /** By the source text. */
  messages: Record<string, string | string[]>;
  /** By a result's code. */
  refusals: Record<string, string>;
}

export interface WordingIr {
  /** By trigger. */
  forms: Record<string, FieldWords>;
  /** What people call the whole machine. */
  title?: string;
  /** By state. These word the issues of a context. */
  states?: Record<string, FieldWords>;
  /** The locale of the source text, unless that is plain English. */
  locale?: Locale;
}
