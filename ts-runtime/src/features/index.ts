/**
 * The optional parts of the engine, for the modules that `trax-sm export` writes.
 *
 * A generated `<id>.g.ts` imports just the features that its machine uses, so a bundler leaves the
 * others out. `trax_sm/codegen/ts_features.py` chooses them. An app has no need to import these.
 */

import { ARITHMETIC_OPERATORS } from "../engine/arithmetic.js";
import { TIME_BOUNDS } from "../engine/bounds.js";
import { COLLECTION_OPERATORS } from "../engine/collections.js";
import { DATE_FORMATS, DATE_OPERATORS } from "../engine/dates.js";
import { EMAIL_FORMAT } from "../engine/emails.js";
import type { Features } from "../engine/features.js";
import { TEXT_FORMATS } from "../engine/formats.js";
import { asksForMoney, inputAsBoxes } from "../engine/forms/amounts.js";
import { wordContextIssue, wordInputIssue } from "../engine/forms/form.js";
import { bindHandler, type Handlers } from "../engine/handlers.js";
import { compileInputRules } from "../engine/inputs.js";
import { compileJourney } from "../engine/journeys.js";
import { buildMachine, type Machine } from "../engine/machine.js";
import { compileMigrations } from "../engine/migrations.js";
import { PATTERN_KEYWORD } from "../engine/patterns.js";
import type { LooseSpec, Spec } from "../engine/spec.js";
import { MAX_WORDS_KEYWORD, TEXT_OPERATORS } from "../engine/text.js";
import { dateIn } from "../engine/zones.js";
import { storedSchema, targetSchema } from "../ir/committed.js";

/** One optional part of the engine. What it holds is private, and may change in any release. */
export type Feature = object;

type Parts = Partial<Features>;

/** Arithmetic on floats, division and rounding. */
export const arithmetic: Feature = { operators: ARITHMETIC_OPERATORS } satisfies Parts;

/** Sorting, slicing and reshaping lists and objects. */
export const collections: Feature = { operators: COLLECTION_OPERATORS } satisfies Parts;

/** Custom guards and reducers. */
export const customHandlers: Feature = { bindHandler } satisfies Parts;

/** Dates, times and date-times: their formats, their bounds and the operators on them. */
export const dates: Feature = {
  operators: DATE_OPERATORS,
  keywords: TIME_BOUNDS,
  formats: DATE_FORMATS,
} satisfies Parts;

/** Email addresses. */
export const emails: Feature = { formats: { email: EMAIL_FORMAT } } satisfies Parts;

/** Rules that apply only when a value is entered, such as trimming. */
export const inputRules: Feature = { compileInputRules } satisfies Parts;

/** Journeys: pages, their conditions, and progress through them. */
export const journeys: Feature = { compileJourney } satisfies Parts;

/** All that a machine after version 1 needs in order to open older snapshots. */
export const migrations: Feature = {
  migrations: { compileMigrations, storedSchema, targetSchema },
} satisfies Parts;

/** Amounts of money, which a form holds in major units and an input in minor ones. */
export const money: Feature = { money: { asksForMoney, inputAsBoxes } } satisfies Parts;

/** Regular expressions, matched without backtracking. */
export const patterns: Feature = { keywords: { pattern: PATTERN_KEYWORD } } satisfies Parts;

/** The operators on text, and limits on its number of words. */
export const text: Feature = {
  operators: TEXT_OPERATORS,
  keywords: { maxWords: MAX_WORDS_KEYWORD },
} satisfies Parts;

/** Phone numbers, web addresses and UUIDs. */
export const textFormats: Feature = { formats: TEXT_FORMATS } satisfies Parts;

/** Issues in the words of their fields: titles, labels of choices, and the author's own messages. */
export const wording: Feature = { wording: { wordInputIssue, wordContextIssue } } satisfies Parts;

/** The date in a time zone, as `today()` needs it. */
export const zones: Feature = { operators: { dateIn } } satisfies Parts;

/**
 * A machine from an IR that Python wrote, with only these features of the engine.
 * Throws as `machineFromIr` does, and also if the IR uses a feature that is not given.
 */
export function machineWithFeatures<S extends Spec = LooseSpec>(
  ir: string | object,
  features: readonly Feature[],
  handlers?: Handlers,
): Machine<S>;
export function machineWithFeatures(
  ir: string | object,
  features: readonly Feature[],
  handlers?: Handlers,
): Machine {
  return buildMachine(ir, features, handlers);
}
