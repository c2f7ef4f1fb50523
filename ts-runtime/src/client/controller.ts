/** Runs the reducer: it turns what happens into events, and carries out the commands. */

import type { Machine } from "../engine/machine.js";
import { programOf } from "../engine/program.js";
import { type Rejected, rejected, type Transitioned } from "../engine/results.js";
import type { Spec } from "../engine/spec.js";
import { ask } from "./asking.js";
import { createClock } from "./clock.js";
import { reduce } from "./core/reducer.js";
import { unsentOf } from "./core/standing.js";
import { type Command, type Event, initialState, type Request, type State } from "./core/state.js";
import { flows, looksTheSame, newId } from "./flow.js";
import { type Client, type ClientOptions, clientOver } from "./http.js";
import { createOutbox, eraseExpired } from "./outbox.js";
import { isHidden, type PageEvent, watchPage, watchPresses } from "./page.js";
import { announce, type News, watchTabs } from "./tabs.js";
import { transport, urlOf } from "./transport.js";
import type { Controller, ControllerOptions, Flow } from "./view.js";

const NO_SERVER = rejected("malformed", "A file needs a server. Give the flow a url.");

/** A running flow. It does nothing until it has a listener, so it is safe to make during a render. */
export function createController<S extends Spec>(
  machine: Machine<S>,
  options?: ControllerOptions<S>,
): Controller<S>;
export function createController(machine: Machine, options: ControllerOptions = {}): Controller {
  return controllerOver(machine, () => options);
}

/** `latest` gives the options, of which only `url`, `id`, `snapshot` and `storage` are read once. */
export function controllerOver(machine: Machine, latest: () => ControllerOptions): Controller {
  const { url, id, snapshot: preview, storage, ownerTag } = latest() as Remote;
  const name = newId();
  const draftKey = JSON.stringify([url, machine.id, id]);
  const clock = createClock();
  const mayUseDevice = url !== undefined && storage !== "memory";
  const outbox = createOutbox(draftKey, name, mayUseDevice, clock.now);
  const asOwner = () => ({ ...(latest() as Remote), url, ownerTag: state.ownerTag });
  const client: Client = clientOver(transport(machine, asOwner, clock.set));
  const verdicts = new Map<string, (verdict: Transitioned | Rejected) => void>();
  const listeners = new Set<() => void>();

  let state = initialState(programOf(machine), { isLocal: url === undefined, preview, ownerTag });
  let flow: Flow | undefined;
  let isClosing = false;
  let stopWatching: (() => void)[] = [];

  function dispatch(event: Event): void {
    if (outbox.wasTaken()) dispatch({ type: "disowned" });
    const before = state;
    const [next, commands] = reduce(before, event);
    state = next;
    // The work is on the device before it is shown as taken, and before any of it is sent.
    if (next.ownerTag && hasOtherWork(before, next)) outbox.write(next.ownerTag, unsentOf(next));
    outbox.attend(next.audience !== "gone" && !isClosing);
    if (!looksTheSame(before, next)) flow = undefined;
    for (const command of commands) run(command);
    if (!looksTheSame(before, next)) publish();
  }

  function run(command: Command): void {
    if (command.type === "request") exchange(command.request);
    else if (command.type === "flush") ask(client, id, command.request);
    else if (command.type === "announce") announce({ changed: draftKey, by: name });
    else if (command.type === "timer") {
      const { timer, milliseconds } = command;
      clock.start(timer, milliseconds, () => dispatch({ type: "timer", timer }));
    } else {
      verdicts.get(command.id)?.(command.verdict);
      verdicts.delete(command.id);
    }
  }

  async function exchange(request: Request): Promise<void> {
    const reply = await ask(client, id, request);
    // Only a reply says who is signed in, and so whose leftover work may be shown and sent.
    if (reply.ok && (request.type === "start" || request.type === "load")) {
      const { ownerTag } = reply;
      if (request.type === "start") eraseExpired(clock.now());
      await outbox.takeOver(ownerTag, (unsent) => dispatch({ type: "found", ownerTag, unsent }));
    }
    dispatch({ type: "reply", reply });
  }

  function publish(): void {
    for (const listener of listeners) {
      try {
        listener();
      } catch (error) {
        console.error(error); // A render that fails must not stop the saving.
      }
    }
  }

  function onPage(event: PageEvent): void {
    const wasClosing = isClosing;
    isClosing = event === "closing" || (wasClosing && event !== "returned");
    dispatch({ type: event });
    if (event !== "closing") return;
    dispatch({ type: "hidden" });
    // Another tab may take over what this one leaves.
    if (unsentOf(state)) run({ type: "announce" });
  }

  function onNews(news: News): void {
    if ("forget" in news) dispatch({ type: "disowned" });
    else if (news.changed === draftKey && news.by !== name) dispatch({ type: "changed-elsewhere" });
  }

  function subscribe(listener: () => void): () => void {
    if (listeners.add(listener).size === 1) {
      stopWatching = [watchPresses((type) => dispatch({ type }))];
      if (!state.isLocal) stopWatching.push(watchPage(onPage), watchTabs(onNews));
      dispatch({ type: "watched" });
      if (isHidden()) dispatch({ type: "hidden" });
    }
    return () => {
      if (!listeners.delete(listener) || listeners.size) return;
      for (const stop of stopWatching) stop();
      dispatch({ type: "unwatched" });
    };
  }

  const makeFlow = flows({
    dispatch,
    state: () => state,
    client,
    files: {
      upload: async (...place) => (state.isLocal ? NO_SERVER : client.upload(id, ...place)),
      fileUrl: (upload) => urlOf(url, [machine.id, id, "files", upload.id], {}),
    },
    now: clock.now,
    autosave: () => !!latest().autosave,
    verdictOf: (call) => new Promise((resolve) => verdicts.set(call, resolve)),
  });
  const current = () => {
    // Until it is known whose the work is, it cannot be put on the device.
    flow ??= makeFlow(state.ownerTag ? outbox.place() : "memory");
    return flow;
  };
  return { current, subscribe };
}

type Remote = ControllerOptions & ClientOptions & { id: string };

function hasOtherWork(before: State, after: State): boolean {
  const { steps, typing, ownerTag } = after;
  return steps !== before.steps || typing !== before.typing || ownerTag !== before.ownerTag;
}
