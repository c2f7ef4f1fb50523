/** The engine, which runs a machine's IR with no I/O. It is the twin of `trax_sm/engine`. */

export type { Choice, FieldDescription } from "./engine/forms/descriptions.js";
export {
  describeForm,
  formatForm,
  parseForm,
  summarize,
  translate,
} from "./engine/forms/operations.js";
export type { Summary } from "./engine/forms/summaries.js";
export type { CustomGuard, CustomReducer } from "./engine/handlers.js";
export type { Machine } from "./engine/machine.js";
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
export { machineFromIr } from "./features/all.js";
export type { Json } from "./ir/values.js";
export type { Locale } from "./ir/wording.js";
