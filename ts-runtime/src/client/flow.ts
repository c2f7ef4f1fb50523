/** A state as the app sees it: its fields, and methods that turn calls into events. */

import type { Program } from "../engine/program.js";
import type { Rejected, Transitioned } from "../engine/results.js";
import { progressOf } from "../engine/transitions.js";
import { readJson } from "../ir/loading.js";
import { check } from "./core/calls.js";
import { standingOf } from "./core/standing.js";
import type { Call, Event, State } from "./core/state.js";
import type { Client } from "./http.js";
import { inputValidator } from "./validator.js";
import type { Flow } from "./view.js";

interface Workings {
  dispatch(event: Event): void;
  state(): State;
  verdictOf(call: string): Promise<Transitioned | Rejected>;
  client: Client;
  files: Pick<Flow, "upload" | "fileUrl">;
  now(): number;
  autosave(): boolean;
}

const SEEN_FIELDS = [
  "draft",
  "link",
  "loadRefusal",
  "steps",
  "decision",
  "typing",
  "shown",
  "problem",
] as const;

export function looksTheSame(before: State, after: State): boolean {
  return SEEN_FIELDS.every((field) => before[field] === after[field]);
}

export function newId(): string {
  // crypto.randomUUID is only there on a secure page.
  const bytes = [...crypto.getRandomValues(new Uint8Array(12))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A copy as JSON, since a form library changes its values in place. NaN becomes null. */
function copy(form: object | null | undefined) {
  return readJson([form])[0];
}

/** The machine and the server's clock that are behind a flow. */
interface FlowSource {
  program: Program;
  now(): number;
}

// By `send`, which all the flows of one controller share, as does any copy that the app makes.
const sources = new WeakMap<object, FlowSource>();

export function sourceOf(flow: Flow): FlowSource {
  const source = sources.get(flow.send);
  if (!source) throw new TypeError("This is not a flow from useMachine or createController.");
  return source;
}

/** Gives a function that makes the flow of the present state. */
export function flows(workings: Workings): (storage: Flow["storage"]) => Flow {
  const { dispatch, now } = workings;
  const replacementsAt = new WeakMap<object, number>();

  function call(flow: object, eventOf: (call: Call) => Event) {
    const id = newId();
    const verdict = workings.verdictOf(id);
    dispatch(eventOf({ id, replacements: replacementsAt.get(flow), now: now() }));
    return verdict;
  }

  // These are the same in every flow, so they are safe among an effect's dependencies.
  const methods: Pick<
    Flow,
    "send" | "discard" | "keepForm" | "saveNow" | "choose" | "startAnother" | "upload" | "fileUrl"
  > = {
    send(trigger: string, input?: unknown) {
      const autosave = workings.autosave();
      return call(this, (made) => ({ type: "send", ...made, trigger, input, autosave }));
    },
    discard() {
      return call(this, (made) => ({ type: "discard", ...made }));
    },
    keepForm(trigger, form, before) {
      dispatch({ type: "type", id: newId(), trigger, form: copy(form), before: copy(before) });
    },
    ...workings.files,
    saveNow: () => dispatch({ type: "hurry" }),
    choose: (clash, side) => dispatch({ type: "choose", clash, side }),
    async startAnother() {
      const id = newId();
      const started = workings.state().isLocal ? undefined : await workings.client.start(id);
      return started?.ok === false ? started : { ok: true, id };
    },
  };

  sources.set(methods.send, { program: workings.state().program, now });

  return (storage) => {
    const state = workings.state();
    const { snapshot, setAside, ...standing } = standingOf(state);
    const issues = Object.create(null);
    for (const { path, message } of standing.problem?.issues ?? []) {
      issues[path.join(".")] ??= message;
    }
    let progress: Flow["progress"] | undefined;
    const flow: Flow = {
      ...snapshot,
      ...standing,
      ...methods,
      setAside: setAside as Flow["setAside"],
      storage,
      issues,
      get progress() {
        progress ??= progressOf(state.program, snapshot, new Date(now()));
        return progress;
      },
      // New with each flow, so that a memo which depends on it is worked out again.
      can: (trigger: string, input?: unknown) => check(workings.state(), trigger, input, now()).ok,
      validator: (trigger) => inputValidator(state.program, trigger, now),
    };
    replacementsAt.set(flow, state.replacements);
    return flow;
  };
}
