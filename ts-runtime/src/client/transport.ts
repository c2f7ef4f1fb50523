/** Makes one HTTP request, and reads the reply, whether the router sent it or something in between. */

import { type Rejected, rejected } from "../engine/results.js";
import { canonicalJson } from "../engine/wire.js";
import type { Value } from "../ir/values.js";
import { OFFLINE } from "./core/refusals.js";
import { isHidden } from "./page.js";

const TIMEOUT_MS = 30_000;
// An upload gets as much extra time as it would need on a poor mobile connection.
const SLOWEST_BYTES_PER_MS = 5;
// Browsers refuse a keepalive body over 64 KiB, and a character takes up to three bytes.
const KEEPALIVE_LENGTH = 20_000;
const WORTH_A_RETRY = [408, 429]; // A timeout and a rate limit.
// A URL loses an empty segment, `.` and `..`, and so would reach another route or another draft.
const UNUSABLE_SEGMENT = /^\.{0,2}$/;

const MALFORMED = rejected("malformed", "The id or input cannot be stored.");
const SIGNED_OUT = rejected("unauthenticated", "Sign in first.");
const FORBIDDEN = rejected("forbidden", "The server refused this request. Reload to continue.");

/** Where the server is, and how to call it. */
export interface ClientOptions {
  /** Where the router is mounted, such as `/api/drafts`. A redirect is not followed. */
  url: string;
  /** Stands in for the global `fetch`. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** Added to each request. A function is asked every time, so it can renew a credential. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>) | undefined;
  /** `include` sends cookies to a server on another origin. */
  credentials?: RequestCredentials | undefined;
  /** The tag of the person for whom to act. Under anyone else's sign-in, nothing is done. */
  ownerTag?: string | undefined;
}

interface Content {
  query?: object | undefined;
  json?: unknown;
  file?: File;
  /** Whether to leave out the schema hash, so that a later release also takes the request. */
  isForAnyRelease?: boolean;
}

/** Resolves to the reply's body with `ok`, or to a refusal with `current`. It never rejects. */
export type Transport = (method: string, path: string[], content?: Content) => Promise<Value>;

/** The options are read afresh for each request. `onTime` is given the server's time in each reply. */
export function createTransport(
  machine: { id: string; schemaHash: string | undefined },
  currentOptions: () => ClientOptions,
  onTime?: (milliseconds: number) => void,
): Transport {
  return async (method, path, { query, json, file, isForAnyRelease } = {}) => {
    const options = currentOptions();
    let url: string;
    let body: string | null;
    let fileName: string | undefined;
    try {
      url = urlOf(options.url, [machine.id, ...path], { ...query, ownerTag: options.ownerTag });
      body = json === undefined ? null : canonicalJson(json);
      fileName = file && encodeURIComponent(file.name);
    } catch {
      return { ...MALFORMED, current: null };
    }

    const timeout = new AbortController(); // Safari 15 has no AbortSignal.timeout.
    const timeoutMs = TIMEOUT_MS + (file?.size ?? 0) / SLOWEST_BYTES_PER_MS;
    const timer = setTimeout(() => timeout.abort(), timeoutMs);
    try {
      const given = options.headers;
      // Headers that are at hand are not awaited, so that a closing page still sends its request.
      const headers = new Headers(
        typeof given === "function" ? await Promise.race([given(), expiry(timeout.signal)]) : given,
      );
      headers.set("content-type", file ? "application/octet-stream" : "application/json");
      if (fileName) headers.set("trax-file-name", fileName);
      if (machine.schemaHash && !isForAnyRelease) headers.set("trax-schema", machine.schemaHash);
      const response = await (options.fetch ?? fetch)(url, {
        method,
        headers,
        body: file ?? body,
        credentials: options.credentials ?? "same-origin",
        // Following a redirect would post the input to a sign-in page, or fail as if the network had.
        redirect: "manual",
        keepalive: !file && isHidden() && (body?.length ?? 0) < KEEPALIVE_LENGTH,
        signal: timeout.signal,
      });
      const time = Number(response.headers.get("trax-time"));
      if (time) onTime?.(time);
      const reply = replyOfRouter(response, await response.json().catch(() => null));
      return reply ?? { ...refusalByStatus(response, method), current: null };
    } catch {
      return { ...OFFLINE, current: null };
    } finally {
      clearTimeout(timer);
    }
  };
}

/** Rejects when the signal aborts. A `headers` function that hangs would hold up every request. */
function expiry(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => signal.addEventListener("abort", reject));
}

/** Throws if a segment cannot be part of a URL. */
export function urlOf(root: string, segments: string[], query: object): string {
  if (segments.some((segment) => UNUSABLE_SEGMENT.test(segment ?? ""))) throw new RangeError();
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = given.length ? `?${new URLSearchParams(given)}` : "";
  return root.replace(/\/?$/, "/") + segments.map(encodeURIComponent).join("/") + search;
}

/** Gives undefined unless the body is one of the router's: a draft, a list, a file or a problem. */
function replyOfRouter(response: Response, body: Value): Value {
  if (response.ok && (body?.token ?? body?.drafts)) return { ...body, ok: true };
  if (response.ok && body?.sha256) return { ok: true, upload: body };
  if (!(body?.code && body.issues)) return undefined;
  const current = body.current && { ...body.current, ok: true };
  return { ...rejected(body.code, body.detail, body.issues), current };
}

/** What a reply from a proxy, a wrong URL or the app's own checks means, by its status alone. */
function refusalByStatus({ status, type, redirected }: Response, method: string): Rejected {
  const isRedirect = type === "opaqueredirect" || redirected || (status >= 300 && status < 400);
  if (isRedirect || status === 401) return SIGNED_OUT;
  // A CSRF check refuses a write with 403, and never a GET.
  if (status === 403) return method === "GET" ? SIGNED_OUT : FORBIDDEN;
  if (status < 400 || status >= 500 || WORTH_A_RETRY.includes(status)) return OFFLINE;
  return rejected(status === 413 ? "too-large" : "malformed", `The server answered ${status}.`);
}
