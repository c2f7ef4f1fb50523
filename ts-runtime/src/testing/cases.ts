/** The shapes of differential.json and migration.json, and reading them. */

import type { SetAside, Snapshot } from "../engine/results.js";
import { readJson } from "../ir/loading.js";
import type { Json, JsonObject, Path } from "../ir/values.js";

export interface When {
  trigger: string;
  input?: Json;
  now?: string;
}

export interface Outcome {
  outcome: "transitioned" | "rejected";
  wire?: string;
  reason?: string;
  issues?: { path: Path; code: string }[];
  setAside?: SetAside;
  /** Only a page's case has these three. */
  page?: string;
  changes?: JsonObject;
  progress?: JsonObject;
}

export interface Case {
  given: Snapshot;
  when: When;
  expect: Outcome;
}

/** Cases that share most of one snapshot. Each `given` has the fields that differ from `start`. */
export interface Tour {
  start: Snapshot;
  now: string;
  progress: JsonObject;
  cases: { given: JsonObject; when: When; expect: Outcome }[];
}

/** What differential.json holds, apart from a journey's tours. */
export interface Differential {
  machine: string;
  version: number;
  cases: Case[];
}

export interface MigrationCase {
  name: string;
  stored: string;
  expected: string;
  setAside?: SetAside;
}

/** The cases of a golden, as text or parsed. Each must have `fields`; unknown keys are ignored. */
export function parseGolden<T>(golden: string | object, file: string, fields: (keyof T)[]): T[] {
  const cases = readJson(golden)?.cases;
  if (!Array.isArray(cases) || !cases.every((one) => fields.every((field) => one?.[field]))) {
    throw new Error(`This is no ${file}, whose "cases" each have ${fields.join(", ")}.`);
  }
  return cases;
}
