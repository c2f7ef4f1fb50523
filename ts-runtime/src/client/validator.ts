/** A trigger's form in the shape that form libraries take: https://standardschema.dev. */

import { formMethods, type LocaleOption } from "../engine/forms/methods.js";
import type { Program } from "../engine/program.js";
import type { Path, Value } from "../ir/values.js";

/** Standard Schema, version 1. It reads what the boxes hold, and gives the trigger's input. */
export interface StandardSchema<Typed, Input = Typed> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly validate: (
      value: unknown,
    ) => { value: Input; issues?: undefined } | { issues: { message: string; path?: Path }[] };
    readonly types?: { readonly input: Typed; readonly output: Input } | undefined;
  };
}

export function validator(
  program: Program,
  trigger: string,
  now: () => number,
  options?: LocaleOption,
): StandardSchema<Value> {
  const validate = (typed: unknown) => {
    const reading = { ...options, now: new Date(now()) };
    const result = formMethods(program).parseForm(trigger, typed, reading);
    if (result.ok) return { value: result.input };
    return { issues: result.issues.length ? result.issues : [{ message: result.message }] };
  };
  return { "~standard": { version: 1, vendor: "trax-sm", validate } };
}
