/** Validators compiled from a schema, for inputs and contexts. */

import type { Definitions, Expression, Rule, Schema } from "../ir/document.js";
import { fieldsOf, resolve, typesOf } from "../ir/schemas.js";
import { type Json, TYPE_BITS, type Value } from "../ir/values.js";
import type { Clock } from "./dates.js";
import { type Callables, compile, type Evaluate, SCHEMA_VARIABLES } from "./expressions.js";
import { type Constraint, constraintsOf } from "./keywords.js";

/** Takes any value, and gives a copy. In STORED mode it takes parsed JSON, and works in place. */
export type Accept = (value: Value, room: number, now?: Clock) => Value;

export interface Field {
  name: string;
  validator: Validator;
  required: boolean;
  default: Json | undefined;
  formula: Evaluate | false;
  /** Whether a stored value stands, whatever the formula gives now. */
  isKept: boolean;
}

/** One schema, compiled: all that `validation` needs to know of it. */
export interface Validator {
  schema: Schema;
  types: string[];
  /** The bits of `types`; all of them if the schema does not limit the type. */
  mask: number;
  constraints: Constraint[];
  branches: Validator[] | undefined;
  items: Validator | undefined;
  fields: Map<string, Field>;
  given: Field[];
  derived: Field[];
  extra: Validator | false | undefined;
  invariants: (Rule & { holds: Evaluate })[];
  /** The fast path of each mode that has been needed. */
  acceptors: Accept[];
}

/** Gives `validatorOf`, which compiles the schemas of one definition, each once. */
export function compileValidators(
  definitions: Definitions,
  callables: Callables,
): (schema: Schema) => Validator {
  const compiled = new Map<Schema, Validator>();

  function validatorOf(written: Schema): Validator {
    const schema = resolve(written, definitions);
    const known = compiled.get(schema);
    if (known) return known;
    const branches = schema.anyOf?.map(validatorOf);
    const types = [...new Set(branches?.flatMap((branch) => branch.types) ?? typesOf(schema))];
    const fields = fieldsOf(schema).map(([name, field, required]) => ({
      name,
      validator: validatorOf(field),
      required,
      default: field.default,
      formula: hasFormula(field) && compile(formulaOf(field), SCHEMA_VARIABLES, callables),
      isKept: "keptFormula" in field,
    }));
    const validator = {
      schema,
      types,
      mask: types.reduce((mask, name) => mask | (TYPE_BITS[name] as number), 0) || -1,
      constraints: constraintsOf(schema),
      branches,
      items: schema.items && validatorOf(schema.items),
      fields: new Map(fields.map((field) => [field.name, field])),
      given: fields.filter((field) => !field.formula),
      derived: fields.filter((field) => field.formula),
      extra: schema.additionalProperties && validatorOf(schema.additionalProperties),
      invariants: (schema.invariants ?? []).map((rule) => ({
        holds: compile(rule.test, SCHEMA_VARIABLES, callables),
        ...rule,
      })),
      acceptors: [],
    };
    compiled.set(schema, validator);
    return validator;
  }

  return validatorOf;
}

export function hasFormula(field: Schema): boolean {
  return formulaOf(field) !== undefined;
}

function formulaOf(field: Schema): Expression {
  return "keptFormula" in field ? field.keptFormula : field.derived;
}
