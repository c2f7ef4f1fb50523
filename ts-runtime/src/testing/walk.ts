/** Enumerates the differential corpus, as docs/export.md specifies under "The walk". */

import { ascending } from "../engine/collections.js";
import { compile, EDGE_VARIABLES, NOW_SLOT } from "../engine/expressions.js";
import type { Handlers } from "../engine/handlers.js";
import type { Machine } from "../engine/machine.js";
import { type Program, programOf } from "../engine/program.js";
import type { Snapshot } from "../engine/results.js";
import { machineFromIr } from "../features/all.js";
import type { Corpus, Document, Expression, Schema } from "../ir/document.js";
import { resolve } from "../ir/schemas.js";
import { wireOrder } from "../ir/values.js";
import type { Case, Differential, When } from "./cases.js";
import { type Attempt, attempt, outcomeOf } from "./outcomes.js";

const SNAPSHOTS_PER_EDGE = 64;
const MAX_WIRE_LENGTH = 16_384;
const MAX_UNTHINNED_CASES = 500;
const TRANSITIONS_PER_KIND = 3;

/** One move from one snapshot. `wire` is that of `given`. */
interface Try {
  wire: string;
  given: Snapshot;
  move: When;
  result: Attempt;
}

/**
 * Works out the cases of differential.json from the whole `<id>.ir.json`, with this engine alone.
 * It makes no tours. Throws if the IR has no corpus.
 */
export function walk(ir: string | object, handlers: Handlers = {}): Differential {
  const machine = machineFromIr(ir, handlers);
  const { document } = programOf(machine);
  if (!document.corpus) throw new Error("This IR has no corpus. Pass the whole <id>.ir.json.");
  const moves = movesOf(document, document.corpus);
  const { tries, bounded } = explore(machine, document.corpus, moves);
  const kept = bounded || tries.length > MAX_UNTHINNED_CASES ? thin(tries, moves) : tries;
  // The sort is stable, and one snapshot's tries are already in the order of their moves.
  kept.sort((a, b) => ascending(a.wire, b.wire));
  const cases = kept.map((one) => caseOf(machine, one));
  return { machine: machine.id, version: machine.version, cases };
}

function movesOf(document: Document, { now, samples }: Corpus): When[] {
  return wireOrder(document.triggers).flatMap((trigger) => [
    { trigger, now },
    ...samples.filter((sample) => sample.trigger === trigger).map((sample) => ({ now, ...sample })),
  ]);
}

/** Tries every move from every snapshot, breadth first. `bounded` says that one was left out. */
function explore(machine: Machine, { seeds }: Corpus, moves: When[]) {
  const initial = machine.initial();
  const starts = [initial, ...seeds.map((seed) => ({ ...initial, ...seed }))];
  const queue = new Map(starts.map((start) => [machine.serialize(start), start]));
  const added = new Map<number, number>();
  const tries: Try[] = [];
  let bounded = false;
  // A Map's iterator also visits what is added on the way.
  for (const [wire, given] of queue) {
    for (const move of moves) {
      const result = attempt(machine, given, move);
      tries.push({ wire, given, move, result });
      if (!result.ok) continue;
      const reached = machine.serialize(result.snapshot);
      if (queue.has(reached)) continue;
      if (reached.length > MAX_WIRE_LENGTH || count(added, result.edge) > SNAPSHOTS_PER_EDGE) {
        bounded = true;
      } else {
        queue.set(reached, result.snapshot);
      }
    }
  }
  return { tries, bounded };
}

/** Keeps only the first few tries of each kind. */
function thin(tries: Try[], moves: When[]): Try[] {
  const counts = new Map<string, number>();
  const isAmongFirst = (room: number, ...kind: unknown[]) =>
    count(counts, JSON.stringify(kind)) <= room;
  return tries.filter(({ given, move, result }) => {
    if (result.ok) return isAmongFirst(TRANSITIONS_PER_KIND, moves.indexOf(move), result.edge);
    if (result.code === "no-transition") return isAmongFirst(1, given.state, move.trigger);
    const issues = result.issues.map(({ path, code }) => [path, code]);
    return isAmongFirst(1, given.state, moves.indexOf(move), result.code, issues);
  });
}

/** Counts one more of `key`, and gives how many that makes. */
function count<Key>(counts: Map<Key, number>, key: Key): number {
  const total = (counts.get(key) ?? 0) + 1;
  counts.set(key, total);
  return total;
}

function caseOf(machine: Machine, { wire, given, move, result }: Try): Case {
  const when = { ...move };
  if (!readsClock(programOf(machine), given.state, move.trigger)) delete when.now;
  return { given: JSON.parse(wire), when, expect: outcomeOf(machine, result) };
}

/** Whether any expression that this step could evaluate reads `now`. */
function readsClock({ document, callables }: Program, state: string, trigger: string): boolean {
  const expressions: Expression[] = [];
  const schemas = new Set<Schema | false | undefined>();
  for (const edge of document.edges) {
    if (edge.from !== state || edge.trigger !== trigger) continue;
    expressions.push(edge.context, ...edge.guards.map((guard) => guard.test));
    const sections = edge.whenComplete ? (document.journeys?.[state] ?? []) : [];
    const checks = sections.flatMap(({ pages }) => pages.flatMap((page) => page.checks ?? []));
    expressions.push(...checks.map((check) => check.test));
    schemas.add(document.triggers[trigger]).add(edge.effect?.request);
  }
  // A Set's iterator also visits what is added on the way.
  for (const schema of schemas) {
    if (!schema) continue;
    const { properties = {}, anyOf = [], items, additionalProperties, invariants = [] } = schema;
    const inside = [...Object.values(properties), ...anyOf, items, additionalProperties];
    for (const inner of [resolve(schema, document.$defs), ...inside]) schemas.add(inner);
    expressions.push(...invariants.map((invariant) => invariant.test));
  }
  const reads = new Set<number>();
  for (const expression of expressions) compile(expression, EDGE_VARIABLES, callables, reads);
  return reads.has(NOW_SLOT);
}
