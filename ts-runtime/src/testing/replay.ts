/** Runs the goldens against a machine. A mismatch throws, which fails a test in any runner. */

import type { Machine } from "../engine/machine.js";
import type { Spec } from "../engine/spec.js";
import { canonicalJson } from "../engine/wire.js";
import { readJson } from "../ir/loading.js";
import { type Case, type MigrationCase, type Outcome, parseGolden, type Tour } from "./cases.js";
import { type Attempt, attempt, outcomeOf, pinnedProgress, tourOutcome } from "./outcomes.js";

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
  const tours: Tour[] = readJson(golden).tours ?? [];
  const compared = [
    ...cases.flatMap((each, at) => compareCase(machine, each, `case ${at + 1}`)),
    ...tours.flatMap((tour, at) => compareTour(machine, tour, `tour ${at + 1}`)),
  ];
  const starts = tours.flatMap(({ start, now, progress: expected }, at) =>
    mismatch(`tour ${at + 1}`, { start, expected, actual: pinnedProgress(machine, start, now) }),
  );
  return countOrThrow(machine, compared, [...starts, ...compared.flat()]);
}

/** For each case that was compared, a list of its one mismatch or of none. */
type Comparisons = string[][];

function compareCase(machine: Machine, { given, when, expect }: Case, name: string): Comparisons {
  const result = attempt(machine, given, when);
  if (needsServer(result)) return [];
  const expected = comparable(expect, "issues" in expect);
  const actual = comparable(outcomeOf(machine, result), "issues" in expect);
  return [mismatch(name, { given, when, expected, actual })];
}

function compareTour(machine: Machine, { start, now, cases }: Tour, name: string): Comparisons {
  return cases.flatMap(({ given, when, expect: expected }, at) => {
    const snapshot = { ...start, context: { ...start.context, ...given } };
    const result = attempt(machine, snapshot, { now, ...when });
    if (needsServer(result)) return [];
    const actual = tourOutcome(machine, snapshot, { now, ...when }, result);
    return [mismatch(`${name}, case ${at + 1}`, { given, when, expected, actual })];
  });
}

function needsServer(result: Attempt): boolean {
  return !result.ok && result.code === "server-only";
}

/** Replays migration.json, as text or parsed. Gives the number of cases, or throws. */
export function replayMigrations<S extends Spec>(
  machine: Machine<S>,
  golden: string | object,
): number;
export function replayMigrations(machine: Machine, golden: string | object): number {
  const cases = parseGolden<MigrationCase>(golden, "migration.json", ["stored", "expected"]);
  const mismatches = cases.flatMap(({ name, stored, expected, setAside = {} }) => {
    const result = machine.rehydrate(stored);
    const actual = result.ok
      ? machine.serialize(result.snapshot)
      : `${result.code}: ${result.message}`;
    if (!result.ok || actual !== expected) {
      return mismatch(`case '${name}'`, { stored, expected, actual });
    }
    const facts = { stored, expected: setAside, actual: result.setAside };
    return mismatch(`case '${name}', set aside`, facts);
  });
  return countOrThrow(machine, cases, mismatches);
}

/** The keys of an outcome that are compared. The corpora of the C# Trax project have no issues. */
function comparable({ outcome, wire, reason, issues, setAside }: Outcome, withIssues: boolean) {
  return { outcome, wire, reason, setAside, issues: withIssues ? issues : undefined };
}

/** A report of the facts if `expected` and `actual` differ; otherwise none. */
function mismatch(name: string, facts: Record<string, unknown>): string[] {
  const written = (fact: unknown) => (typeof fact === "string" ? fact : canonicalJson(fact));
  if (written(facts.expected) === written(facts.actual)) return [];
  const lines = Object.entries(facts).map(([key, fact]) => `  ${key.padEnd(9)}${written(fact)}`);
  return [[name, ...lines].join("\n")];
}

function countOrThrow(machine: Machine, cases: unknown[], mismatches: string[]): number {
  if (!mismatches.length) return cases.length;
  const summary = `${machine.id}: ${mismatches.length} of ${cases.length} cases differ.`;
  throw new Error([summary, ...mismatches.slice(0, MISMATCHES_SHOWN)].join("\n\n"));
}
