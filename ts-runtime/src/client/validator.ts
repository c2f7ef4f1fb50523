/** A trigger's schema in the shape that form libraries take: https://standardschema.dev. */

import { readClock } from "../engine/clock.js";
import { formValidatorOf, type Program } from "../engine/program.js";
import { internalError, type Rejected } from "../engine/results.js";
import { admitSent, refuseNoTransition } from "../engine/transitions.js";
import type { Path, Value } from "../ir/values.js";

/** Standard Schema, version 1. It takes a `Given`, and gives the trigger's input or its issues. */
export interface StandardSchema<Given, Input = Given> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly validate: (
      value: unknown,
    ) => { value: Input; issues?: undefined } | { issues: { message: string; path?: Path }[] };
    readonly types?: { readonly input: Given; readonly output: Input } | undefined;
  };
}

/** A flow's `validator`. `now` gives the server's time. */
export function inputValidator(
  program: Program,
  trigger: string,
  now: () => number,
): StandardSchema<Value> {
  const validator = formValidatorOf(program, trigger);
  // A typed 12 would pass for 12 cents, so the form must be read and not just checked.
  if (validator && program.features.money?.asksForMoney(validator)) {
    throw new Error(
      `'${trigger}' asks for money. Read its form with formValidator(flow, trigger).`,
    );
  }
  return standardSchema((input) => {
    try {
      const clock = readClock(new Date(now()));
      return {
        value: admitSent(program, trigger, validator ?? refuseNoTransition(), input, clock),
      };
    } catch (error) {
      return issuesOf(internalError(error));
    }
  });
}

export function standardSchema(
  validate: StandardSchema<Value>["~standard"]["validate"],
): StandardSchema<Value> {
  return { "~standard": { version: 1, vendor: "trax-sm", validate } };
}

/** A Standard Schema must give at least one issue, so a refusal that has none becomes one. */
export function issuesOf({ issues, message }: Rejected) {
  return { issues: issues.length ? issues : [{ message }] };
}
