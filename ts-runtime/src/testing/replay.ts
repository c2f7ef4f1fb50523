/** Runs the goldens against a machine. A mismatch throws, which fails a test in any runner. */

import type { Machine } from "../engine/machine.js";
import type { Spec } from "../engine/spec.js";
import { canonicalJson } from "../engine/wire.js";
import { type Case, type MigrationCase, parseGolden } from "./cases.js";
import { attempt, outcomeOf } from "./outcomes.js";

const MISMATCHES_SHOWN = 10;

/**
 * Replays differential.json, as text or parsed. Gives the number of cases compared, or throws.
 * A generated module has no rules of server-only edges, so a case that needs one is passed over.
 */
export function replayDifferential<S extends Spec>(
  machine: Machine<S>,
  golden: string | object,
): number;
export function replayDifferential(machine: Machine, golden: string | object): number {
  const cases = parseGolden<Case>(golden, "differential.json", ["given", "when", "expect"]);
  const tried = cases
    .map((each, position) => ({
      ...each,
      position,
      result: attempt(machine, each.given, each.when),
    }))
    .filter(({ result }) => result.ok || result.code !== "server-only");
  const mismatches = tried.flatMap(({ given, when, expect, position, result }) => {
    const expected = compared(expect, "issues" in expect);
    const actual = compared(outcomeOf(machine, result), "issues" in expect);
    return mismatch(`case ${position + 1}`, { given, when, expected, actual });
  });
  return counted(machine, tried, mismatches);
}

/** Replays migration.json, as text or parsed. Gives the number of cases, or throws. */
export function replayMigrations<S extends Spec>(
  machine: Machine<S>,
  golden: string | object,
): number;
export function replayMigrations(machine: Machine, golden: string | object): number {
  const cases = parseGolden<MigrationCase>(golden, "migration.json", ["stored", "expected"]);
  const mismatches = cases.flatMap(({ name, stored, expected }) => {
    const result = machine.rehydrate(stored);
    const actual = result.ok
      ? machine.serialize(result.snapshot)
      : `${result.code}: ${result.message}`;
    return mismatch(`case '${name}'`, { stored, expected, actual });
  });
  return counted(machine, cases, mismatches);
}

/** An outcome without unknown keys. The C# project's corpora have no issues to compare. */
function compared({ outcome, wire, reason, issues }: Record<string, unknown>, withIssues: boolean) {
  return { outcome, wire, reason, issues: withIssues ? issues : undefined };
}

/** A report of the facts if `expected` and `actual` differ; otherwise none. */
function mismatch(name: string, facts: Record<string, unknown>): string[] {
  const written = (fact: unknown) => (typeof fact === "string" ? fact : canonicalJson(fact));
  if (written(facts.expected) === written(facts.actual)) return [];
  const lines = Object.entries(facts).map(([key, fact]) => `  ${key.padEnd(9)}${written(fact)}`);
  return [[name, ...lines].join("\n")];
}

function counted(machine: Machine, cases: unknown[], mismatches: string[]): number {
  if (!mismatches.length) return cases.length;
  const summary = `${machine.id}: ${mismatches.length} of ${cases.length} cases differ.`;
  throw new Error([summary, ...mismatches.slice(0, MISMATCHES_SHOWN)].join("\n\n"));
}
