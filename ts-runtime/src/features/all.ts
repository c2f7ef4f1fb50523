/** A machine with every feature of the engine, for an IR that is not known until the app runs. */

import type { Handlers } from "../engine/handlers.js";
import type { Machine } from "../engine/machine.js";
import type { LooseSpec, Spec } from "../engine/spec.js";
import * as exported from "./index.js";

/**
 * A machine from an IR that Python wrote, as JSON text or an object. It brings the whole engine
 * into a bundle, where a generated `<id>.g.ts` brings only what its machine uses.
 * Throws for another IR format, an unknown operator or a missing handler.
 */
export function machineFromIr<S extends Spec = LooseSpec>(
  ir: string | object,
  handlers?: Handlers,
): Machine<S> {
  const { machineWithFeatures, ...features } = exported;
  return machineWithFeatures<S>(ir, Object.values(features), handlers);
}
