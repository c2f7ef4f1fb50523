/** The types that a generated `<id>.g.ts` fills in. Nothing here exists at run time. */

import type { Json, JsonObject } from "../ir/values.js";

/** What the compiler knows of one machine. */
export interface Spec {
  id: string;
  /** The context of each state. */
  states: Record<string, object>;
  /** The input of each trigger. */
  triggers: Record<string, object>;
  /** The request of each trigger that has an effect edge. */
  effects: Record<string, object>;
  /** The names of the pages and of the sections, if the machine has a journey. */
  pages?: string;
  sections?: string;
}

/** The Spec of a machine that has no generated types. */
export interface LooseSpec extends Spec {
  states: Record<string, JsonObject>;
  pages: string;
  sections: string;
}

/** The input of a trigger, or the request of an effect, that takes none. */
export type NoInput = Record<string, never>;

export type StateOf<S extends Spec> = keyof S["states"] & string;
export type TriggerOf<S extends Spec> = keyof S["triggers"] & string;
export type PageOf<S extends Spec> = S["pages"] & string;
export type SectionOf<S extends Spec> = S["sections"] & string;

/** What a person gives with a trigger: the request of an effect, or else the input. */
export type Sent<S extends Spec, Trigger extends TriggerOf<S>> = Trigger extends keyof S["effects"]
  ? S["effects"][Trigger]
  : S["triggers"][Trigger];

/** What a form's boxes hold for a value of this type, before they are read. Any may hold text. */
export type Boxes<T> = Json extends T
  ? T
  : T extends object
    ? { [Key in keyof T]: Boxes<T[Key]> }
    : T | string;

/** An input as arguments: forbidden, optional or required, and then `Rest`. */
export type InputArguments<Input, Rest extends unknown[] = []> = Input extends NoInput
  ? [input?: undefined, ...Rest]
  : [keyof Input] extends [never]
    ? [input?: unknown, ...Rest]
    : Partial<Input> extends Input
      ? [input?: Input, ...Rest]
      : [input: Input, ...Rest];
