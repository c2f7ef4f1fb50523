/** Custom guards and reducers. They are the app's own code, so they only ever see copies. */

import { adopt, type JsonObject, MAX_DEPTH, own, type Value } from "../ir/values.js";
import { refuse } from "./results.js";

/** Decides a guard that the IR only names. It is given copies. */
export type CustomGuard<Context = JsonObject, Input = JsonObject> = (
  context: Context,
  input: Input,
) => boolean;

/** Gives the whole new context, for a reducer that the IR only names. It is given copies. */
export type CustomReducer<Context = JsonObject, Input = JsonObject, Result = object> = (
  context: Context,
  input: Input,
) => Result;

/** The operator that calls a handler. */
export type HandlerKind = "customGuard" | "customReducer";

/** The code of each custom guard and reducer that a machine names, by that name. */
export interface Handlers {
  customGuards?: Record<string, CustomGuard<Value, Value>> | undefined;
  customReducers?: Record<string, CustomReducer<Value, Value>> | undefined;
}

/** The named handler as an operator, whose failure is an `internal-error`. Throws if there is none. */
export function bindHandler(
  kind: HandlerKind,
  name: string,
  handlers: Handlers,
): (context: Value, input: Value) => Value {
  const isGuard = kind === "customGuard";
  const table = isGuard ? handlers.customGuards : handlers.customReducers;
  const handler = own<Value>(table ?? {}, name);
  const subject = `custom ${isGuard ? "guard" : "reducer"} '${name}'`;
  if (typeof handler !== "function") {
    throw new Error(`The machine names the ${subject}, but has no handler for it.`);
  }
  return (context, input) => {
    try {
      const result = handler(adopt(context, MAX_DEPTH), adopt(input, MAX_DEPTH));
      if (isGuard && typeof result !== "boolean") throw new TypeError("not a boolean");
      return adopt(result, MAX_DEPTH);
    } catch (error) {
      const message = `The ${subject} failed.`;
      console.error(message, error);
      refuse("internal-error", message);
    }
  };
}
