/** Machine migrations, which bring the state and context of an older snapshot up to date. */

import { submittedSchema, withKeptFormulas } from "../ir/committed.js";
import type { Document, MigrationIr, Position, Schema } from "../ir/document.js";
import { fieldsOf, formulaOf } from "../ir/schemas.js";
import {
  adopt,
  has,
  isPlain,
  type JsonObject,
  mapValues,
  own,
  put,
  type Value,
} from "../ir/values.js";
import { admitContext } from "./admission.js";
import { type Callables, compile, EDGE_VARIABLES } from "./expressions.js";
import { type Journey, revalidated } from "./journeys.js";
import { convertsNothing, refuseRepricing, statesAfterEffects, withStoredDerived } from "./paid.js";
import type { Snapshot } from "./results.js";
import { refuseUnknownState, refuseVersion } from "./snapshots.js";
import { refuseUnknownFields } from "./unknowns.js";
import { CONTEXT_ROOM, MIGRATED, type Mode, STORED } from "./validation.js";
import type { Validator, ValidatorOf } from "./validators.js";

/** A state and its valid context at the current version, with the answers that were set aside. */
export interface Migrated extends Position {
  setAside: JsonObject;
}

/** Migrates a snapshot of another version, or throws a refusal. It may change what it is given. */
export type Migrate = (stored: Snapshot) => Migrated;

export function compileMigrations(
  document: Document,
  validatorOf: ValidatorOf,
  callables: Callables,
  journeys: Map<string, Journey>,
): Migrate {
  // Only old snapshots need these validators, so each is compiled when the first comes.
  const submitted = memoized((state: string) => validatorOf(submittedSchema(document, state)));
  const keepingFormulas = memoized(({ schema }: Validator) =>
    validatorOf(withKeptFormulas(schema, document.$defs)),
  );
  const givenFields = memoized((state: string) =>
    validatorOf(withoutPagesOrRules(submitted(state).schema, journeys.get(state) as Journey)),
  );
  const movesByVersion = new Map(
    document.migrations.map(({ from, states }) => [
      from,
      mapValues(states, ({ schema, context }) => ({
        validator: validatorOf(schema),
        context,
        reduce: compile(context, EDGE_VARIABLES, callables),
      })),
    ]),
  );

  return function migrate({ version, state, context }) {
    const steps = stepsFrom(document, version);
    if (steps.length !== document.version - version) refuseVersion(document, version);
    const destination = stateAfterAll(steps, state);
    const journey = journeys.get(destination);
    const isCommitted = document.committed.includes(destination);
    // Only the newest step can ask for today's prices, since the others were written before them.
    const newest = steps.at(-1) as MigrationIr;
    const isNamed = has(newest.states, stateAfterAll(steps.slice(0, -1), state));
    const verifiesFormulas =
      !journey && !isCommitted && !isNamed && statesAfterEffects(document).includes(destination);
    const keepsFormulas = isCommitted || verifiesFormulas;

    // The context that the last move read, which has the derived values that are to be kept.
    let beforeMove: Value;
    // Whether the next check must also find that the formulas give those values.
    let mustVerify = false;
    function admitMoved(validator: Validator, mode: Mode) {
      if (!keepsFormulas) return admitContext(validator, context, mode);
      const keeping = keepingFormulas(validator);
      const admitted = admitContext(keeping, withStoredDerived(context, beforeMove, keeping), mode);
      if (mustVerify) refuseRepricing(validator, admitted);
      return admitted;
    }

    let setAside: JsonObject = {};
    for (const step of steps) {
      const move = movesByVersion.get(step.from)?.get(state);
      state = stateAfter(step, state);
      if (move) {
        const isAsStored = step.from === version;
        if (journey && !isAsStored) setAsideRefused(move.validator, journey, context, setAside);
        const mode = isAsStored ? STORED : MIGRATED;
        const admitted = admitMoved(move.validator, mode);
        beforeMove = adopt(admitted, CONTEXT_ROOM);
        mustVerify = !convertsNothing(move.context);
        context = move.reduce([admitted]);
      } else {
        applyEdits(step, context, state);
        applyEdits(step, beforeMove, state);
      }
      applyEdits(step, setAside);
    }

    if (!has(document.states, state)) refuseUnknownState(document);
    if (journey) {
      // A condition may read a field that is new, so the defaults come before the path.
      context = admitContext(givenFields(state), context, MIGRATED);
      const pruned = journey.pruneStored(context, { revalidate: true });
      context = pruned.context;
      setAside = { ...setAside, ...pruned.setAside };
      refuseUnknownFields(setAside, submitted(state));
    }
    mustVerify ||= verifiesFormulas;
    context = admitMoved(submitted(state), MIGRATED);
    return { state, context, setAside };
  };
}

/** The declared migration steps that a snapshot of this version goes through, in order. */
export function stepsFrom(document: Document, version: number): MigrationIr[] {
  return document.migrations.filter((step) => step.from >= version).sort((a, b) => a.from - b.from);
}

/** The state that a migration step leaves a snapshot of `state` in. */
function stateAfter(step: MigrationIr, state: string): string {
  return own(step.states, state)?.to ?? own(step.reopens ?? {}, state) ?? state;
}

function stateAfterAll(steps: MigrationIr[], state: string): string {
  return steps.reduce((name, step) => stateAfter(step, name), state);
}

/**
 * The schema of a journey's state, less its invariants and derived fields. Any answer to a page
 * passes, and a page that is missing becomes unanswered.
 */
function withoutPagesOrRules(schema: Schema, { pageNames }: Journey): Schema {
  const given = fieldsOf(schema).filter(([, field]) => formulaOf(field) === undefined);
  return {
    properties: Object.fromEntries(
      given.map(([name, field]) => [name, pageNames.includes(name) ? { default: null } : field]),
    ),
    required: given.filter(([, , isRequired]) => isRequired).map(([name]) => name),
  };
}

/** Sets aside each answer that an earlier step made invalid, so that the rest can move on. */
function setAsideRefused(
  oldState: Validator,
  journey: Journey,
  context: JsonObject,
  setAside: JsonObject,
): void {
  for (const { name, validator } of oldState.fields.values()) {
    const answer = journey.pageNames.includes(name) ? own(context, name) : null;
    if (answer != null && revalidated(validator, answer) === null) {
      put(setAside, name, answer);
      put(context, name, null);
    }
  }
}

/** Renames and drops fields in place: as the step says for this state, or else for every state. */
function applyEdits(step: MigrationIr, value: JsonObject, state?: string): void {
  for (const { path, to, states } of step.edits ?? []) {
    if (state === undefined || states.includes(state)) renameOrDrop(value, path, to);
  }
}

/** A path goes through every item of a list. A rename never overwrites another field. */
function renameOrDrop(value: Value, path: string[], newName: string | null): void {
  if (Array.isArray(value)) {
    for (const item of value) renameOrDrop(item, path, newName);
    return;
  }
  const [name, ...rest] = path as [string, ...string[]];
  if (!isPlain(value) || !has(value, name)) return;
  if (rest.length) {
    renameOrDrop(value[name], rest, newName);
  } else if (newName === null) {
    delete value[name];
  } else if (!has(value, newName)) {
    put(value, newName, value[name]);
    delete value[name];
  }
}

function memoized<Key>(make: (key: Key) => Validator): (key: Key) => Validator {
  const made = new Map<Key, Validator>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Validator;
  };
}
