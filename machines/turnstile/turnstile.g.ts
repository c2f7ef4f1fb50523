// Written by `trax-sm export`. Do not edit: the next export replaces this file.

import type { Machine, NoInput, Snapshot } from "@trax-sm/runtime";
import { machineWithFeatures } from "@trax-sm/runtime/features";

export type TurnstileState = "Locked" | "Unlocked";

export type TurnstileTrigger = "Coin" | "Push";

/** Each state's context, each trigger's input, and each effect's request. */
export type TurnstileSpec = {
  id: "turnstile";
  states: {
    Locked: Record<never, never>;
    Unlocked: { paidWith: string };
  };
  triggers: { Coin: { coin: string }; Push: NoInput };
  effects: Record<never, never>;
};

export type TurnstileContext<S extends TurnstileState> = TurnstileSpec["states"][S];

export type TurnstileInput<T extends TurnstileTrigger> = TurnstileSpec["triggers"][T];

/** Checking `state` narrows `context`. */
export type TurnstileSnapshot = Snapshot<TurnstileSpec>;

export type TurnstileMachine = Machine<TurnstileSpec>;

/** Builds the machine. It holds no running state, so one is enough for a whole app. */
export function createTurnstileMachine(): TurnstileMachine {
  return machineWithFeatures<TurnstileSpec>(ir, []);
}

// As text, because an object literal would give a key named __proto__ another meaning.
const ir =
  '{"$defs":{},"autosave":true,"committed":[],"edges":[{"context":["object",{"paidWith":["get",["var","input"],"coin"]}],"from":"Locked","guards":[{"at":["coin"],"message":"Insert a quarter or a dollar.","test":["contains",["const",["quarter","dollar"]],["get",["var","input"],"coin"]]}],"to":"Unlocked","trigger":"Coin"},{"context":["object",{}],"from":"Unlocked","guards":[],"to":"Locked","trigger":"Push"}],"id":"turnstile","initial":{"context":{},"state":"Locked"},"irFormat":2,"migrations":[],"schemaHash":"6e743754385873841c1755a97920ed2a4697aead36823c94071b0112d3db5333","states":{"Locked":{"additionalProperties":false,"type":"object"},"Unlocked":{"additionalProperties":false,"inputNames":{"paidWith":"paid_with"},"properties":{"paidWith":{"minLength":1,"type":"string"}},"required":["paidWith"],"type":"object"}},"triggers":{"Coin":{"additionalProperties":false,"properties":{"coin":{"type":"string"}},"required":["coin"],"type":"object"},"Push":{"additionalProperties":false,"type":"object"}},"version":1}';
