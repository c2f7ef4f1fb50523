/** Reads a flow's forms for a form library. Only a page that imports this carries the parser. */

import { type LocaleOption, parseFormOf } from "../engine/forms/operations.js";
import type { Boxes, Sent, Spec, TriggerOf } from "../engine/spec.js";
import type { Value } from "../ir/values.js";
import { hostOf } from "./flow.js";
import { issuesOf, type StandardSchema, standardSchema } from "./validator.js";
import type { Flow } from "./view.js";

/**
 * `parseForm` as a Standard Schema: it reads what a form's boxes hold into what `flow.send` takes.
 * It goes by the server's clock, and runs no guard.
 */
export function formValidator<S extends Spec, Trigger extends TriggerOf<S>>(
  flow: Flow<S>,
  trigger: Trigger,
  options?: LocaleOption,
): StandardSchema<Boxes<Sent<S, Trigger>>, Sent<S, Trigger>>;
export function formValidator(
  flow: Flow,
  trigger: string,
  options?: LocaleOption,
): StandardSchema<Value> {
  const { state, now } = hostOf(flow);
  const { program } = state();
  return standardSchema((typed) => {
    const result = parseFormOf(program, trigger, typed, { ...options, now: new Date(now()) });
    return result.ok ? { value: result.input } : issuesOf(result);
  });
}
