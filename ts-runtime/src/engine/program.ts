/**
 * An IR, compiled once: the order of every check in advance and rehydrate.
 * Its operations throw. `Machine` is the total, public face of it.
 */

import { storedSchema, targetSchema } from "../ir/committed.js";
import type { Document, EdgeIr } from "../ir/document.js";
import { pageEdge, pageSchema } from "../ir/journeys.js";
import { NO_FIELDS } from "../ir/schemas.js";
import {
  type JsonObject,
  MAX_DEPTH,
  mapValues,
  OBJECT,
  typeBit,
  type Value,
} from "../ir/values.js";
import { admitContext, admitInput, adoptOrRefuse, type Reword } from "./admission.js";
import { type Clock, readClock } from "./dates.js";
import { choose, type Edge, type Route } from "./edges.js";
import { type Callables, compile, EDGE_VARIABLES, type Frame } from "./expressions.js";
import { compileForm, type Form, formOfState, worded, wordedAsEntered } from "./forms/form.js";
import { compileGuard } from "./guards.js";
import type { Handlers } from "./handlers.js";
import {
  answersLost,
  compileJourney,
  type Journey,
  progress as journeyProgress,
  prune,
} from "./journeys.js";
import { migrations, unknownState } from "./migrations.js";
import { len } from "./operators.js";
import { type Progress, progressOf } from "./progress.js";
import { type Rehydrated, refuse, type Snapshot, type Transitioned } from "./results.js";
import { FRESH, STORED } from "./validation.js";
import { compileValidators, type Validator } from "./validators.js";

// A registered symbol, so that a machine also works with another copy of these sources.
export const PROGRAM = Symbol.for("trax-sm.program");

/** The rest of the package reaches a machine's workings through this alone. */
export function programOf(machine: object): Program {
  return (machine as { [PROGRAM]: Program })[PROGRAM];
}

export type Program = ReturnType<typeof compileProgram>;

