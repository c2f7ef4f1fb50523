/** Reads the subset of JSON Schema that contexts and inputs are written in. */

import type { Definitions, Expression, Schema } from "./document.js";
import { own, wireOrder } from "./values.js";

const REF_PREFIX = "#/$defs/";

/** The schema of an effect's request, if the effect declares none. */
export const NO_FIELDS: Schema = { type: "object", additionalProperties: false };

/** The schema that a `$ref` names; any other schema is itself. */
export function resolve(schema: Schema, definitions: Definitions): Schema {
  return schema.$ref ? (definitions[schema.$ref.slice(REF_PREFIX.length)] as Schema) : schema;
}

/** The names under `type`; none when the schema does not limit the type. */
export function typesOf(schema: Schema): string[] {
  return [schema.type ?? []].flat();
}

/** An object's fields in declared order: the required ones, then the rest in wire order. */
export function fieldsOf({
  properties = {},
  required = [],
}: Schema): [name: string, schema: Schema, isRequired: boolean][] {
  const names = new Set([...required, ...wireOrder(properties)]);
  return [...names].map((name, at) => [name, own(properties, name) ?? {}, at < required.length]);
}

/** The formula of a derived field, whether or not its stored value is kept. Others have none. */
export function formulaOf(field: Schema): Expression | undefined {
  return "keptFormula" in field ? field.keptFormula : field.derived;
}
