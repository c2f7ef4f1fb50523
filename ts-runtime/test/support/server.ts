// A model of the router, behind a network that a test can hold or cut.

import { afterEach, beforeEach, vi } from "vitest";
import { forgetUnsent } from "../../src/client/index.js";
import type { Machine, Spec } from "../../src/index.js";
import type { Value } from "../../src/ir/values.js";
import { Router } from "./router.js";

export interface Call {
  /** The method, and the path after the draft's id. */
  route: string;
  body: Value;
  headers: Headers;
  keepalive: boolean | undefined;
}

export class Server extends Router {
  readonly calls: Call[] = [];
  /** Whether requests fail before they arrive. */
  down = false;
  /** How many of the next replies are lost after their request was served. */
  repliesToLose = 0;
  /** How long each of the next requests takes to arrive, in milliseconds. */
  delays: number[] = [];
  /** The codes that the next requests get, whatever they ask. */
  refusals: string[] = [];
  /** Whose draft the requests reach. */
  signedIn: Router = this;

  get routes() {
    return this.calls.map((call) => call.route);
  }

  readonly fetch = async (url: string, init: RequestInit) => {
    const { pathname, searchParams } = new URL(url, "http://localhost");
    const [method, path] = [init.method as string, pathname.split("/").slice(4)];
    const body = JSON.parse((init.body as string) ?? "null");
    const headers = new Headers(init.headers);
    this.calls.push({
      route: [method, ...path].join(" "),
      body,
      headers,
      keepalive: init.keepalive,
    });
    const delay = this.delays.shift();
    if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
    if (this.down) throw new TypeError("fetch failed");

    const query = Object.fromEntries(searchParams);
    const asked = {
      method,
      path,
      query,
      body,
      schemaHash: headers.get("Trax-Schema") ?? undefined,
    };
    const refusal = this.refusals.shift();
    const { code, issues = [], draft } = refusal ? { code: refusal } : this.signedIn.serve(asked);
    if (this.repliesToLose > 0 && this.repliesToLose--) throw new TypeError("connection reset");
    const time = { "Trax-Time": String(this.now()) };
    if (!code) return Response.json(draft, { headers: time });
    const problem = { code, detail: `Refused: ${code}.`, issues, current: draft ?? null };
    return Response.json(problem, { status: 409, headers: time });
  };
}

/** A server for `machine`, and the options that reach it. */
export function serve<S extends Spec>(machine: Machine<S>) {
  const server = new Server(machine);
  return { server, options: { url: "/drafts", id: "d-1", fetch: server.fetch } };
}

export function withFakeTimers() {
  beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
  afterEach(() => {
    forgetUnsent();
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
}

/** Lets this many milliseconds pass, and every reply that is due be read. */
export async function pass(milliseconds = 0) {
  await vi.advanceTimersByTimeAsync(milliseconds);
  for (let turn = 0; turn < 10; turn++) await new Promise(setImmediate);
}
