/**
 * Refuses a machine migration that would set an answer aside where no question can show it.
 *
 * A page that is asked again is filled in from its set-aside answer, by the names of its questions.
 * So a field that was renamed or removed with no line in the migration step would vanish unnoticed.
 */

import {
  has,
  isPlain,
  type JsonObject,
  type Path,
  typeBit,
  type Value,
  wireOrder,
} from "../ir/values.js";
import { refuse } from "./results.js";
import { branchFor, MAX_ISSUES } from "./validation.js";
import type { Validator } from "./validators.js";
import { newIssue } from "./wording/messages.js";

/** Throws a refusal if an answer holds a field, at any depth, that the journey's state lacks. */
export function refuseUnknownFields(setAside: JsonObject, state: Validator): void {
  const paths = unknownFields(setAside, state, []);
  if (!paths[0]) return;
  const name = paths[0].filter((part) => typeof part === "string").join(".");
  refuse(
    "invalid-context",
    `The journey has no ${name}. Add step.rename or step.drop for it to the migration.`,
    paths.slice(0, MAX_ISSUES).map((path) => newIssue(path, "additionalProperties")),
  );
}

/** Validation would not do here, since it may stop early, at a fault or at MAX_ISSUES. */
function unknownFields(value: Value, validator: Validator | undefined, at: Path): Path[] {
  if (!validator) return [];
  const { branches, schema, items, fields, extra } = validator;
  if (branches) {
    // An object with no tag may belong to any branch, since the tag itself may be renamed.
    const tag = schema.discriminator;
    const possible =
      tag !== undefined && isPlain(value) && !has(value, tag)
        ? branches.filter(({ mask }) => mask & typeBit(value))
        : [branchFor(validator, value)];
    const byBranch = possible.map((branch) => unknownFields(value, branch, at));
    return byBranch.sort((a, b) => a.length - b.length)[0] ?? [];
  }
  if (Array.isArray(value)) {
    return value.flatMap((item, position) => unknownFields(item, items, [...at, position]));
  }
  return (isPlain(value) ? wireOrder(value) : []).flatMap((name) => {
    const field = fields.get(name)?.validator ?? extra;
    return field === false ? [[...at, name]] : unknownFields(value[name], field, [...at, name]);
  });
}
