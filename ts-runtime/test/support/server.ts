// The router's rules for one draft, in memory, behind a network that a test can hold or cut.
// The browser tests of the example app run the same client against the real router.

import { afterEach, beforeEach, vi } from "vitest";
import { programOf } from "../../src/engine/program.js";
import type { Machine, Spec } from "../../src/index.js";
import type { Value } from "../../src/ir/values.js";

export interface Call {
  /** The method, and the path after the draft's id. */
  route: string;
  body: Value;
  headers: Headers;
  keepalive: boolean | undefined;
}

export class Server {
  readonly calls: Call[] = [];
  readonly charges: Value[] = [];
  draft: Value;
  schemaHash: string | undefined;
  /** Whether requests fail before they arrive. */
  down = false;
  /** How many of the next replies are lost after their request was served. */
  repliesToLose = 0;
  /** How long each of the next requests takes to arrive, in milliseconds. */
  delays: number[] = [];
  /** The codes that the next requests get, whatever they ask. */
  refusals: string[] = [];
  /** What the effect does: gives its result, declines, fails, or is left running. */
  effect: object | "declined" | "delivery-failed" | "effect-in-progress" = { receipt: "r-1" };

  readonly #machine: Machine;
  readonly #answered = new Set<string>();
  #tokens = 0;

  constructor(machine: Value) {
    this.#machine = machine;
    this.schemaHash = machine.schemaHash;
  }

  get routes() {
    return this.calls.map((call) => call.route);
  }

  readonly fetch = async (url: string, init: RequestInit) => {
    const route = [init.method, ...url.split("/").slice(4)].join(" ");
    const body = JSON.parse((init.body as string) ?? "null");
    const call = { route, body, headers: new Headers(init.headers), keepalive: init.keepalive };
    this.calls.push(call);
    const delay = this.delays.shift();
    if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
    if (this.down) throw new TypeError("fetch failed");
    const code = this.refusals.shift() ?? this.#serve(call);
    if (this.repliesToLose > 0 && this.repliesToLose--) throw new TypeError("connection reset");
    if (!code) return Response.json(this.draft);
    const current = code === "conflict" || code === "declined" ? this.draft : null;
    return Response.json(
      { code, detail: `Refused: ${code}.`, issues: [], current },
      { status: 409 },
    );
  };

  /** Takes a step, as another device does, or as an effect does when it settles. */
  advance(trigger: string, input?: unknown) {
    const program = programOf(this.#machine);
    const [edge, { snapshot }] = program.step(this.draft.snapshot, trigger, input);
    const clears = edge.reset || program.document.committed.includes(edge.to);
    this.store(snapshot, clears ? {} : this.draft.forms);
  }

  store(snapshot: object, forms: object = this.draft?.forms ?? {}) {
    this.draft = { snapshot, token: `t${++this.#tokens}`, pending: false, forms };
  }

  /** Serves a call, and gives the code if it is refused. */
  #serve({ route, body, headers }: Call): string | undefined {
    if ((headers.get("Trax-Schema") ?? this.schemaHash) !== this.schemaHash)
      return "schema-mismatch";
    if (route === "PUT" && !this.draft) this.store(this.#machine.initial());
    if (!this.draft) return "not-found";
    if (route === "PUT" || route === "GET") return;
    if (route === "POST send") return this.#send(body);
    if (route === "POST advance" && this.#answered.has(body.requestId)) return;
    if (this.draft.pending) return "effect-in-progress";
    const { committed } = programOf(this.#machine).document;
    const isCommitted = committed.includes(this.draft.snapshot.state);
    if (route.startsWith("PUT forms")) {
      const trigger = route.slice("PUT forms ".length);
      const isOpen = this.#machine.triggers(this.draft.snapshot).includes(trigger);
      if (isCommitted && !isOpen) return "draft-committed";
      const forms = { ...this.draft.forms, [trigger]: body ?? undefined };
      this.draft.forms = JSON.parse(JSON.stringify(forms));
      return;
    }
    if (body.token !== this.draft.token) return "conflict";
    if (route === "PUT snapshot") {
      if (isCommitted) return "draft-committed";
      return void this.store(body.snapshot);
    }
    this.#answered.add(body.requestId);
    return void this.advance(body.trigger, body.input);
  }

  #send({ trigger, token, request }: Value): string | undefined {
    if (this.#answered.has(token)) return;
    if (token !== this.draft.token) return "conflict";
    if (typeof this.effect === "string") {
      if (this.effect === "declined") this.store(this.draft.snapshot);
      else this.draft.pending = true;
      return this.effect;
    }
    this.#answered.add(token);
    this.charges.push({ context: this.draft.snapshot.context, request });
    return void this.advance(trigger, this.effect);
  }
}

/** A server for `machine`, and the options that reach it. */
export function serve<S extends Spec>(machine: Machine<S>) {
  const server = new Server(machine);
  return { server, options: { url: "/drafts", id: "d-1", fetch: server.fetch } };
}

export function withFakeTimers() {
  beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
  afterEach(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
}

/** Lets this many milliseconds pass, and every reply that is due be read. */
export async function pass(milliseconds = 0) {
  await vi.advanceTimersByTimeAsync(milliseconds);
  for (let turn = 0; turn < 10; turn++) await new Promise(setImmediate);
}
