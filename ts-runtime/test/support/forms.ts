// Runs a conformance case that is about a form, as conformance/README.md describes.

import { readFileSync } from "node:fs";
import { expect } from "vitest";
import {
  canonicalJson,
  describeForm,
  formatForm,
  type Locale,
  parseForm,
  summarize,
} from "../../src/index.js";
import { edge, type Json, machineWith, record } from "./cases.js";
import { inCheckout } from "./project.js";

export const german: Locale = JSON.parse(
  readFileSync(inCheckout("conformance/de.locale.json"), "utf8"),
);

/** A machine whose trigger Go has the one field `value`. */
export const asking = ({ schema, words = {}, zone }: Json) =>
  machineWith({
    triggers: { Go: record({ value: schema }) },
    edges: [edge("Go", ["var", "input"])],
    wording: { forms: { Go: { fields: { value: words } } } },
    zone,
  });

export function runFormCase(given: Json) {
  const [machine, expected] = [asking(given), given.expect];
  const options = { locale: given.locale && german };
  if ("parse" in given) {
    expect(parsed(parseForm(machine, "Go", given.parse, options), expected)).toEqual(expected);
  } else if ("format" in given) {
    const plainHtml = "plainHtml" in given;
    const boxes = formatForm(machine, "Go", given.format, { ...options, plainHtml });
    expect(boxes).toEqual(expected.boxes);
    const result = parseForm(machine, "Go", boxes, options);
    const isSame = result.ok && canonicalJson(result.input) === canonicalJson(given.format);
    expect(isSame).toBe(!expected.lossy);
  } else if ("describe" in given) {
    expect(sparse(describeForm(machine, "Go", options).fields)).toEqual([expected.description]);
  } else {
    expect(sparse(summarize(machine, "Go", given.summarize, options))).toEqual([expected.summary]);
  }
}

function parsed(result: Json, expected: Json) {
  if (result.ok) return { value: canonicalJson(result.input.value) };
  if (!result.issues.length) return { code: result.code };
  return {
    issues: result.issues.map(({ code, path }: Json) => [code, ...path.slice(1)]),
    params: expected.params && result.issues.map(({ params }: Json) => params),
    messages: expected.messages && result.issues.map(({ message }: Json) => message),
  };
}

function sparse(value: Json): Json {
  if (Array.isArray(value)) return value.map(sparse);
  if (typeof value !== "object") return value;
  const isEmpty = (each: Json) => !each || (typeof each === "object" && !Object.keys(each).length);
  const kept = Object.entries(value).filter(([, each]) => !isEmpty(each));
  return Object.fromEntries(kept.map(([key, each]) => [key, sparse(each)]));
}