export function compileProgram(document: Document, handlers: Handlers) {
  const { id, version, committed } = document;
  const callables: Callables = { ...handlers, functions: document.functions };
  const validatorOf = compileValidators(document.$defs, callables);
  const states = mapValues(document.states, validatorOf);
  const storedValidators = new Map(
    [...states.keys()].map((state) => [state, validatorOf(storedSchema(document, state))]),
  );
  const inputs = mapValues(document.triggers, validatorOf);
  const journeys = new Map<string, Journey>();
  const pageEdges: Edge[] = [];
  for (const [state, sections] of Object.entries(document.journeys ?? {})) {
    journeys.set(state, compileJourney(document, state, validatorOf, callables));
    for (const section of sections) {
      for (const page of section.pages) {
        inputs.set(page.name, validatorOf(pageSchema(document, state, page.name)));
        pageEdges.push(compileEdge(pageEdge(state, section, page), page.name));
      }
    }
  }
  const forms = new Map<string, Form>();
  const stateForms = new Map<string, Form>();
  const migrate = migrations(document, validatorOf, callables, journeys);
  const edges = document.edges.map((edge) => compileEdge(edge));
  const routes = mapValues(document.states, () => new Map<string, Route>());
  for (const edge of [...pageEdges, ...edges]) {
    const leaving = routes.get(edge.from) as Map<string, Route>;
    leaving.set(edge.trigger, [...(leaving.get(edge.trigger) ?? []), edge]);
  }

  function compileEdge(edge: EdgeIr, page?: string): Edge {
    // The goldens of a format 1 file name only the first guard that is false.
    const decisive = document.irFormat === 1;
    const guards = edge.guards.map((rule) => compileGuard({ decisive, ...rule }, callables));
    if (edge.effect) guards.sort((a, b) => Number(a.readsInput) - Number(b.readsInput));
    // The spread comes late, since V8 gives each object that starts with one a shape of its own.
    return {
      page,
      completes: edge.whenComplete ? journeys.get(edge.from) : undefined,
      reduce: compile(edge.context, EDGE_VARIABLES, callables),
      requestValidator: edge.effect && validatorOf(edge.effect.request ?? NO_FIELDS),
      targetValidator: validatorOf(targetSchema(document, edge)),
      ...edge,
      guards,
    };
  }

  /** It is compiled when it is first needed. There is none if the trigger is on no edge. */
  function formOf(trigger: string): Form | undefined {
    if (!forms.has(trigger)) {
      const own = [...pageEdges, ...edges].filter((edge) => edge.trigger === trigger);
      const validator = own.find((edge) => edge.effect)?.requestValidator ?? inputs.get(trigger);
      if (validator && own.length) forms.set(trigger, compileForm(document, trigger, validator));
    }
    return forms.get(trigger);
  }

  /** Admits an input or a request. If it is what the trigger's form gives, issues name its fields. */
  function admit(trigger: string, validator: Validator, input: unknown, clock: Clock): JsonObject {
    return admitInput(validator, input, clock, (issue, given) => {
      const form = formOf(trigger);
      return form?.validator === validator ? wordedAsEntered(form, issue, given) : issue;
    });
  }

  function rewordFor(state: string): Reword {
    return (issue, context) => {
      const form =
        stateForms.get(state) ?? formOfState(document, state, states.get(state) as Validator);
      stateForms.set(state, form);
      return worded(form, issue, context);
    };
  }

  function routesFrom(snapshot: Snapshot): Map<string, Route> | undefined {
    if (!isEnvelope(snapshot)) refuse("malformed", "This is not a snapshot.");
    checkMachine(snapshot);
    if (snapshot.version !== version) {
      const message = `The snapshot is not at version ${version}. Rehydrate it first.`;
      refuse("version-mismatch", message);
    }
    return routes.get(snapshot.state);
  }

  function route(snapshot: Snapshot, trigger: string): Route {
    const found = routesFrom(snapshot)?.get(trigger);
    if (!found) refuse("no-transition", "That is not possible at this step.");
    return found;
  }

  /** Advances, and names the edge that was taken. */
  function step(
    snapshot: Snapshot,
    trigger: string,
    input: unknown,
    now?: Date,
    candidates = route(snapshot, trigger),
  ): [Edge, Transitioned] {
    const clock = readClock(now);
    const accepted = admit(trigger, inputs.get(trigger) as Validator, input, clock);
    const frame: Frame = [snapshot.context, accepted, clock];
    const edge = choose(candidates, frame);
    return [edge, take(edge, snapshot.context, edge.reduce(frame))];
  }

  function take(edge: Edge, before: JsonObject, reduced: Value): Transitioned {
    const entered = journeys.get(edge.to);
    // A submission may hold answers to questions that have changed since.
    let [context, setAside] = entered
      ? prune(entered, reduced, committed.includes(edge.from))
      : [reduced, {}];
    context = admitContext(edge.targetValidator, context, FRESH, rewordFor(edge.to));
    const left = journeys.get(edge.from);
    if (left && !(edge.page || edge.reset || committed.includes(edge.to))) {
      setAside = { ...answersLost(left, before, context), ...setAside };
    }
    return succeeded(edge.to, context, setAside);
  }

  function progress(snapshot: Snapshot, now?: Date): Progress {
    routesFrom(snapshot);
    const clock = readClock(now);
    const journey = journeys.get(snapshot.state);
    if (journey) return journeyProgress(journey, snapshot.context, clock);
    return {
      ...progressOf([], Object.create(null), [], []),
      complete: committed.includes(snapshot.state),
    };
  }

  function rehydrate(text: string | Uint8Array): Rehydrated {
    let stored: Value;
    try {
      const options = { fatal: true, ignoreBOM: true };
      stored = JSON.parse(
        typeof text === "string" ? text : new TextDecoder("utf-8", options).decode(text),
      );
    } catch {
      refuse("malformed", "The snapshot is not JSON that can be stored.");
    }
    try {
      return restore(stored);
    } catch (error) {
      adoptOrRefuse("snapshot", stored, MAX_DEPTH); // What is no value is malformed before all else.
      throw error;
    }
  }

  /** Rehydrates a snapshot that was just parsed, and may be changed. */
  function restore(stored: Value): Rehydrated {
    if (!isEnvelope(stored) || len(stored) !== 4) {
      refuse("malformed", "A snapshot has just machine, version, state and context.");
    }
    checkMachine(stored);
    if (stored.version !== version) {
      // A migration may drop a field unseen, and what is no value is malformed even there.
      const { state, context, setAside } = migrate(adoptOrRefuse("snapshot", stored, MAX_DEPTH));
      return succeeded(state, context, setAside);
    }
    const validator = storedValidators.get(stored.state) ?? unknownState(document);
    return onPath(stored.state, admitContext(validator, stored.context, STORED));
  }

  /** A valid stored context, less any answer that is off the path. */
  function onPath(state: string, stored: JsonObject): Rehydrated {
    const journey = journeys.get(state);
    if (!journey) return succeeded(state, stored, {});
    const [context, setAside] = prune(journey, stored);
    if (!len(setAside)) return succeeded(state, stored, setAside);
    return succeeded(state, admitContext(states.get(state) as Validator, context, FRESH), setAside);
  }

  function checkMachine(snapshot: Snapshot): void {
    if (snapshot.machine !== id) {
      refuse("unknown-machine", `The snapshot is not one of the machine ${id}.`);
    }
  }

  function succeeded(state: string, context: JsonObject, setAside: JsonObject): Transitioned {
    return { ok: true, snapshot: { machine: id, version, state, context }, setAside };
  }

  return { document, inputs, edges, formOf, admit, routesFrom, route, step, progress, rehydrate };
}

function isEnvelope(snapshot: Value): snapshot is Snapshot {
  try {
    return (
      typeof snapshot.machine === "string" &&
      typeof snapshot.state === "string" &&
      typeBit(snapshot.context) === OBJECT &&
      Number.isSafeInteger(snapshot.version)
    );
  } catch {
    return false; // It is null, or a getter threw.
  }
}
