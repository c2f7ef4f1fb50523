/** The public types of a running flow: what it shows, what it can be asked, and its options. */

import type { Progress } from "../engine/progress.js";
import type { Rejected, Snapshot, Transitioned } from "../engine/results.js";
import type { InputArguments, LooseSpec, Spec, TriggerOf } from "../engine/spec.js";
import type { Json } from "../ir/values.js";
import type { ClientOptions, Forms, Sent, Upload, Uploaded } from "./http.js";
import type { StandardSchema } from "./validator.js";

/** Whether the server holds what is shown, and if not, why. */
export type Status = "loading" | "saving" | "saved" | "pending" | "offline" | "unsaved";

/** The last refusal, with the trigger that met it, if any did. */
export interface Problem<S extends Spec = LooseSpec> extends Rejected {
  trigger?: TriggerOf<S> | undefined;
  /** The steps and typing that had been shown, and have been withdrawn. */
  undone: Undone<S>[];
}

/** A step with its input, or a form with what was typed in it. */
export interface Undone<S extends Spec = LooseSpec> {
  trigger: TriggerOf<S>;
  input: unknown;
}

/** A field of a form that was changed both here and elsewhere. `forms` shows `mine`. */
export interface Clash<S extends Spec = LooseSpec> {
  trigger: TriggerOf<S>;
  path: string[];
  mine: Json | undefined;
  theirs: Json | undefined;
}

/** Which value of a clash to keep. `both` joins two lists, and does nothing for any other field. */
export type Side = "mine" | "theirs" | "both";

/** A flow at one moment. It is a snapshot too, so checking `state` narrows `context`. */
export type Flow<S extends Spec = LooseSpec> = Snapshot<S> & {
  /** Whether the server holds what is shown. */
  status: Status;
  /** Whether this is the draft. If not, it is the `snapshot` option, or the initial snapshot. */
  loaded: boolean;
  /** Where steps and typing wait for the server. In `memory`, they are lost with the tab. */
  storage: "device" | "memory";
  /** The last refusal, until the next `send`. */
  problem: Problem<S> | undefined;
  /** The problem's first message for each field, by dotted path: `issues["address.postcode"]`. */
  issues: Record<string, string | undefined>;
  /** Unfinished typing, by trigger, from this tab and from elsewhere. */
  forms: Forms<S>;
  /** The fields that were changed in two places. Both values are kept until `choose` is called. */
  clashes: Clash<S>[];
  /** Where a journey stands, with the waiting steps taken. */
  progress: Progress<S>;
  /** The answers that have left a journey's path, by page. */
  setAside: Forms<S>;
  /** What a pending effect's handler gave for the page, or null. */
  awaiting: unknown;
  /** Shows the step at once, unless it has an effect or commits. Resolves to the server's verdict. */
  send<Trigger extends TriggerOf<S>>(
    trigger: Trigger,
    ...input: InputArguments<Sent<S, Trigger>>
  ): Promise<Transitioned<S> | Rejected>;
  /** Whether `send` would pass every check that can be made here. */
  can<Trigger extends TriggerOf<S>>(
    trigger: Trigger,
    ...input: InputArguments<Sent<S, Trigger>>
  ): boolean;
  /**
   * Keeps unfinished typing in `forms`, and on the server once the typing pauses. Null drops it.
   * `before` is what the boxes held before this edit, which tells what was changed here.
   */
  keepForm(trigger: TriggerOf<S>, form: object | null, before?: object): void;
  /** Sends what is waiting, with no pause for more typing. */
  saveNow(): void;
  /** Settles a clash, with this tab's value, the other one, or for a list the rows of both. */
  choose(clash: Clash<S>, side: Side): void;
  /** Deletes a draft that has not been committed, and starts a new one under the same id. */
  discard(): Promise<Transitioned<S> | Rejected>;
  /** Leaves this draft as it is, and creates one under a new id, for the app to move to. */
  startAnother(): Promise<{ ok: true; id: string } | Rejected>;
  /** Stores a file, with no retry. Give the resulting `upload` to `send` or `keepForm` as that field. */
  upload(trigger: TriggerOf<S>, field: string, file: File): Promise<Uploaded | Rejected>;
  /** Where the owner can download a file of this draft. */
  fileUrl(upload: Pick<Upload, "id">): string;
  /**
   * For a form library: checks what `send` takes, and fills in its defaults. It runs no guard.
   * To read typed text, and for any trigger that asks for money, use `formValidator`.
   */
  validator<Trigger extends TriggerOf<S>>(trigger: Trigger): StandardSchema<Sent<S, Trigger>>;
};

/** With `url` and `id` the flow is a draft on that server. With neither it runs locally. */
export type ControllerOptions<S extends Spec = LooseSpec> = {
  /** Shown until the server answers, in place of the initial snapshot. */
  snapshot?: Snapshot<S> | undefined;
} & (
  | (ClientOptions & {
      id: string;
      /** Saves the whole snapshot after each step, in place of sending its trigger. */
      autosave?: boolean | undefined;
      /** With `memory`, nothing is written to the browser's storage. */
      storage?: "device" | "memory" | undefined;
    })
  | { url?: undefined; id?: undefined; autosave?: undefined; storage?: undefined }
);

/** One running flow, as a store that any framework can watch. */
export interface Controller<S extends Spec = LooseSpec> {
  /** The flow as it is now. It is the same object until something changes. */
  current(): Flow<S>;
  /** Calls `listener` after each change, and returns a function that stops. The first loads the draft. */
  subscribe(listener: () => void): () => void;
}
