/** Runs the reducer in `core/`: it turns what happens into events, and carries out the commands. */

import type { Machine } from "../engine/machine.js";
import { programOf } from "../engine/program.js";
import { type Rejected, rejected, type Transitioned } from "../engine/results.js";
import type { Spec } from "../engine/spec.js";
import { createClock } from "./clock.js";
import type { Command, Event } from "./core/events.js";
import { reduce } from "./core/reducer.js";
import { hasUnsentChanged, hasViewChanged, unsentOf } from "./core/selectors.js";
import { initialState, type Request } from "./core/state.js";
import { flowMaker, newId } from "./flow.js";
import { type Client, type ClientOptions, clientOver } from "./http.js";
import { createPressWatcher } from "./input.js";
import { createOutbox, draftKeyOf, eraseExpired } from "./outbox.js";
import { isHidden, type PageEvent, watchPage } from "./page.js";
import { sendRequest } from "./routes.js";
import { announce, type TabMessage, watchTabs } from "./tabs.js";
import { createTransport, urlOf } from "./transport.js";
import type { Controller, ControllerOptions, Flow } from "./view.js";

const NO_SERVER = rejected("malformed", "A file needs a server. Give the flow a url.");

/** The options of a flow that has a server. A local flow never makes a request with them. */
type RemoteOptions = ControllerOptions & ClientOptions & { id: string };

/**
 * Creates a running flow, for any framework. With `url` and `id` it is a stored draft.
 *
 * The controller does nothing until it has a listener, so it is safe to create during a render.
 */
export function createController<S extends Spec>(
  machine: Machine<S>,
  options?: ControllerOptions<S>,
): Controller<S>;
export function createController(machine: Machine, options: ControllerOptions = {}): Controller {
  return controllerOver(machine, () => options);
}

/** Reads `headers`, `fetch`, `credentials` and `autosave` afresh at each use, and the rest once. */
export function controllerOver(machine: Machine, options: () => ControllerOptions): Controller {
  const { url, id, snapshot: preview, storage = "device", ownerTag } = options() as RemoteOptions;
  const isLocal = url === undefined;
  const controllerId = newId();
  const draftKey = draftKeyOf(url, machine.id, id);
  const clock = createClock();
  const presses = createPressWatcher(dispatch);
  const outbox = createOutbox({
    draftKey,
    controllerId,
    version: machine.version,
    preferredPlace: isLocal ? "memory" : storage,
    now: clock.now,
  });
  const requestOptions = () => ({ ...(options() as RemoteOptions), url, ownerTag: state.ownerTag });
  const client: Client = clientOver(createTransport(machine, requestOptions, clock.set));
  const waitingCalls = new Map<string, (verdict: Transitioned | Rejected) => void>();
  const listeners = new Set<() => void>();

  let state = initialState(programOf(machine), { isLocal, preview, ownerTag });
  let flow: Flow | undefined;
  let isClosing = false;
  let stopWatching: (() => void)[] = [];

  function dispatch(event: Event): void {
    if (outbox.wasEntryRemoved()) dispatch({ type: "work-removed" });
    const before = state;
    const [next, commands] = reduce(before, event);
    state = next;

    // Work is put in the outbox before it is shown as taken, and before any of it is sent.
    if (next.ownerTag && hasUnsentChanged(before, next)) {
      outbox.store(next.ownerTag, unsentOf(next));
    }
    outbox.setPresent(next.subscription !== "ended" && !isClosing);

    const needsRender = hasViewChanged(before, next);
    if (needsRender) flow = undefined;
    for (const command of commands) run(command);
    if (needsRender) notifyListeners();
  }

  function run(command: Command): void {
    switch (command.type) {
      case "request":
        exchange(command.request);
        break;
      case "flush":
        sendRequest(client, id, command.request);
        break;
      case "announce":
        announce({ changed: draftKey, by: controllerId });
        break;
      case "timer": {
        const { timer, milliseconds } = command;
        clock.startTimer(timer, milliseconds, () => dispatch({ type: "timer", timer }));
        break;
      }
      case "settle":
        waitingCalls.get(command.id)?.(command.verdict);
        waitingCalls.delete(command.id);
    }
  }

  async function exchange(request: Request): Promise<void> {
    const reply = await sendRequest(client, id, request);
    // Only a reply says who is signed in, and so whose leftover work may be shown and sent.
    if (reply.ok && (request.type === "start" || request.type === "load")) {
      const { ownerTag } = reply;
      if (request.type === "start") eraseExpired(clock.now());
      await outbox.takeOver(ownerTag, (unsent) => {
        dispatch({ type: "work-found", ownerTag, unsent });
      });
    }
    dispatch({ type: "reply", reply });
  }

  function notifyListeners(): void {
    for (const listener of listeners) {
      try {
        listener();
      } catch (error) {
        console.error(error); // A render that fails must not stop the saving.
      }
    }
  }

  function onPageEvent(type: PageEvent): void {
    if (type === "closing") isClosing = true;
    if (type === "returned") isClosing = false;
    dispatch({ type });
    if (type === "closing") {
      dispatch({ type: "hidden" });
      // The news makes other tabs load the draft, and one of them then takes over this tab's work.
      if (unsentOf(state)) run({ type: "announce" });
    }
  }

  function onTabMessage(message: TabMessage): void {
    if ("forget" in message) {
      dispatch({ type: "work-removed" });
    } else if (message.changed === draftKey && message.by !== controllerId) {
      dispatch({ type: "changed-elsewhere" });
    }
  }

  function start(): void {
    stopWatching = [presses.watch()];
    if (!isLocal) stopWatching.push(watchPage(onPageEvent), watchTabs(onTabMessage));
    dispatch({ type: "subscribed" });
    if (isHidden()) dispatch({ type: "hidden" });
  }

  function stop(): void {
    for (const stopOne of stopWatching) stopOne();
    dispatch({ type: "unsubscribed" });
  }

  function subscribe(listener: () => void): () => void {
    const isFirst = listeners.size === 0;
    listeners.add(listener);
    if (isFirst) start();
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) stop();
    };
  }

  const makeFlow = flowMaker({
    dispatch,
    state: () => state,
    client,
    files: {
      upload: async (...file) => (isLocal ? NO_SERVER : client.upload(id, ...file)),
      fileUrl: (upload) => urlOf(url, [machine.id, id, "files", upload.id], {}),
    },
    now: clock.now,
    isInHandler: presses.isInHandler,
    autosave: () => !!options().autosave,
    verdictOf: (call) => new Promise((resolve) => waitingCalls.set(call, resolve)),
  });

  function current(): Flow {
    // Work cannot be put on the device until it is known whose it is.
    flow ??= makeFlow(state.ownerTag ? outbox.place() : "memory");
    return flow;
  }

  return { current, subscribe };
}
