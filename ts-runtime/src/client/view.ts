/** What a controller shows, and what can be asked of it. */

import type { LocaleOption } from "../engine/forms/methods.js";
import type { Rejected, Snapshot, Transitioned } from "../engine/results.js";
import type { Boxes, InputArguments, LooseSpec, Spec, TriggerOf } from "../engine/spec.js";
import type { ClientOptions, Forms, Sent } from "./http.js";
import type { StandardSchema } from "./validator.js";

/** How what is shown stands to what the server holds. */
export type Status = "loading" | "saving" | "saved" | "pending" | "offline" | "unsaved";

/** The last refusal, with the trigger that met it, if any did. */
export interface Problem<S extends Spec = LooseSpec> extends Rejected {
  trigger?: TriggerOf<S> | undefined;
}

/** A flow at one moment. It is a snapshot too, so checking `state` narrows `context`. */
export type Flow<S extends Spec = LooseSpec> = Snapshot<S> & {
  status: Status;
  /** The last refusal, until the next `send`. */
  problem: Problem<S> | undefined;
  /** The problem's first message for each field, by dotted path: `issues["address.postcode"]`. */
  issues: Record<string, string | undefined>;
  forms: Forms<S>;
  /** Shows the step at once, unless it has an effect. Resolves to the server's verdict. */
  send<Trigger extends TriggerOf<S>>(
    trigger: Trigger,
    ...input: InputArguments<Sent<S, Trigger>>
  ): Promise<Transitioned<S> | Rejected>;
  /** Whether `send` would pass every check that can be made here. */
  can<Trigger extends TriggerOf<S>>(
    trigger: Trigger,
    ...input: InputArguments<Sent<S, Trigger>>
  ): boolean;
  /** Keeps half-typed input in `forms`, and on the server once the typing pauses. Null drops it. */
  keepForm(trigger: TriggerOf<S>, form: object | null): void;
  /** `parseForm` for a form library: it turns the boxes into what `send` takes. It runs no guard. */
  validator<Trigger extends TriggerOf<S>>(
    trigger: Trigger,
    options?: LocaleOption,
  ): StandardSchema<Boxes<Sent<S, Trigger>>, Sent<S, Trigger>>;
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
    })
  | { url?: undefined; id?: undefined; autosave?: undefined }
);

/** One running flow, as a store that any framework can watch. */
export interface Controller<S extends Spec = LooseSpec> {
  /** The same object until something changes. */
  current(): Flow<S>;
  /** The first listener starts the draft, and the watch on the page. Gives the undo. */
  subscribe(listener: () => void): () => void;
}
