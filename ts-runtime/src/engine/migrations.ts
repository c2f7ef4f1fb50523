/** Brings an older snapshot's state and context up to the current version. */

import { storedSchema, submittedSchema, withKeptFormulas } from "../ir/committed.js";
import {
  type Document,
  type MigrationIr,
  type Position,
  type Schema,
  stateAfter,
  stepsFrom,
} from "../ir/document.js";
import { fieldsOf, resolve } from "../ir/schemas.js";
import { has, isPlain, type JsonObject, mapValues, own, put, type Value } from "../ir/values.js";
import { admitContext } from "./admission.js";
import { type Callables, compile, EDGE_VARIABLES } from "./expressions.js";
import { type Journey, prune, revalidated } from "./journeys.js";
import { refuse, type Snapshot } from "./results.js";
import { MIGRATED, STORED } from "./validation.js";
import { hasFormula, type Validator } from "./validators.js";

/** A snapshot on its way to the current version, with the answers set aside so far. */
export interface Migrated extends Position {
  setAside: JsonObject;
}

/** Gives `migrate`, which makes a valid context at the current version, and may change the old. */
export function migrations(
  document: Document,
  validatorOf: (schema: Schema) => Validator,
  callables: Callables,
  journeys: Map<string, Journey>,
): (stored: Snapshot) => Migrated {
  const current = document.version;
  const moves = new Map(
    document.migrations.map(({ from, states }) => [
      from,
      mapValues(states, ({ schema, context }) => ({
        validator: validatorOf(schema),
        keptValidator: once(() => validatorOf(withKeptFormulas(schema, document.$defs))),
        reduce: compile(context, EDGE_VARIABLES, callables),
      })),
    ]),
  );
  // Only old snapshots need these, so each is compiled when the first such snapshot comes.
  const finalValidators = new Map(
    Object.keys(document.states).map((state) => [
      state,
      {
        kept: once(() => validatorOf(storedSchema(document, state))),
        reworked: once(() => validatorOf(submittedSchema(document, state))),
        givenFields: once(() => validatorOf(leaveOutPagesAndRules(state))),
      },
    ]),
  );
  let oldest = current;
  while (moves.has(oldest - 1)) oldest--;

  function migrate({ version, state, context }: Snapshot): Migrated {
    if (version < oldest || version > current) {
      const message = `Version ${version} cannot be brought to version ${current}.`;
      refuse("version-mismatch", message);
    }
    const steps = stepsFrom(document, version);
    const destination = steps.reduce((name, step) => stateAfter(step, name), state);
    const journey = journeys.get(destination);
    let keepsFormulas = document.committed.includes(destination);

    const setAside: JsonObject = {};
    for (const step of steps) {
      const move = moves.get(step.from)?.get(state);
      state = stateAfter(step, state);
      if (move) {
        const isFirst = step.from === version;
        if (journey && !isFirst) setAsideRefused(move.validator, journey, context, setAside);
        const validator = keepsFormulas ? move.keptValidator() : move.validator;
        context = move.reduce([admitContext(validator, context, isFirst ? STORED : MIGRATED)]);
        keepsFormulas = false;
      } else edit(step, context, state);
      edit(step, setAside);
    }
    const validators = finalValidators.get(state) ?? unknownState(document);

    let offPath: JsonObject = {};
    if (journey) {
      // A condition may read a field that is new, so the defaults come before the path.
      [context, offPath] = prune(
        journey,
        admitContext(validators.givenFields(), context, MIGRATED),
        true,
      );
    }
    context = admitContext(
      keepsFormulas ? validators.kept() : validators.reworked(),
      context,
      MIGRATED,
    );
    return { state, context, setAside: { ...setAside, ...offPath } };
  }

  /** A journey's state with its other fields alone. A page that is missing is unanswered. */
  function leaveOutPagesAndRules(state: string): Schema {
    const { names } = journeys.get(state) as Journey;
    const given = fieldsOf(resolve(document.states[state] as Schema, document.$defs)).filter(
      ([, field]) => !hasFormula(field),
    );
    return {
      properties: Object.fromEntries(
        given.map(([name, field]) => [name, names.includes(name) ? { default: null } : field]),
      ),
      required: given.filter(([, , required]) => required).map(([name]) => name),
    };
  }

  return migrate;
}

/** A page that an earlier step outdated is asked again, and does not fail the old class. */
function setAsideRefused(
  old: Validator,
  journey: Journey,
  context: JsonObject,
  setAside: JsonObject,
) {
  for (const { name, validator } of old.fields.values()) {
    const answer = journey.names.includes(name) ? own(context, name) : null;
    if (answer != null && revalidated(validator, answer) === null) {
      put(setAside, name, answer);
      put(context, name, null);
    }
  }
}

export function unknownState(document: Document): never {
  refuse("unknown-state", `The snapshot's state is not one of ${document.id}.`);
}

/** Makes the step's edits for a context of this state, or all of them if none is given. */
function edit(step: MigrationIr, value: JsonObject, state?: string): void {
  for (const { path, to, states } of step.edits ?? []) {
    if (state === undefined || states.includes(state)) rename(value, path, to);
  }
}

function rename(value: Value, path: string[], to: string | null): void {
  const [name, ...rest] = path as [string, ...string[]];
  if (Array.isArray(value)) {
    for (const item of value) rename(item, path, to);
  } else if (isPlain(value) && has(value, name)) {
    if (rest.length) rename(value[name], rest, to);
    else if (to === null) delete value[name];
    else if (!has(value, to)) {
      // Nothing is ever overwritten.
      put(value, to, value[name]);
      delete value[name];
    }
  }
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
