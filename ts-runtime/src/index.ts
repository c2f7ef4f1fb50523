/** Runs an IR, with no I/O. trax_sm/engine is its twin: files of one name do one job. */

export type { Choice, FieldDescription } from "./engine/forms/descriptions.js";
export type { Summary } from "./engine/forms/summaries.js";
export type { CustomGuard, CustomReducer } from "./engine/handlers.js";
export { type Machine, machineFromIr } from "./engine/machine.js";
export type { PageProgress, Progress, SectionProgress } from "./engine/progress.js";
export type {
  Issue,
  Parsed,
  Rehydrated,
  Rejected,
  SetAside,
  Snapshot,
  Transitioned,
} from "./engine/results.js";
export type { Boxes, NoInput, Spec } from "./engine/spec.js";
export { canonicalJson } from "./engine/wire.js";
export type { Json } from "./ir/values.js";
export type { Locale } from "./ir/wording.js";
