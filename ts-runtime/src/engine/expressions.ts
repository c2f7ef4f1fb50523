/** Compiles expressions to closures. A fault at run time is any exception. */

import type { Expression, FunctionIr } from "../ir/document.js";
import { own, put, type Value, wireOrder } from "../ir/values.js";
import type { Clock } from "./dates.js";
import { bindHandler, type Handlers } from "./handlers.js";
import { found, OPERATORS } from "./operators.js";

/** The values of the variables, by slot. Local names take the slots after these. */
export type Frame = [contextOrSelf: Value, input?: Value, now?: Clock | undefined, ...Value[]];
export type Evaluate = (frame: Frame) => Value;

/** What an expression can call: the document's own functions, and the host's custom handlers. */
export interface Callables extends Handlers {
  functions?: Record<string, FunctionIr> | undefined;
}

export const EDGE_VARIABLES = ["context", "input", "now"];
export const SCHEMA_VARIABLES = ["self", "input", "now"];
export const INPUT_SLOT = 1;
export const NOW_SLOT = 2;

/** Each gives the operator's value from its operand, and its body as a function of the name. */
const BINDERS: Record<string, (value: Value, body: (bound: Value) => Value) => Value> = {
  let: (value, body) => body(value),
  map: (items, body) => items.map(body),
  filter: (items, body) => items.filter(body),
  any: (items, body) => items.some(body),
  all: (items, body) => items.every(body),
};

/** `scope` names the frame's slots. Those that the expression reads are added to `reads`. */
export function compile(
  expression: Expression,
  scope: string[],
  callables: Callables,
  reads?: Set<number>,
): Evaluate {
  if (!Array.isArray(expression)) return () => expression;
  const [operator, ...operands] = expression;
  const [name] = operands;
  const inner = (operand: Expression, names = scope) => compile(operand, names, callables, reads);

  if (operator === "const") return () => name;
  if (operator === "var") {
    const slot = scope.lastIndexOf(name);
    reads?.add(slot);
    return slot === NOW_SLOT ? (frame) => (frame[slot] as Clock)() : (frame) => frame[slot];
  }
  if (operator === "object") {
    // In wire order, so that the native writer can take the result.
    const fields = wireOrder(name).map((key) => ({ key, field: inner(name[key]) }));
    return (frame) => {
      const object = {};
      for (const { key, field } of fields) put(object, key, field(frame));
      return object;
    };
  }
  if (operator === "call") {
    const { parameters, body } = own(callables.functions ?? {}, name) as FunctionIr;
    // The first slots stay empty, so that no parameter is taken for the clock.
    const run = compile(body, ["", "", "", ...parameters], callables);
    const values = operands.slice(1).map((operand) => inner(operand));
    return (frame) => run([null, null, undefined, ...values.map((value) => value(frame))]);
  }
  const bind = own(BINDERS, operator);
  if (bind) {
    const value = inner(operands[1]);
    const body = inner(operands[2], [...scope, name]);
    return (frame) =>
      bind(value(frame), (bound) => {
        frame[scope.length] = bound;
        return body(frame);
      });
  }

  const isCustom = operator === "customGuard" || operator === "customReducer";
  const compiled = operands.slice(+isCustom).map((operand) => inner(operand));
  const [a, b, c] = compiled as [Evaluate, Evaluate, Evaluate];
  if (operator === "get") return (frame) => found(a(frame)[operands[1]]);
  if (operator === "if") return (frame) => (a(frame) ? b(frame) : c(frame));
  if (operator === "and" || operator === "or") {
    const decisive = operator === "or";
    return (frame) => {
      for (const operand of compiled) if (!operand(frame) !== decisive) return decisive;
      return !decisive;
    };
  }
  if (operator === "eq" && operands[1] === null) return (frame) => a(frame) === null;
  if (operator === "ne" && operands[1] === null) return (frame) => a(frame) !== null;

  const apply = isCustom ? bindHandler(operator, name, callables) : own(OPERATORS, operator);
  if (!apply) throw new Error(`This release has no operator '${operator}'.`);
  if (compiled.length === 1) return (frame) => apply(a(frame));
  if (compiled.length === 2) return (frame) => apply(a(frame), b(frame));
  return (frame) => apply(...compiled.map((operand) => operand(frame)));
}
