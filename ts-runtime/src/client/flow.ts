/** Builds the `Flow` that an app sees: the state's data, and methods that turn calls into events. */

import type { Rejected, Transitioned } from "../engine/results.js";
import { progressOf } from "../engine/transitions.js";
import { readJson } from "../ir/loading.js";
import { check } from "./core/calls.js";
import type { Call, Event } from "./core/events.js";
import { viewOf } from "./core/selectors.js";
import type { State } from "./core/state.js";
import type { Client } from "./http.js";
import { inputValidator } from "./validator.js";
import type { Flow } from "./view.js";

/** What a flow needs from the controller that runs it. */
interface FlowHost {
  dispatch(event: Event): void;
  state(): State;
  verdictOf(call: string): Promise<Transitioned | Rejected>;
  client: Client;
  files: Pick<Flow, "upload" | "fileUrl">;
  now(): number;
  isInHandler(): boolean;
  autosave(): boolean;
}

export function newId(): string {
  // Only a secure page has `crypto.randomUUID`.
  const bytes = [...crypto.getRandomValues(new Uint8Array(12))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A copy as JSON, since a form library changes its values in place. NaN becomes null. */
function copy(form: object | null | undefined) {
  return readJson([form])[0];
}

// The key is `send`, which all the flows of one controller share, as does any copy made by the app.
const hosts = new WeakMap<object, FlowHost>();

export function hostOf(flow: Flow): FlowHost {
  const host = hosts.get(flow.send);
  if (!host) throw new TypeError("This is not a flow from useMachine or createController.");
  return host;
}

/** Returns a function that makes the `Flow` of the present state. */
export function flowMaker(host: FlowHost): (storage: Flow["storage"]) => Flow {
  const { dispatch, now, isInHandler } = host;
  // A call's `this` tells which flow it was made on, and so which snapshot its caller had seen.
  const replacementsAt = new WeakMap<object, number>();

  function call(flow: object, eventOf: (call: Call) => Event) {
    const id = newId();
    const verdict = host.verdictOf(id);
    const replacements = replacementsAt.get(flow);
    dispatch(eventOf({ id, replacements, now: now(), isInHandler: isInHandler() }));
    return verdict;
  }

  // These are the same in every flow, so they are safe among the dependencies of `useEffect`.
  const methods: Pick<
    Flow,
    "send" | "discard" | "keepForm" | "saveNow" | "choose" | "startAnother" | "upload" | "fileUrl"
  > = {
    send(trigger: string, input?: unknown) {
      const autosave = host.autosave();
      return call(this, (made) => ({ type: "send", ...made, trigger, input, autosave }));
    },
    discard() {
      return call(this, (made) => ({ type: "discard", ...made }));
    },
    keepForm(trigger, form, before) {
      const typed = { trigger, form: copy(form), before: copy(before) };
      dispatch({ type: "keep-form", id: newId(), isInHandler: isInHandler(), ...typed });
    },
    ...host.files,
    saveNow: () => dispatch({ type: "save-now" }),
    choose: (clash, side) => dispatch({ type: "choose", clash, side }),
    async startAnother() {
      const id = newId();
      const started = host.state().isLocal ? undefined : await host.client.start(id);
      return started?.ok === false ? started : { ok: true, id };
    },
  };

  hosts.set(methods.send, host);

  return (storage) => {
    const state = host.state();
    const { snapshot, setAside, ...view } = viewOf(state);
    const issues = Object.create(null);
    for (const { path, message } of view.problem?.issues ?? []) {
      issues[path.join(".")] ??= message;
    }
    let progress: Flow["progress"] | undefined;
    const flow: Flow = {
      ...snapshot,
      ...view,
      ...methods,
      setAside: setAside as Flow["setAside"],
      storage,
      issues,
      get progress() {
        progress ??= progressOf(state.program, snapshot, new Date(now()));
        return progress;
      },
      // This is new with each flow, so that a memo which depends on it is worked out again.
      can: (trigger: string, input?: unknown) => check(host.state(), trigger, input, now()).ok,
      validator: (trigger) => inputValidator(state.program, trigger, now),
    };
    replacementsAt.set(flow, state.replacements);
    return flow;
  };
}
