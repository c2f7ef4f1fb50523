/** Validators compiled from a schema, for inputs and contexts. Each is called a gate. */

import type { Definitions, Expression, Rule, Schema } from "../ir/document.js";
import { fieldsOf, resolve, typesOf } from "../ir/schemas.js";
import {
  adopt,
  type Json,
  type JsonObject,
  NotJsonError,
  TYPE_BITS,
  type Value,
} from "../ir/values.js";
import type { Clock } from "./dates.js";
import { type Callables, compile, type Evaluate, SCHEMA_VARIABLES } from "./expressions.js";
import { type Accept, acceptorOf } from "./fastpath.js";
import { type Constraint, constraintsOf } from "./keywords.js";
import { type Issue, refuse } from "./results.js";
import { CONTEXT_ROOM, INPUT, type Mode, type Run, validate } from "./validation.js";

export interface Field {
  name: string;
  gate: Gate;
  required: boolean;
  default: Json | undefined;
  formula: Evaluate | false;
  /** Whether a stored value stands, whatever the formula gives now. */
  isKept: boolean;
}

/** One schema, compiled: all that `validation` needs to know of it. */
export interface Gate {
  schema: Schema;
  types: string[];
  /** The bits of `types`; all of them if the schema does not limit the type. */
  mask: number;
  constraints: Constraint[];
  branches: Gate[] | undefined;
  items: Gate | undefined;
  fields: Map<string, Field>;
  given: Field[];
  derived: Field[];
  extra: Gate | false | undefined;
  invariants: (Rule & { holds: Evaluate })[];
  /** The fast path of each mode that has been needed. */
  acceptors: Accept[];
}

/** Gives `gateOf`, which compiles the schemas of one definition, each once. */
export function gates(definitions: Definitions, callables: Callables): (schema: Schema) => Gate {
  const compiled = new Map<Schema, Gate>();

  function gateOf(written: Schema): Gate {
    const schema = resolve(written, definitions);
    const known = compiled.get(schema);
    if (known) return known;
    const branches = schema.anyOf?.map(gateOf);
    const types = [...new Set(branches?.flatMap((branch) => branch.types) ?? typesOf(schema))];
    const fields = fieldsOf(schema).map(([name, field, required]) => ({
      name,
      gate: gateOf(field),
      required,
      default: field.default,
      formula: hasFormula(field) && compile(formulaOf(field), SCHEMA_VARIABLES, callables),
      isKept: "keptFormula" in field,
    }));
    const gate = {
      schema,
      types,
      mask: types.reduce((mask, name) => mask | (TYPE_BITS[name] as number), 0) || -1,
      constraints: constraintsOf(schema),
      branches,
      items: schema.items && gateOf(schema.items),
      fields: new Map(fields.map((field) => [field.name, field])),
      given: fields.filter((field) => !field.formula),
      derived: fields.filter((field) => field.formula),
      extra: schema.additionalProperties && gateOf(schema.additionalProperties),
      invariants: (schema.invariants ?? []).map((rule) => ({
        holds: compile(rule.test, SCHEMA_VARIABLES, callables),
        ...rule,
      })),
      acceptors: [],
    };
    compiled.set(schema, gate);
    return gate;
  }

  return gateOf;
}

export function hasFormula(field: Schema): boolean {
  return formulaOf(field) !== undefined;
}

function formulaOf(field: Schema): Expression {
  return "keptFormula" in field ? field.keptFormula : field.derived;
}

/** A valid context, or a refusal. It is a copy, except in STORED mode, whose caller owns it. */
export function admitContext(gate: Gate, context: Value, mode: Mode, reword?: Reword): JsonObject {
  try {
    return acceptorOf(gate, mode)(context, CONTEXT_ROOM);
  } catch {
    const given = adopt(context, CONTEXT_ROOM);
    return admitInFull("invalid-context", gate, given, { mode, issues: [] }, reword);
  }
}

/** Puts an issue of that value in the words of its field. */
export type Reword = (issue: Issue, value: Value) => Issue;

export function admitInput(gate: Gate, input: unknown, now: Clock, reword?: Reword): JsonObject {
  try {
    return acceptorOf(gate, INPUT)(input ?? {}, CONTEXT_ROOM, now);
  } catch {
    const given = adoptOrRefuse("input", input ?? {}, CONTEXT_ROOM);
    return admitInFull("guard-failed", gate, given, { mode: INPUT, now, issues: [] }, reword);
  }
}

function admitInFull(code: string, gate: Gate, value: Value, run: Run, reword?: Reword) {
  const accepted = validate(gate, value, CONTEXT_ROOM, run, []);
  const issues = run.issues.map((issue) => reword?.(issue, value) ?? issue);
  return issues[0] ? refuse(code, issues[0].message, issues) : accepted;
}

/** A copy of what a caller gave, whose getters and proxies may throw anything. */
export function adoptOrRefuse(noun: string, value: unknown, room: number): Value {
  try {
    return adopt(value, room);
  } catch (error) {
    const reason = error instanceof NotJsonError ? error.message : "a value is not JSON";
    refuse("malformed", `The ${noun} cannot be stored: ${reason}.`);
  }
}
