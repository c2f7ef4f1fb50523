/** The HTTP routes as total functions: whatever goes wrong comes back as a value. */

import type { Machine } from "../engine/machine.js";
import { fault, type Rejected, rejected, type Snapshot } from "../engine/results.js";
import type { InputArguments, LooseSpec, Sent, Spec, TriggerOf } from "../engine/spec.js";
import { canonicalJson } from "../engine/wire.js";
import type { Value } from "../ir/values.js";
import { isHidden } from "./page.js";

const TIMEOUT_MS = 30_000;
// Browsers refuse a keepalive body over 64 KiB, and a character takes up to three bytes.
const KEEPALIVE_LENGTH = 20_000;
const WORTH_A_RETRY = [408, 429]; // A timeout and a rate limit.
// A URL loses an empty segment, `.` and `..`, and so would reach another route or another draft.
const UNUSABLE_ID = /^\.{0,2}$/;

export type { Sent };

type Unfinished<T> = T extends object ? { [Key in keyof T]?: Unfinished<T[Key]> } : T;

/** Half-typed input, by trigger. It was never validated. */
export type Forms<S extends Spec = LooseSpec> = {
  [Trigger in TriggerOf<S>]?: Unfinished<Sent<S, Trigger>>;
};

/** A stored flow. `pending` says that an effect's outcome is not yet recorded. */
export interface Draft<S extends Spec = LooseSpec> {
  ok: true;
  snapshot: Snapshot<S>;
  token: string;
  pending: boolean;
  forms: Forms<S>;
  /** The answers that have left a journey's path, by page. A later release may have outdated them. */
  setAside: Forms<S>;
  /** What a pending effect's handler gave for the page, or null. */
  awaiting: unknown;
}

/** A refusal. With the codes `conflict` and `declined`, `current` is the draft as it now is. */
export interface DraftRejected<S extends Spec = LooseSpec> extends Rejected {
  current: Draft<S> | null;
}

/** Drafts in order of id. If there are more, pass `next` as `after`. */
export interface DraftPage<S extends Spec = LooseSpec> {
  ok: true;
  drafts: (Omit<Draft<S>, "ok"> & { id: string })[];
  /** The stored rows that do not rehydrate, each with the reason. */
  unreadable: { id: string; code: string }[];
  next: string | null;
}

/** Where the server is, and how to call it. */
export interface ClientOptions {
  /** Where the router is mounted, such as `/api/drafts`. */
  url: string;
  /** Stands in for the global `fetch`. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** Added to each request. A function is asked every time, so it can renew a credential. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>) | undefined;
}

export type Reply<S extends Spec = LooseSpec> = Draft<S> | DraftRejected<S>;

/** An input as a field: forbidden, optional or required. */
type Field<Name extends string, Input> =
  [] extends InputArguments<Input>
    ? { [_ in Name]?: InputArguments<Input>[0] }
    : { [_ in Name]: Input };

/** One machine's drafts on a server, a method for each route. No method throws or retries. */
export interface Client<S extends Spec = LooseSpec> {
  list(page?: {
    limit?: number | undefined;
    after?: string | undefined;
  }): Promise<DraftPage<S> | DraftRejected<S>>;
  /** Creates the draft, or gives the one that is there. */
  start(id: string): Promise<Reply<S>>;
  load(id: string): Promise<Reply<S>>;
  /** Deletes a draft that has not been committed, and gives it as it was. */
  discard(id: string, condition: { token: string }): Promise<Reply<S>>;
  advance<Trigger extends TriggerOf<S>>(
    id: string,
    step: { trigger: Trigger; token?: string | undefined; requestId?: string | undefined } & Field<
      "input",
      S["triggers"][Trigger]
    >,
  ): Promise<Reply<S>>;
  /** Crosses an effect edge. Repeat it with the same token until it is answered. */
  send<Trigger extends keyof S["effects"] & string>(
    id: string,
    step: { trigger: Trigger; token: string } & Field<"request", S["effects"][Trigger]>,
  ): Promise<Reply<S>>;
  save(id: string, saved: { snapshot: Snapshot<S>; token?: string | undefined }): Promise<Reply<S>>;
  /** Keeps half-typed input beside the snapshot, or drops it with null. */
  keepForm(id: string, trigger: TriggerOf<S>, form: unknown): Promise<Reply<S>>;
}

/** A client for the drafts of `machine`. With no answer from the router, the code is `transport-error`. */
export function createClient<S extends Spec>(
  machine: Machine<S>,
  options: ClientOptions,
): Client<S> {
  async function call(method: string, path: string[], data?: unknown): Promise<Value> {
    let failure = rejected("malformed", "The id or input cannot be stored.");
    try {
      if (path.some((part) => UNUSABLE_ID.test(part ?? ""))) fault();
      const text = canonicalJson(data ?? null);
      const route = [machine.id, ...path].map(encodeURIComponent).join("/");
      // Only the routes below a draft take a body. The others take a query.
      const query = data && !path[1] ? `?${new URLSearchParams(JSON.parse(text))}` : "";
      failure = rejected("transport-error", "The server cannot be reached.");

      const given = options.headers;
      const headers = new Headers(typeof given === "function" ? await given() : given);
      headers.set("content-type", "application/json");
      // A form fits any release, so a tab from before a deploy can still store what was typed.
      if (machine.schemaHash && path[1] !== "forms") headers.set("trax-schema", machine.schemaHash);
      const response = await (options.fetch ?? fetch)(
        options.url.replace(/\/?$/, "/") + route + query,
        {
          method,
          headers,
          body: path[1] ? text : null,
          keepalive: isHidden() && text.length < KEEPALIVE_LENGTH,
          signal: AbortSignal.timeout(TIMEOUT_MS),
        },
      );
      // A proxy, a wrong URL or the app's own sign-in check gives no problem document.
      const { status } = response;
      if (status === 401 || status === 403) {
        failure = rejected("unauthenticated", "Sign in first.");
      } else if (status >= 400 && status < 500 && !WORTH_A_RETRY.includes(status)) {
        const code = status === 413 ? "too-large" : "malformed";
        failure = rejected(code, `The server answered ${status}.`);
      }
      const body = await response.json();
      if (response.ok && (body.token ?? body.drafts)) return { ...body, ok: true };
      if (body.code && body.issues) {
        return {
          ...rejected(body.code, body.detail, body.issues),
          current: body.current && { ...body.current, ok: true },
        };
      }
    } catch {
      // `failure` says how far the call got.
    }
    return { ...failure, current: null };
  }

  return {
    list: (page) => call("GET", [], page),
    start: (id) => call("PUT", [id]),
    load: (id) => call("GET", [id]),
    discard: (id, condition) => call("DELETE", [id], condition),
    advance: (id, step) => call("POST", [id, "advance"], step),
    send: (id, step) => call("POST", [id, "send"], step),
    save: (id, saved) => call("PUT", [id, "snapshot"], saved),
    keepForm: (id, trigger, form) => call("PUT", [id, "forms", trigger], form),
  };
}
