/**
 * Keeps one flow in step with its draft on the server.
 *
 * Invariants: what is shown is the server's last draft, then the waiting steps, then the typing.
 * Requests go one at a time, so no reply is older than the one before it. No step goes out with
 * the token of a snapshot that a refresh brought in behind the user's back.
 */

import type { Machine } from "../engine/machine.js";
import { equal } from "../engine/operators.js";
import { programOf } from "../engine/program.js";
import { type Rejected, rejected, type Transitioned } from "../engine/results.js";
import type { Spec } from "../engine/spec.js";
import { type ClientOptions, createClient, type Draft, type Reply } from "./http.js";
import { watchPage } from "./page.js";
import { type Prediction, predict } from "./prediction.js";
import { copy, post, type Step, stepOf, type Typing, undo } from "./steps.js";
import { validator } from "./validator.js";
import type { Controller, ControllerOptions, Flow, Problem, Status } from "./view.js";

const TYPING_PAUSE_MS = 400;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 8000;
const POLL_MS = 2000;

/** A running flow. It does nothing until it has a listener, so it is safe to make during a render. */
export function createController<S extends Spec>(
  machine: Machine<S>,
  options?: ControllerOptions<S>,
): Controller<S>;
export function createController(machine: Machine, options: ControllerOptions = {}): Controller {
  const program = programOf(machine);
  const client = createClient(machine, options as ClientOptions);
  const id = options.id as string;
  const isLocal = options.url === undefined;
  const listeners = new Set<() => void>();
  const steps: Step[] = [];
  const typing: Typing = new Map();
  const due = new Set<string>(); // The typing to store. What the server refused is not due.

  let draft = { snapshot: options.snapshot ?? machine.initial() } as Draft; // No token until loaded.
  let problem: Problem | undefined;
  let flow: Flow | undefined;
  let stale = true;
  let busy: boolean | undefined;
  let offline: boolean | undefined;
  let isTyping: boolean | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let retryDelay = FIRST_RETRY_MS;
  let unwatch: () => void;

  const shown = () => (steps.at(-1) ?? draft).snapshot;
  const awaitedStep = () => steps.find((step) => step.awaitsServer);
  const conflict = () => rollBack(rejected("conflict", "The draft was changed elsewhere."));

  function status(): Status {
    if (isLocal) return "unsaved";
    if (offline) return "offline";
    if (draft.pending || awaitedStep()) return "pending";
    if (!draft.token) return stale ? "loading" : "unsaved";
    return steps[0] || due.size ? "saving" : typing.size ? "unsaved" : "saved";
  }

  function current(): Flow {
    if (flow) return flow;
    const issues = Object.create(null);
    for (const { path, message } of problem?.issues ?? []) issues[path.join(".")] ??= message;
    const stored = !steps.some((step) => step.cleared) && draft.forms;
    flow = {
      ...shown(),
      status: status(),
      problem,
      issues,
      forms: { ...stored, ...Object.fromEntries(typing) },
      send,
      // New with each flow, so that a memo which depends on it is worked out again.
      can: (trigger: string, input?: unknown) => check(trigger, input).ok,
      keepForm,
      validator: (trigger, options) => validator(program, trigger, options),
    };
    return flow;
  }

  function publish(): void {
    flow = undefined;
    for (const listener of listeners) {
      try {
        listener();
      } catch (error) {
        console.error(error); // A render that fails must not stop the saving.
      }
    }
  }

  function check(trigger: string, input: unknown): Prediction | Rejected {
    const prediction = predict(program, shown(), trigger, input);
    const effect = prediction.ok && prediction.edge.effect;
    // A pending draft still takes its effect again, which the server retries under the same key.
    if (awaitedStep() || (draft.pending && !effect)) {
      return rejected("effect-in-progress", "This is still being processed.");
    }
    return isLocal && prediction.ok && prediction.awaitsServer
      ? rejected(effect ? "effect-bound" : "server-only", "Only the server can take this step.")
      : prediction;
  }

  async function send(trigger: string, input?: unknown): Promise<Transitioned | Rejected> {
    const awaited = awaitedStep();
    if (awaited?.edge.effect && awaited.edge.trigger === trigger) return awaited.verdict; // A double click.
    const prediction = check(trigger, input);
    if (!prediction.ok) {
      problem = { ...prediction, trigger };
      publish();
      return prediction;
    }
    const step = stepOf(program, shown(), prediction, input, options.autosave);
    if (step.clears && !step.edge.effect) step.cleared = clearTyping();
    problem = undefined;
    steps.push(step);
    if (isLocal) accept({ snapshot: step.snapshot } as Draft);
    stale ||= !draft.token;
    resume();
    return step.verdict;
  }

  function keepForm(trigger: string, form: object | null): void {
    typing.set(trigger, copy(form));
    due.add(trigger);
    isTyping = true;
    wakeAfter(TYPING_PAUSE_MS);
    publish();
  }

  function clearTyping() {
    const cleared = [...typing];
    typing.clear();
    due.clear();
    return cleared;
  }

  /** The first waiting step is now a fact. */
  function accept(reply: Draft): void {
    draft = reply;
    const step = steps.shift();
    step?.settle({ ok: true, snapshot: reply.snapshot, setAside: step.setAside });
  }

  function rollBack(refusal: Rejected): void {
    problem = { ...refusal, trigger: steps[0]?.edge.trigger };
    undo(steps, typing, refusal);
    for (const [trigger] of typing) due.add(trigger);
  }

  /** Whether a reply is no verdict, so that the same request is to be made again. */
  function isLost(reply: Reply): boolean {
    offline = !reply.ok && (reply.code === "transport-error" || reply.code === "unavailable");
    return offline;
  }

  async function deliver(step: Step): Promise<boolean> {
    const { snapshot } = step;
    const { effect } = step.edge;
    // The steps before it led somewhere else than was shown, and nobody may pay for that.
    if (effect && !equal(snapshot, draft.snapshot)) {
      conflict();
      return true;
    }
    const reply = await post(client, id, step, draft.token);
    if (isLost(reply)) return false;
    if (reply.ok) {
      if (effect && step.clears) clearTyping();
      accept(reply);
    } else if (effect && reply.code === "effect-in-progress") return false;
    else if (step.saves && (reply.code === "state-reserved" || reply.code === "draft-committed")) {
      step.saves = false; // Only its trigger can enter or leave a reserved state.
    } else if (step.saves && reply.current && equal(snapshot, reply.current.snapshot)) {
      accept(reply.current); // The save had landed, and its reply was lost.
    } else {
      draft = reply.current ?? draft;
      stale = !reply.current;
      rollBack(reply);
    }
    return true;
  }

  async function refresh(): Promise<boolean> {
    // Only the first may create: a draft that was discarded elsewhere stays discarded.
    const reply = await (draft.token ? client.load : client.start)(id);
    if (isLost(reply)) return false;
    stale = false;
    if (!reply.ok) rollBack(reply);
    else {
      // A step's refusal stands for as long as the draft that met it.
      if (!problem?.trigger || (draft.token && draft.token !== reply.token)) problem = undefined;
      if (steps[0] && !equal(reply.snapshot, draft.snapshot)) conflict();
      draft = reply;
    }
    return true;
  }

  async function storeForm(trigger: string): Promise<boolean> {
    const form = typing.get(trigger);
    const reply = await client.keepForm(id, trigger, form);
    if (isLost(reply)) return false;
    // The reply's snapshot and token are passed over, as the user has not seen them.
    if (reply.ok) draft.forms = reply.forms;
    else if (reply.code === "draft-committed") {
      clearTyping(); // As the commit did on the server.
      stale = true;
    } else problem ??= reply;
    if (typing.get(trigger) === form) {
      due.delete(trigger);
      if (reply.ok) typing.delete(trigger);
    }
    return true;
  }

  /** Makes the most urgent request, if there is one, and tells whether it was answered. */
  function nextRequest() {
    const step = steps[0];
    const [form] = due;
    // A step goes before a refresh, which could not tell its lost reply from another's change.
    if (step && draft.token) return deliver(step);
    if (stale && (step || listeners.size)) return refresh();
    return form && draft.token && !draft.pending && !isTyping && storeForm(form);
  }

  /** Makes requests until none is left, or one goes unanswered. */
  async function work(): Promise<void> {
    busy = true;
    let request = nextRequest();
    while (request && (await request)) {
      retryDelay = FIRST_RETRY_MS;
      publish();
      request = nextRequest();
    }
    busy = false;
    if (request) {
      wakeAfter(Math.min(retryDelay, LONGEST_RETRY_MS));
      retryDelay *= 2;
      publish();
    } else if (draft.pending && listeners.size) wakeAfter(POLL_MS);
  }

  function resume(): void {
    if (!busy && !isLocal) work();
    publish();
  }

  /** One timer serves the pause in the typing, the next retry and the next poll. */
  function wakeAfter(delay: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      isTyping = false;
      stale ||= draft.pending;
      resume();
    }, delay);
  }

  function onPage(leaving?: boolean): void {
    isTyping = false;
    stale ||= !leaving;
    for (const [trigger, form] of typing) {
      due.add(trigger);
      // The page may not outlive the request in hand. If it does, the form goes again in its turn.
      if (leaving && (busy || offline)) client.keepForm(id, trigger, form);
    }
    resume();
  }

  function subscribe(listener: () => void): () => void {
    if (listeners.add(listener).size === 1) {
      unwatch = watchPage(onPage);
      onPage();
    }
    return () => {
      if (listeners.delete(listener) && !listeners.size) {
        unwatch();
        isTyping = false;
        resume();
      }
    };
  }

  return { current, subscribe };
}
