/** The router's HTTP routes as methods, and the types of their replies. No method ever throws. */

import type { Machine } from "../engine/machine.js";
import type { Rejected, Snapshot } from "../engine/results.js";
import type { InputArguments, LooseSpec, Sent, Spec, TriggerOf } from "../engine/spec.js";
import { type ClientOptions, createTransport, type Transport } from "./transport.js";

export type { ClientOptions, Sent };

type Unfinished<T> = T extends object ? { [Key in keyof T]?: Unfinished<T[Key]> } : T;

/** Unfinished typing, by trigger. It has not been validated. */
export type Forms<S extends Spec = LooseSpec> = {
  [Trigger in TriggerOf<S>]?: Unfinished<Sent<S, Trigger>>;
};

/** A flow as the server stores it. */
export interface Draft<S extends Spec = LooseSpec> {
  ok: true;
  snapshot: Snapshot<S>;
  /** It changes with every step. A write that names an older token is a `conflict`. */
  token: string;
  /** Whether an effect has begun whose outcome is not yet recorded. */
  pending: boolean;
  forms: Forms<S>;
  /** The answers that have left a journey's path, by page. A later release may have outdated them. */
  setAside: Forms<S>;
  /** What a pending effect's handler gave for the page, or null. */
  awaiting: unknown;
  /** It grows with every write, including that of a form. */
  revision: number;
  /** The revision at which a step last cleared each form. */
  formsCleared: Record<string, number>;
  /** The step that made the snapshot, and the token before it. A save has no trigger. */
  lastStep: { trigger: string | null; token: string; requestId: string | null } | null;
  /** An opaque tag for the person who made the request. */
  ownerTag: string;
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

/** A stored file's reference, which is the value of an `Upload` field. `size` is in bytes. */
export interface Upload {
  id: string;
  name: string;
  size: number;
  type: string;
  sha256: string;
}

/** A file that the server has taken. */
export interface Uploaded {
  ok: true;
  upload: Upload;
}

export type Reply<S extends Spec = LooseSpec> = Draft<S> | DraftRejected<S>;

/** The property that carries an input, which is forbidden, optional or required as the input is. */
type InputProperty<Name extends string, Input> =
  [] extends InputArguments<Input>
    ? { [_ in Name]?: InputArguments<Input>[0] }
    : { [_ in Name]: Input };

/** One machine's drafts on a server, with a method for each route. None throws or retries. */
export interface Client<S extends Spec = LooseSpec> {
  /** Lists the owner's drafts, in order of id. */
  list(page?: {
    limit?: number | undefined;
    after?: string | undefined;
  }): Promise<DraftPage<S> | DraftRejected<S>>;
  /** Creates the draft, or gives the one that is there. */
  start(id: string): Promise<Reply<S>>;
  /** Gives the draft, migrated to the server's version. */
  load(id: string): Promise<Reply<S>>;
  /**
   * Deletes a draft that is not committed, and gives it as it was. With the `revision` that was
   * read, newer typing is a `conflict`.
   */
  discard(id: string, condition: { token: string; revision?: number }): Promise<Reply<S>>;
  /**
   * Takes a step with no effect. A `requestId` that is repeated takes no second step. With the
   * `revision` that was read, it is a `conflict` if the step would clear newer typing.
   */
  advance<Trigger extends TriggerOf<S>>(
    id: string,
    step: {
      trigger: Trigger;
      token?: string | undefined;
      revision?: number | undefined;
      requestId?: string | undefined;
    } & InputProperty<"input", S["triggers"][Trigger]>,
  ): Promise<Reply<S>>;
  /** Takes a step with an effect. If the reply is lost, repeat it with the same token and no `fresh`. */
  send<Trigger extends keyof S["effects"] & string>(
    id: string,
    step: {
      trigger: Trigger;
      token: string;
      revision?: number | undefined;
      fresh?: boolean | undefined;
    } & InputProperty<"request", S["effects"][Trigger]>,
  ): Promise<Reply<S>>;
  /** Stores a whole snapshot, on a machine that allows autosave. */
  save(id: string, saved: { snapshot: Snapshot<S>; token?: string | undefined }): Promise<Reply<S>>;
  /**
   * Keeps unfinished typing beside the snapshot, or drops it with null.
   *
   * With the `revision` and `token` that were read, it is a `conflict` if this form has changed
   * since. With the machine's `version`, it is `schema-mismatch` if questions have been renamed.
   */
  keepForm(
    id: string,
    trigger: TriggerOf<S>,
    form: unknown,
    condition?: { revision: number; token?: string | undefined; version?: number | undefined },
  ): Promise<Reply<S>>;
  /** Stores a file for a field of the trigger's input, such as `costs.0.receipt`. */
  upload(
    id: string,
    trigger: TriggerOf<S>,
    field: string,
    file: File,
  ): Promise<Uploaded | DraftRejected<S>>;
}

/** Creates a client for a machine's drafts. A request with no reply gives `transport-error`. */
export function createClient<S extends Spec>(
  machine: Machine<S>,
  options: ClientOptions,
): Client<S> {
  return clientOver(createTransport(machine, () => options));
}

export function clientOver<S extends Spec>(call: Transport): Client<S> {
  return {
    list: (page) => call("GET", [], { query: page }),
    start: (id) => call("PUT", [id]),
    load: (id) => call("GET", [id]),
    discard: (id, condition) => call("DELETE", [id], { query: condition }),
    advance: (id, step) => call("POST", [id, "advance"], { json: step }),
    send: (id, step) => call("POST", [id, "send"], { json: step }),
    save: (id, saved) => call("PUT", [id, "snapshot"], { json: saved }),
    // A tab from before a deploy can still store its typing, unless `version` rules that out.
    keepForm: (id, trigger, form, query) =>
      call("PUT", [id, "forms", trigger], { json: form ?? null, query, isForAnyRelease: true }),
    upload: (id, trigger, field, file) =>
      call("POST", [id, "files"], { query: { trigger, field }, file }),
  };
}
