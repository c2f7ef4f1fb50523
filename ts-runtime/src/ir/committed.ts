/**
 * The looser schemas that committed snapshots are checked against.
 *
 * A committed snapshot is a fact. After version 1 it may have been written under other prices and
 * other questions, and it must still open as it was.
 */

import type { Definitions, Document, EdgeIr, Schema } from "./document.js";
import { resolve } from "./schemas.js";
import { mapValues, own } from "./values.js";

/** The keywords that say what a value is, as opposed to which values are allowed. */
const SHAPE_KEYWORDS = [
  "type",
  "anyOf",
  "discriminator",
  "items",
  "properties",
  "required",
  "additionalProperties",
  "default",
  "derived",
  "format",
];

/** What a stored snapshot of this state is checked against, at the document's version. */
export function storedSchema(document: Document, state: string): Schema {
  if (document.version === 1 || !document.committed.includes(state)) {
    return document.states[state] as Schema;
  }
  return withKeptFormulas(submittedSchema(document, state), document.$defs);
}

/** The state's schema. If it holds submitted pages, only their shape is checked. */
export function submittedSchema(document: Document, state: string): Schema {
  const definitions = document.$defs;
  const schema = resolve(document.states[state] as Schema, definitions);
  const submission = own(document.submissions ?? {}, state);
  if (!submission) return schema;
  const shapeOf = rewriter(definitions, shapeOnly);
  const shapes = submission.pages.map((page) => [page, shapeOf(fieldOf(schema, page) as Schema)]);
  let loose = withFields({ ...schema, invariants: [] }, Object.fromEntries(shapes));
  for (const path of submission.absent ?? []) loose = optional(loose, path, definitions, "absent");
  for (const path of submission.dropped ?? [])
    loose = optional(loose, path, definitions, "dropped");
  return loose;
}

/** What an edge's new context is checked against. The fields that it `keeps` are as stored. */
export function targetSchema(document: Document, { to, keeps = [] }: EdgeIr): Schema {
  const schema = resolve(document.states[to] as Schema, document.$defs);
  if (!keeps.length) return schema;
  const stored = resolve(storedSchema(document, to), document.$defs);
  const asStored = Object.entries(stored.properties ?? {}).filter(([name]) => keeps.includes(name));
  const required = (schema.required ?? []).filter(
    (name) => !keeps.includes(name) || stored.required?.includes(name),
  );
  return withFields({ ...schema, required }, Object.fromEntries(asStored));
}

/** A copy of the schema in which every derived field keeps its stored value. */
export function withKeptFormulas(schema: Schema, definitions: Definitions): Schema {
  const keep = ({ derived, ...others }: Schema) =>
    derived === undefined ? others : { ...others, keptFormula: derived };
  return rewriter(definitions, keep)(schema);
}

/**
 * The schema, with the field at `path` no longer required. An `absent` field is a question that
 * older snapshots may lack. A `dropped` one is no longer asked, so whatever it holds passes.
 */
function optional(
  written: Schema,
  path: string[],
  definitions: Definitions,
  reason: "absent" | "dropped",
): Schema {
  const inside = (inner: Schema, rest = path) => optional(inner, rest, definitions, reason);
  const schema = spelledOut(written, definitions);
  if (schema.anyOf) return { ...schema, anyOf: schema.anyOf.map((branch) => inside(branch)) };
  if (schema.items) return { ...schema, items: inside(schema.items) };
  if (schema.type !== "object") return schema;

  const [name, ...rest] = path as [string, ...string[]];
  const field = fieldOf(schema, name);
  if (rest.length) return field ? withFields(schema, { [name]: inside(field, rest) }) : schema;
  const required = (schema.required ?? []).filter((other) => other !== name);
  if (reason === "dropped") return withFields({ ...schema, required }, { [name]: {} });
  if (!field) return schema;
  const { default: _default, derived: _derived, ...neverFilledIn } = field;
  return withFields({ ...schema, required }, { [name]: orNull(neverFilledIn) });
}

/** A question that was once optional may have been left as null. */
function orNull(field: Schema): Schema {
  if (field.anyOf) return { ...field, anyOf: [...field.anyOf, { type: "null" }] };
  return field.type || field.$ref ? { anyOf: [field, { type: "null" }] } : field;
}

/** Drops a schema's choices, limits and invariants. A union's tags stay, since they pick a branch. */
function shapeOnly(inner: Schema, { discriminator: tag, anyOf: strict = [] }: Schema): Schema {
  const loose: Schema = Object.fromEntries(
    Object.entries(inner).filter(([keyword]) => SHAPE_KEYWORDS.includes(keyword)),
  );
  // These two formats are only limits on text. The others say what type a value is read as.
  if (loose.format === "email" || loose.format === "phone") delete loose.format;
  if (tag === undefined) return loose;
  const anyOf = (loose.anyOf as Schema[]).map((branch, at) => {
    const field = fieldOf(strict[at] as Schema, tag);
    return field ? withFields(branch, { [tag]: field }) : branch;
  });
  return { ...loose, anyOf };
}

/**
 * Gives a function that copies a schema, without references, and changes it from the
 * innermost schema outwards.
 * `change` gets each schema twice: with its inner ones already changed, and as it was written.
 */
function rewriter(
  definitions: Definitions,
  change: (inner: Schema, written: Schema) => Schema,
): (schema: Schema) => Schema {
  const done = new Map<Schema, Schema>(); // A model that stands in many places is copied once.

  return function rewrite(original): Schema {
    const known = done.get(original);
    if (known) return known;
    const written = spelledOut(original, definitions);
    const { anyOf, properties, items, additionalProperties } = written;
    const copy = { ...written };
    if (anyOf) {
      copy.anyOf = anyOf.map(rewrite);
      written.anyOf = anyOf.map((branch) => resolve(branch, definitions));
    }
    if (properties) copy.properties = Object.fromEntries(mapValues(properties, rewrite));
    if (items) copy.items = rewrite(items);
    if (additionalProperties) copy.additionalProperties = rewrite(additionalProperties);
    const changed = change(copy, written);
    done.set(original, changed);
    return changed;
  };
}

/** A reference as the schema that it names, with the default or formula that stood beside it. */
function spelledOut(schema: Schema, definitions: Definitions): Schema {
  const { $ref: _, ...beside } = schema;
  return { ...resolve(schema, definitions), ...beside };
}

function fieldOf(schema: Schema, name: string): Schema | undefined {
  return own(schema.properties ?? {}, name);
}

function withFields(schema: Schema, fields: Record<string, Schema>): Schema {
  return { ...schema, properties: { ...schema.properties, ...fields } };
}
