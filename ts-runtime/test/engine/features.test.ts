// A machine that lacks a feature must fail when it is built, and never give a wrong result.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { programOf } from "../../src/engine/program.js";
import * as exported from "../../src/features/index.js";
import { checker, type Json } from "../support/cases.js";
import { inCheckout } from "../support/project.js";

const { machineWithFeatures, ...features } = exported;

function buildWithout(ir: string | object, missing: string) {
  const others = Object.entries(features).filter(([name]) => name !== missing);
  return machineWithFeatures(
    ir,
    others.map(([, feature]) => feature),
  );
}

test.each(["application", "loan", "order", "permit"])(
  "%s needs just the features that its module imports",
  (id) => {
    const read = (ending: string) =>
      readFileSync(inCheckout(`machines/${id}/${id}${ending}`), "utf8");
    const imported = /\(ir, \[(.*)\]/.exec(read(".g.ts"))?.[1]?.split(", ");
    const ir = read(".ir.json");
    for (const name of Object.keys(features)) {
      const build = expect(() => buildWithout(ir, name), name);
      if (imported?.includes(name)) build.toThrow("This build of the engine has no");
      else build.not.toThrow();
    }
  },
);

test.each<[string, Json]>([
  ["text", { type: "string", maxWords: 3 }],
  ["textFormats", { type: "string", format: "uuid" }],
  ["patterns", { type: "string", input: { pattern: "a" } }],
  ["zones", { type: "string", format: "date", input: { past: "UTC" } }],
  ["wording", { type: "boolean" }],
  ["wording", { enum: ["a", "b"] }],
])("a schema is not checked in part for lack of %s (%#)", (name, schema) => {
  const { document } = programOf(checker(schema));
  expect(() => buildWithout(document, name)).toThrow("This build of the engine has no");
});
