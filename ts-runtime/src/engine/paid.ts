/** Keeps a machine migration from changing a derived value, such as a total, that was paid. */

import type { Document, Expression } from "../ir/document.js";
import { has, isPlain, type JsonObject, own, put, type Value } from "../ir/values.js";
import { refuse } from "./results.js";
import { branchFor, CONTEXT_ROOM, STORED, type ValidationRun, validate } from "./validation.js";
import type { Validator } from "./validators.js";

/** The states that may hold what an effect, such as a payment, has settled. See docs/ir.md. */
export function statesAfterEffects({ initial, edges }: Document): string[] {
  const plain = edges.filter((edge) => !edge.effect);
  const found = without(reachedFrom(initial.state, edges), reachedFrom(initial.state, plain));
  const forward = edges.filter((edge) => !edge.reset);
  const backward = forward.map(({ from, to }) => ({ from: to, to: from }));
  for (const { from, to } of forward.filter((edge) => edge.effect)) {
    found.push(...without(reachedFrom(to, forward), reachedFrom(from, backward)));
    // On a loop, the states after the effect end at the first that is on the way to it.
    const approach = edges.filter((edge) => edge.from !== from && edge.to !== to);
    const before = reachedFrom(initial.state, approach);
    const onward = forward.filter((edge) => !before.has(edge.to));
    if (before.has(from) && !before.has(to)) found.push(...reachedFrom(to, onward));
  }
  return found;
}

function reachedFrom(start: string, links: { from: string; to: string }[]): Set<string> {
  const reached = new Set([start]);
  // A Set's iterator also visits what is added on the way.
  for (const state of reached) {
    for (const link of links) if (link.from === state) reached.add(link.to);
  }
  return reached;
}

function without(states: Set<string>, excluded: Set<string>): string[] {
  return [...states].filter((state) => !excluded.has(state));
}

/**
 * Whether a move's reducer cannot have converted an amount, such as from pounds to pence. It may
 * copy values, set constants and make text. It may also build a list's items anew, if the list
 * stays in the `field` that it was stored in.
 */
export function convertsNothing(reducer: Expression, field?: string): boolean {
  if (!Array.isArray(reducer)) return true;
  const [operator, ...operands] = reducer as Value[];
  const [first, list, item] = operands;
  switch (operator) {
    case "object":
      return Object.keys(first).every((name) => convertsNothing(first[name], name));
    case "map":
      return (
        list[0] === "get" && list[2] === field && convertsNothing(list) && convertsNothing(item)
      );
    case "get":
    case "index":
      return convertsNothing(first);
    case "concat": // Without a string among its parts, it may be joining lists.
      return operands.some((part) => typeof part === "string");
  }
  return ["var", "const", "strip", "lower", "upper", "split"].includes(operator);
}

/**
 * The value, with each derived field that it lacks taken from the same place in `stored`. A reducer
 * leaves derived fields out.
 */
export function withStoredDerived(value: Value, stored: Value, whole?: Validator | false): Value {
  if (!whole) return value;
  const validator = whole.branches ? branchFor(whole, value) : whole;
  if (Array.isArray(value) && Array.isArray(stored) && value.length === stored.length) {
    return value.map((item, at) => withStoredDerived(item, stored[at], validator?.items));
  }
  if (!validator || !isPlain(value) || !isPlain(stored)) return value;
  const restored: JsonObject = {};
  for (const { name } of validator.derivedFields) {
    if (has(stored, name)) put(restored, name, stored[name]);
  }
  for (const name of Object.keys(value)) {
    const field = validator.fields.get(name)?.validator ?? validator.extra;
    put(restored, name, withStoredDerived(value[name], own(stored, name), field));
  }
  return restored;
}

/** Throws a refusal if today's formulas do not give the derived values that the context holds. */
export function refuseRepricing(validator: Validator, context: JsonObject): void {
  const run: ValidationRun = { mode: STORED, issues: [] };
  validate(validator, context, CONTEXT_ROOM, run, []);
  const [first] = run.issues;
  if (!first) return;
  const name = first.path.filter((part) => typeof part === "string").join(".");
  const message = `This release would change the stored ${name}, which may have been paid.`;
  refuse("invalid-context", first.code === "derived" ? message : first.message, run.issues);
}
