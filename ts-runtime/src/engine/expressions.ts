/**
 * Compiles the IR's expressions to closures, so that the engine needs no `eval`.
 *
 * An expression that has no value, such as a division by zero, throws. That is called a fault.
 */

import type { Expression, FunctionIr } from "../ir/document.js";
import { own, put, type Value, wireOrder } from "../ir/values.js";
import type { Clock } from "./clock.js";
import type { HandlerKind } from "./handlers.js";
import { needed } from "./missing.js";
import { found, type Operator, type Operators } from "./operators.js";

/** The values of the variables, by slot. Local names take the slots after these three. */
export type Frame = [contextOrSelf: Value, input?: Value, now?: Clock | undefined, ...Value[]];
export type Evaluate = (frame: Frame) => Value;

/** What an expression can call. */
export interface Callables {
  operators: Operators;
  /** The helper functions that the document itself defines. */
  functions: Record<string, FunctionIr>;
  /** Finds one of the app's custom guards or reducers, if the machine has that feature. */
  handlerFor?: ((kind: HandlerKind, name: string) => Operator) | undefined;
}

export const EDGE_VARIABLES = ["context", "input", "now"];
export const SCHEMA_VARIABLES = ["self", "input", "now"];
export const INPUT_SLOT = 1;
export const NOW_SLOT = 2;

/** A function's first three slots stay empty, so that no parameter is mistaken for the clock. */
const NO_VARIABLES = ["", "", ""];

/** An operator that binds a name. It gets its operand's value, and its body as a function. */
type Binder = (value: Value, body: (bound: Value) => Value) => Value;

const BINDERS: Record<string, Binder> = {
  let: (value, body) => body(value),
  map: (items, body) => items.map(body),
  filter: (items, body) => items.filter(body),
  any: (items, body) => items.some(body),
  all: (items, body) => items.every(body),
};

/** `scope` names the frame's slots. The slots that the expression reads are added to `reads`. */
export function compile(
  expression: Expression,
  scope: string[],
  callables: Callables,
  reads?: Set<number>,
): Evaluate {
  if (!Array.isArray(expression)) return () => expression;
  const [operator, ...operands] = expression;
  const [first, second, third] = operands;
  const inner = (operand: Expression) => compile(operand, scope, callables, reads);

  switch (operator) {
    case "const":
      return () => first;
    case "var": {
      const slot = scope.lastIndexOf(first);
      reads?.add(slot);
      return slot === NOW_SLOT ? (frame) => (frame[slot] as Clock)() : (frame) => frame[slot];
    }
    case "get": {
      const owner = inner(first);
      if (first?.[0] !== "var") return (frame) => found(owner(frame)[second]);
      // A field of a variable is the most common expression of all, so it saves a call.
      const slot = scope.lastIndexOf(first[1]);
      return (frame) => found(frame[slot][second]);
    }
    case "object":
      // The keys are made in sorted order, so that `serialize` need not sort them.
      return objectOf(wireOrder(first).map((key) => ({ key, evaluate: inner(first[key]) })));
    case "if": {
      const [test, ifTrue, ifFalse] = [inner(first), inner(second), inner(third)];
      return (frame) => (test(frame) ? ifTrue(frame) : ifFalse(frame));
    }
    case "and":
      return allOf(operands.map(inner));
    case "or":
      return anyOf(operands.map(inner));
    case "call": {
      const { parameters, body } = own(callables.functions, first) as FunctionIr;
      const run = compile(body, [...NO_VARIABLES, ...parameters], callables);
      return callOf(run, operands.slice(1).map(inner));
    }
    case "customGuard":
    case "customReducer": {
      const handler = needed(callables.handlerFor, "feature 'customHandlers'")(operator, first);
      return applied(handler, [inner(second), inner(third)]);
    }
  }

  // Most conditions of a journey ask whether a page is answered, and need no deep comparison.
  if ((operator === "eq" || operator === "ne") && second === null) {
    const operand = inner(first);
    return operator === "eq"
      ? (frame) => operand(frame) === null
      : (frame) => operand(frame) !== null;
  }
  const binder = own(BINDERS, operator);
  if (binder) {
    const body = compile(third, [...scope, first], callables, reads);
    return bindingOf(binder, inner(second), scope.length, body);
  }
  const apply = needed(own(callables.operators, operator), `operator '${operator}'`);
  return applied(apply, operands.map(inner));
}

function objectOf(fields: { key: string; evaluate: Evaluate }[]): Evaluate {
  return (frame) => {
    const object = {};
    for (const { key, evaluate } of fields) put(object, key, evaluate(frame));
    return object;
  };
}

function allOf(tests: Evaluate[]): Evaluate {
  return (frame) => {
    for (const test of tests) if (!test(frame)) return false;
    return true;
  };
}

function anyOf(tests: Evaluate[]): Evaluate {
  return (frame) => {
    for (const test of tests) if (test(frame)) return true;
    return false;
  };
}

function callOf(body: Evaluate, callArguments: Evaluate[]): Evaluate {
  return (frame) => {
    const calleeFrame: Frame = [null, null, undefined];
    for (const argument of callArguments) calleeFrame.push(argument(frame));
    return body(calleeFrame);
  };
}

function bindingOf(binder: Binder, operand: Evaluate, slot: number, body: Evaluate): Evaluate {
  return (frame) =>
    binder(operand(frame), (bound) => {
      frame[slot] = bound;
      return body(frame);
    });
}

/** One and two operands are by far the most common, and need no array of their values. */
function applied(operator: Operator, operands: Evaluate[]): Evaluate {
  const [left, right] = operands as [Evaluate, Evaluate];
  if (operands.length === 1) return (frame) => operator(left(frame));
  if (operands.length === 2) return (frame) => operator(left(frame), right(frame));
  return (frame) => operator(...operands.map((operand) => operand(frame)));
}
