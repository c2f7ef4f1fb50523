// Public test data, from the folder that TRAX_OUTSIDE_DATA names. tests/outside is the Python twin,
// and also runs this engine on the C# project's corpora, whose IR only Python can lower.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { canonicalJson } from "../src/index.js";
import { check, checker, type Json, machineWith } from "./support/cases.js";
import { inCheckout } from "./support/project.js";

const outside = process.env.TRAX_OUTSIDE_DATA ?? "";
if (!outside) console.warn("Skipped: TRAX_OUTSIDE_DATA does not name the public test data.");

const read = (...path: string[]) => readFileSync(join(outside, ...path));
const files = (folder: string, prefix = "") =>
  readdirSync(join(outside, folder))
    .filter((name) => name.startsWith(prefix) && name.endsWith(".json"))
    .sort();

function verdicts(prefix: string) {
  const machine = machineWith({});
  const opening = Buffer.from('{"machine":"m","version":1,"state":"Free","context":{"value":');
  return files("json-parsing", prefix).map((name) => {
    const text = Buffer.concat([opening, read("json-parsing", name), Buffer.from("}}")]);
    const result = machine.rehydrate(text);
    return [name, result.ok ? "ok" : result.code];
  });
}

const shapeFile = inCheckout("trax_sm/ir/ir.schema.json");
const keywords = JSON.parse(readFileSync(shapeFile, "utf8")).$defs.schema.properties;
const isScalar = (value: Json) =>
  typeof value === "string" ? !value.includes("\0") : value === null || typeof value !== "object";

/** This engine trusts Python to have checked a schema, so the test picks out the subset itself. */
function inSubset(schema: Json): boolean {
  if (typeof schema !== "object") return false;
  return Object.entries<Json>(schema).every(([keyword, value]) => {
    if (keyword === "properties") return Object.values(value).every(inSubset);
    if (keyword === "anyOf") return value.every((branch: Json) => branch.type && inSubset(branch));
    if (keyword === "items") return inSubset(value);
    if (keyword === "additionalProperties") return value === false || inSubset(value);
    if (keyword === "const" || keyword === "enum")
      return (keyword === "enum" ? value : [value]).every(isScalar);
    return keyword in keywords;
  });
}

describe.skipIf(!outside)("public test data", () => {
  test("canonicalJson gives each output of cyberphone/json-canonicalization", () => {
    const names = files("rfc8785/input");
    for (const name of names) {
      const value = JSON.parse(read("rfc8785/input", name).toString());
      expect(canonicalJson(value), name).toBe(read("rfc8785/output", name).toString());
    }
    expect(names).toHaveLength(6);
  });

  test("what nst/JSONTestSuite refuses is malformed", () => {
    const found = verdicts("n_");
    expect(found.filter(([, code]) => code !== "malformed")).toEqual([]);
    expect(found).toHaveLength(186);
  });

  test("what nst/JSONTestSuite accepts is accepted, unless it holds a NUL", () => {
    const found = verdicts("y_");
    expect(found.filter(([, code]) => code !== "ok")).toEqual([
      ["y_object_escaped_null_in_key.json", "malformed"],
      ["y_string_null_escape.json", "malformed"],
    ]);
    expect(found).toHaveLength(95);
  });

  test("every case of JSON-Schema-Test-Suite in the subset passes", () => {
    let ran = 0;
    for (const file of files("json-schema")) {
      for (const group of JSON.parse(read("json-schema", file).toString())) {
        const { $schema, $comment, ...schema } = group.schema;
        if (!inSubset(schema)) continue;
        const machine = checker(schema);
        for (const { data, valid, description } of group.tests) {
          ran += 1;
          for (const mode of ["stored", "fresh", "input"] as const) {
            const outcome = check(machine, mode, JSON.stringify(data));
            expect("wire" in outcome, `${group.description}: ${description}`).toBe(valid);
          }
        }
      }
    }
    expect(ran).toBe(485);
  });
});
