// Written by `trax-sm export`. Do not edit: the next export replaces this file.

import type { Machine, NoInput, Snapshot } from "@trax-sm/runtime";
import { machineWithFeatures } from "@trax-sm/runtime/features";

export type CheckoutState = "Cart" | "Paid" | "Review";

export type CheckoutTrigger = "Back" | "Next" | "Pay" | "Restart";

/** Each state's context, each trigger's input, and each effect's request. */
export type CheckoutSpec = {
  id: "checkout";
  states: {
    Cart: {
      currency: string;
      items: string[];
      total: number;
      receipt: null;
    };
    Paid: {
      currency: string;
      items: string[];
      total: number;
      receipt: string;
    };
    Review: {
      currency: string;
      items: string[];
      total: number;
      receipt: null;
    };
  };
  triggers: {
    Back: NoInput;
    Next: NoInput;
    Pay: { receipt: string };
    Restart: NoInput;
  };
  effects: { Pay: NoInput };
};

export type CheckoutContext<S extends CheckoutState> = CheckoutSpec["states"][S];

export type CheckoutInput<T extends CheckoutTrigger> = CheckoutSpec["triggers"][T];

/** Checking `state` narrows `context`. */
export type CheckoutSnapshot = Snapshot<CheckoutSpec>;

export type CheckoutMachine = Machine<CheckoutSpec>;

/** Builds the machine. It holds no running state, so one is enough for a whole app. */
export function createCheckoutMachine(): CheckoutMachine {
  return machineWithFeatures<CheckoutSpec>(ir, []);
}

// As text, because an object literal would give a key named __proto__ another meaning.
const ir =
  '{"$defs":{},"autosave":["items","total"],"committed":["Paid"],"edges":[{"context":["object",{"currency":["get",["var","context"],"currency"],"items":["get",["var","context"],"items"],"receipt":["get",["var","context"],"receipt"],"total":["get",["var","context"],"total"]}],"from":"Cart","guards":[{"message":"The cart is empty.","test":["gt",["len",["get",["var","context"],"items"]],0]}],"to":"Review","trigger":"Next"},{"context":["object",{"currency":["get",["var","context"],"currency"],"items":["get",["var","context"],"items"],"receipt":["get",["var","context"],"receipt"],"total":["get",["var","context"],"total"]}],"from":"Review","guards":[],"to":"Cart","trigger":"Back"},{"context":["object",{"currency":["get",["var","context"],"currency"],"items":["get",["var","context"],"items"],"receipt":["get",["var","input"],"receipt"],"total":["get",["var","context"],"total"]}],"effect":{"name":"checkout:charge"},"from":"Review","guards":[{"message":"There is nothing to pay for.","test":["and",["gt",["len",["get",["var","context"],"items"]],0],["gt",["get",["var","context"],"total"],0]]}],"to":"Paid","trigger":"Pay"},{"context":["const",{"currency":"USD","items":[],"receipt":null,"total":0}],"from":"Paid","guards":[],"reset":true,"to":"Cart","trigger":"Restart"}],"functions":{"has_items":{"body":["gt",["len",["get",["var","self"],"items"]],0],"parameters":["self"]}},"id":"checkout","initial":{"context":{"currency":"USD","items":[],"receipt":null,"total":0},"state":"Cart"},"irFormat":2,"migrations":[],"schemaHash":"f5121a7272f74b11997613da322e61437a3645801c7b85260d4af51f3c185da8","states":{"Cart":{"additionalProperties":false,"properties":{"currency":{"default":"USD","type":"string"},"items":{"default":[],"items":{"type":"string"},"type":"array"},"receipt":{"default":null,"type":"null"},"total":{"default":0,"type":"number"}},"required":["currency","items","total","receipt"],"type":"object"},"Paid":{"additionalProperties":false,"invariants":[{"at":["items"],"message":"The order has no items.","reads":["items"],"test":["call","has_items",["var","self"]]}],"properties":{"currency":{"default":"USD","type":"string"},"items":{"default":[],"items":{"type":"string"},"type":"array"},"receipt":{"type":"string"},"total":{"default":0,"type":"number"}},"required":["currency","items","total","receipt"],"type":"object"},"Review":{"additionalProperties":false,"invariants":[{"at":["items"],"message":"The order has no items.","reads":["items"],"test":["call","has_items",["var","self"]]},{"at":["total"],"message":"The total must be more than nothing.","reads":["total"],"test":["gt",["get",["var","self"],"total"],0]}],"properties":{"currency":{"default":"USD","type":"string"},"items":{"default":[],"items":{"type":"string"},"type":"array"},"receipt":{"default":null,"type":"null"},"total":{"default":0,"type":"number"}},"required":["currency","items","total","receipt"],"type":"object"}},"triggers":{"Back":{"additionalProperties":false,"type":"object"},"Next":{"additionalProperties":false,"type":"object"},"Pay":{"additionalProperties":false,"properties":{"receipt":{"type":"string"}},"required":["receipt"],"type":"object"},"Restart":{"additionalProperties":false,"type":"object"}},"version":1}';
