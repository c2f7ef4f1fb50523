/** The shape of an IR document. docs/ir.md is its specification. */

import type { Json, JsonObject, Path, Value } from "./values.js";
import type { WordingIr } from "./wording.js";

/** The newest format. Every earlier one is read too. */
export const IR_FORMAT = 2;

/** A JSON scalar, which stands for itself, or `[operator, ...operands]`. */
export type Expression = Value;

/** A guard or an invariant. */
export interface RuleIr {
  test: Expression;
  message: string;
  at?: Path;
  /** All the fields that an invariant's test reads. */
  reads?: string[];
  /** If this guard is false, no later guard of its edge is reported. */
  decisive?: boolean;
}

/** What applies to a value only when it is entered. `past` and `future` name a time zone. */
export interface InputRulesIr {
  trim?: true;
  normalize?: true;
  pattern?: string;
  past?: string;
  future?: string;
  case?: "lower" | "upper";
}

export interface Schema {
  $ref?: string;
  anyOf?: Schema[];
  discriminator?: string;
  type?: string | string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: false | Schema;
  default?: Json;
  derived?: Expression;
  /** Replaces `derived` where a stored value stands. The engine makes it, and no document has it. */
  keptFormula?: Expression;
  invariants?: RuleIr[];
  input?: InputRulesIr;
  /** By field, the other name under which an input may give it. */
  inputNames?: Record<string, string>;
  upload?: { maxBytes: number; extensions: string[] };
  money?: { currency: string; digits: number };
  [constraint: string]: Value;
}

export type Definitions = Record<string, Schema>;

export interface EdgeIr {
  from: string;
  trigger: string;
  to: string;
  guards: RuleIr[];
  context: Expression;
  whenComplete?: boolean;
  keeps?: string[];
  reset?: boolean;
  serverOnly?: boolean;
  effect?: { name: string; request?: Schema };
  /** Set in a generated `<id>.g.ts` on a server-only edge, whose rules were left out. */
  withheld?: boolean;
  /** Only the server fires timers, so this engine does not read it. */
  timer?: { after: number } | { at: Expression };
}

export interface PageIr {
  name: string;
  title: string;
  when?: Expression;
  checks?: RuleIr[];
}

export interface SectionIr {
  name: string;
  title: string;
  when?: Expression;
  pages: PageIr[];
}

/** The pages that a committed state holds, and how older snapshots of it may differ. */
export interface Submission {
  pages: string[];
  absent?: string[][];
  dropped?: string[][];
}

export interface FunctionIr {
  parameters: string[];
  body: Expression;
}

/** What one migration step does with one old state. */
export interface Move {
  schema: Schema;
  to: string;
  context: Expression;
}

/** Renames the field at `path` in these states, or drops it if `to` is null. */
export interface Edit {
  path: string[];
  to: string | null;
  states: string[];
}

export interface MigrationIr {
  from: number;
  states: Record<string, Move>;
  reopens?: Record<string, string>;
  edits?: Edit[];
}

export interface Position {
  state: string;
  context: JsonObject;
}

export interface Sample {
  trigger: string;
  input: Json;
  now?: string;
}

export interface Corpus {
  now: string;
  samples: Sample[];
  seeds: Position[];
}

export interface Document {
  irFormat: number;
  id: string;
  version: number;
  schemaHash?: string;
  autosave: boolean | string[];
  zone?: string;
  initial: Position;
  committed: string[];
  states: Record<string, Schema>;
  triggers: Record<string, Schema>;
  $defs: Definitions;
  functions?: Record<string, FunctionIr>;
  journeys?: Record<string, SectionIr[]>;
  submissions?: Record<string, Submission>;
  edges: EdgeIr[];
  migrations: MigrationIr[];
  wording?: WordingIr;
  /** A generated `<id>.g.ts` leaves it out. */
  corpus?: Corpus;
}
