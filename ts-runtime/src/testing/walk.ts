/** Enumerates the differential corpus, as docs/export.md specifies under "The walk". */

import { compile, EDGE_VARIABLES, NOW_SLOT } from "../engine/expressions.js";
import type { Handlers } from "../engine/handlers.js";
import { type Machine, machineFromIr } from "../engine/machine.js";
import { programOf } from "../engine/program.js";
import type { Snapshot } from "../engine/results.js";
import type { Corpus, Document, Expression, Schema } from "../ir/document.js";
import { resolve } from "../ir/schemas.js";
import { wireOrder } from "../ir/values.js";
import type { Case, Differential, When } from "./cases.js";
import { type Attempt, attempt, outcomeOf } from "./outcomes.js";

const SNAPSHOTS_PER_EDGE = 64;
const MAX_WIRE_LENGTH = 16_384;
const MAX_UNTHINNED_CASES = 500;
const TRANSITIONS_PER_KIND = 3;

interface Try {
  wire: string;
  given: Snapshot;
  move: When;
  result: Attempt;
}

/** What differential.json should hold but for its tours, worked out from `<id>.ir.json` by this engine alone. */
export function walk(ir: string | object, handlers: Handlers = {}): Differential {
  const machine = machineFromIr(ir, handlers);
  const { document } = programOf(machine);
  if (!document.corpus) throw new Error("This IR has no corpus. Pass the whole <id>.ir.json.");
  const moves = movesOf(document, document.corpus);
  const { tries, bounded } = explore(machine, document.corpus, moves);
  const kept = bounded || tries.length > MAX_UNTHINNED_CASES ? thin(tries, moves) : tries;
  // The sort is stable, and one snapshot's tries are already in the order of their moves.
  kept.sort((a, b) => +(a.wire > b.wire) - +(a.wire < b.wire));
  const cases = kept.map((one) => caseOf(machine, one, handlers));
  return { machine: machine.id, version: machine.version, cases };
}

function movesOf(document: Document, { now, samples }: Corpus): When[] {
  return wireOrder(document.triggers).flatMap((trigger) => [
    { trigger, now },
    ...samples.filter((sample) => sample.trigger === trigger).map((sample) => ({ now, ...sample })),
  ]);
}

/** Breadth first. `bounded` says that a snapshot was left out. */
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
      } else queue.set(reached, result.snapshot);
    }
  }
  return { tries, bounded };
}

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

function caseOf(machine: Machine, { wire, given, move, result }: Try, handlers: Handlers): Case {
  const when = { ...move };
  if (!readsClock(programOf(machine).document, given.state, move.trigger, handlers))
    delete when.now;
  return { given: JSON.parse(wire), when, expect: outcomeOf(machine, result) };
}

function readsClock(document: Document, state: string, trigger: string, handlers: Handlers) {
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
  for (const schema of schemas) {
    if (!schema) continue;
    const { properties = {}, anyOf = [], items, additionalProperties, invariants = [] } = schema;
    const inside = [...Object.values(properties), ...anyOf, items, additionalProperties];
    for (const inner of [resolve(schema, document.$defs), ...inside]) schemas.add(inner);
    expressions.push(...invariants.map((invariant) => invariant.test));
  }
  const reads = new Set<number>();
  const callables = { ...handlers, functions: document.functions };
  for (const expression of expressions) compile(expression, EDGE_VARIABLES, callables, reads);
  return reads.has(NOW_SLOT);
}
