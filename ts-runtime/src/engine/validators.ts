/**
 * Compiles schemas to validators, for inputs and contexts.
 *
 * A validator is data. `validation.ts` checks a value against one and lists every issue, and
 * `fastpath.ts` makes from it a quicker check that only accepts.
 */

import type { Definitions, InputRulesIr, RuleIr, Schema } from "../ir/document.js";
import { fieldsOf, formulaOf, resolve, typesOf } from "../ir/schemas.js";
import { ANY_TYPE, type Json, TYPE_BITS, type Value } from "../ir/values.js";
import type { Clock } from "./clock.js";
import { type Callables, compile, type Evaluate, SCHEMA_VARIABLES } from "./expressions.js";
import { type Constraint, constraintsOf, type Formats, type Keywords } from "./keywords.js";
import { needed } from "./missing.js";
import type { Operators } from "./operators.js";

/** One schema, compiled. */
export interface Validator {
  schema: Schema;
  /** The JSON types that it allows. It is empty if the schema does not limit the type. */
  types: string[];
  /** The bits of those types. */
  mask: number;
  constraints: Constraint[];
  inputRules: InputRules | undefined;
  /** Of a union. */
  branches: Validator[] | undefined;
  /** Of an array. */
  items: Validator | undefined;
  /** Of an object, by name and in declared order. */
  fields: Map<string, ObjectField>;
  /** The fields that have no formula. */
  givenFields: ObjectField[];
  derivedFields: DerivedField[];
  /** For keys that are no field: their validator, false if there may be none, or undefined if any. */
  extra: Validator | false | undefined;
  invariants: (RuleIr & { holds: Evaluate })[];
  /** By mode, the fast checks that have been needed so far. */
  fastChecks: FastCheck[];
}

export interface ObjectField {
  name: string;
  validator: Validator;
  isRequired: boolean;
  default: Json | undefined;
  formula: Evaluate | undefined;
  /** Whether a stored value stands, whatever the formula gives now. */
  isKept: boolean;
}

export type DerivedField = ObjectField & { formula: Evaluate };

/** A schema's keyword `input`, compiled. */
export interface InputRules {
  /** The value that the schema's other keywords are to see, or undefined if it is unreadable. */
  tidy(given: Value): Value;
  /** The code of each rule that the tidied text breaks. */
  brokenRules(text: string, now: Clock | undefined): string[];
  /** As in pydantic, the case changes last, after the text has passed its tests. */
  inCase(text: string): string;
}

/**
 * Gives a valid copy of any value, or throws. In STORED mode it takes parsed JSON, and works in
 * place. `room` is how many more arrays and objects may nest.
 */
export type FastCheck = (value: Value, room: number, now?: Clock) => Value;

/** The parts of a machine's features that schemas use. */
export interface SchemaFeatures {
  operators: Operators;
  keywords: Keywords;
  formats: Formats;
  compileInputRules?(schema: Schema, rules: InputRulesIr, features: SchemaFeatures): InputRules;
  /** Schemas only need to know that the machine has these two. */
  wording?: object;
  money?: object;
}

export type ValidatorOf = (schema: Schema) => Validator;

/** A field with one of these has issues that only the feature `wording` can complete. */
const WORDED_KEYWORDS = ["const", "enum", "discriminator", "earliest", "latest", "money", "upload"];

/** Gives a function that compiles the schemas of one document, each only once. */
export function compileValidators(
  definitions: Definitions,
  callables: Callables,
  features: SchemaFeatures,
): ValidatorOf {
  const compiled = new Map<Schema, Validator>();

  function validatorOf(written: Schema): Validator {
    const schema = resolve(written, definitions);
    const validator = compiled.get(schema) ?? compileValidator(schema);
    compiled.set(schema, validator);
    return validator;
  }

  function compileValidator(schema: Schema): Validator {
    checkFeatures(schema, features);
    const branches = schema.anyOf?.map(validatorOf);
    const types = [...new Set(branches?.flatMap((branch) => branch.types) ?? typesOf(schema))];
    const fields = fieldsOf(schema).map((field) => compileField(...field));
    return {
      schema,
      types,
      mask: maskOf(types),
      constraints: constraintsOf(schema, features.keywords, features.formats),
      inputRules:
        schema.input &&
        needed(features.compileInputRules, "feature 'inputRules'")(schema, schema.input, features),
      branches,
      items: schema.items && validatorOf(schema.items),
      fields: new Map(fields.map((field) => [field.name, field])),
      givenFields: fields.filter((field) => !field.formula),
      derivedFields: fields.filter((field): field is DerivedField => !!field.formula),
      extra: schema.additionalProperties && validatorOf(schema.additionalProperties),
      invariants: (schema.invariants ?? []).map((rule) => ({
        holds: compile(rule.test, SCHEMA_VARIABLES, callables),
        ...rule,
      })),
      fastChecks: [],
    };
  }

  function compileField(name: string, schema: Schema, isRequired: boolean): ObjectField {
    const formula = formulaOf(schema);
    return {
      name,
      validator: validatorOf(schema),
      isRequired,
      default: schema.default,
      formula: formula === undefined ? undefined : compile(formula, SCHEMA_VARIABLES, callables),
      isKept: "keptFormula" in schema,
    };
  }

  return validatorOf;
}

/** Without these two features a value would still be checked, so their lack has to be looked for. */
function checkFeatures(schema: Schema, { wording, money }: SchemaFeatures): void {
  const isWorded =
    typesOf(schema).includes("boolean") || WORDED_KEYWORDS.some((keyword) => keyword in schema);
  if (isWorded) needed(wording, "feature 'wording'");
  if (schema.money) needed(money, "feature 'money'");
}

function maskOf(types: string[]): number {
  if (!types.length) return ANY_TYPE;
  return types.reduce((mask, name) => mask | (TYPE_BITS[name] as number), 0);
}
