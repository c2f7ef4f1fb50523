/** Compiles an IR document to a program: the validators, edges and journeys that operations run. */

import type { Document, EdgeIr, Schema } from "../ir/document.js";
import { NO_FIELDS } from "../ir/schemas.js";
import { mapValues } from "../ir/values.js";
import type { Edge, TriggerRoute } from "./edges.js";
import { type Callables, compile, EDGE_VARIABLES } from "./expressions.js";
import type { Features } from "./features.js";
import { compileGuard, type Guard } from "./guards.js";
import type { Handlers } from "./handlers.js";
import type { Journey } from "./journeys.js";
import type { Migrate } from "./migrations.js";
import { needed } from "./missing.js";
import { compileValidators, type Validator, type ValidatorOf } from "./validators.js";

/** One machine, compiled. `transitions.ts` and `rehydration.ts` have the operations on it. */
export interface Program {
  document: Document;
  features: Features;
  callables: Callables;
  /** By state, the validator of a new context. */
  states: Map<string, Validator>;
  /** By state, the validator of a stored context, which is looser for a committed state. */
  storedStates: Map<string, Validator>;
  /** By trigger or page, the validator of its input. */
  inputs: Map<string, Validator>;
  /** By state, for the states that have one. */
  journeys: Map<string, Journey>;
  /** The document's edges, in declared order. The edges that answer pages are only in `routes`. */
  edges: Edge[];
  /** By state and then by trigger, the edges that leave it. */
  routes: Map<string, Map<string, TriggerRoute>>;
  /** A machine at version 1 has none. */
  migrate: Migrate | undefined;
}

/** The key of a machine's program. It is registered, so that two copies of the runtime share it. */
export const PROGRAM = Symbol.for("trax-sm.program");

/** The program of a `Machine`, which is for this package alone. */
export function programOf(machine: object): Program {
  return (machine as { [PROGRAM]: Program })[PROGRAM];
}

/** Throws if the document names a custom handler or uses a feature that is not given. */
export function compileProgram(
  document: Document,
  features: Features,
  handlers: Handlers,
): Program {
  const { operators, bindHandler } = features;
  const callables: Callables = {
    operators,
    functions: document.functions ?? {},
    handlerFor: bindHandler && ((kind, name) => bindHandler(kind, name, handlers)),
  };
  if (document.wording || document.journeys) needed(features.wording, "feature 'wording'");
  const migrations =
    document.version > 1 ? needed(features.migrations, "feature 'migrations'") : undefined;
  const validatorOf = compileValidators(document.$defs, callables, features);

  const states = mapValues(document.states, validatorOf);
  const storedStates = mapValues(document.states, (schema, state) =>
    validatorOf(migrations?.storedSchema(document, state) ?? schema),
  );
  const journeys = mapValues(document.journeys ?? {}, (_, state) =>
    needed(features.compileJourney, "feature 'journeys'")(document, state, validatorOf, callables),
  );
  const pages = [...journeys.values()].flatMap((journey) => journey.pages);
  const inputs = mapValues(document.triggers, validatorOf);
  for (const page of pages) inputs.set(page.name, page.validator);

  function compileEdge(edge: EdgeIr, page?: string): Edge {
    const target = migrations?.targetSchema(document, edge) ?? document.states[edge.to];
    // The spread comes late, since V8 gives each object that starts with one a shape of its own.
    return {
      page,
      completes: edge.whenComplete ? journeys.get(edge.from) : undefined,
      reduce: compile(edge.context, EDGE_VARIABLES, callables),
      requestValidator: requestValidatorOf(edge, validatorOf),
      targetValidator: validatorOf(target as Schema),
      ...edge,
      guards: compileGuards(document, edge, callables),
    };
  }

  const pageEdges = pages.map((page) => compileEdge(page.edge, page.name));
  const edges = document.edges.map((edge) => compileEdge(edge));
  const routes = routesOf(document, [...pageEdges, ...edges]);
  const migrate = migrations?.compileMigrations(document, validatorOf, callables, journeys);
  return {
    document,
    features,
    callables,
    states,
    storedStates,
    inputs,
    journeys,
    edges,
    routes,
    migrate,
  };
}

function requestValidatorOf({ effect }: EdgeIr, validatorOf: ValidatorOf): Validator | undefined {
  return effect && validatorOf(effect.request ?? NO_FIELDS);
}

function compileGuards(document: Document, edge: EdgeIr, callables: Callables): Guard[] {
  // The goldens of a format 1 file name only the first guard that is false.
  const decisive = document.irFormat === 1;
  const guards = edge.guards.map((rule) => compileGuard({ decisive, ...rule }, callables));
  // An effect's input is its result, so the guards that read the input can only run last.
  if (edge.effect) guards.sort((a, b) => Number(a.readsInput) - Number(b.readsInput));
  return guards;
}

function routesOf(document: Document, edges: Edge[]): Program["routes"] {
  const routes = mapValues(document.states, () => new Map<string, TriggerRoute>());
  for (const edge of edges) {
    const leaving = routes.get(edge.from) as Map<string, TriggerRoute>;
    leaving.set(edge.trigger, [...(leaving.get(edge.trigger) ?? []), edge]);
  }
  return routes;
}

/**
 * The validator of what a person gives with a trigger or a page: the request of its first effect,
 * or else its input. There is none for a name that is on no edge.
 */
export function formValidatorOf(program: Program, trigger: string): Validator | undefined {
  const isOnAnEdge = [...program.routes.values()].some((leaving) => leaving.has(trigger));
  if (!isOnAnEdge) return undefined;
  const withEffect = program.edges.find((edge) => edge.trigger === trigger && edge.effect);
  return withEffect?.requestValidator ?? program.inputs.get(trigger);
}
