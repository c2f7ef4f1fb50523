// Written by `trax-sm export`. Do not edit: the next export replaces this file.

import type { Machine, NoInput, Snapshot } from "@trax-sm/runtime";
import { machineWithFeatures, migrations, wording } from "@trax-sm/runtime/features";

export type Line = { sku: string; quantity: number; unit_cents: number };

export type OrderState = "Cart" | "Paid" | "Review";

export type OrderTrigger = "Add" | "Back" | "Next" | "Pay" | "Remove" | "Restart";

/** Each state's context, each trigger's input, and each effect's request. */
export type OrderSpec = {
  id: "order";
  states: {
    Cart: { lines: Line[]; currency: "USD"; total_cents: number };
    Paid: {
      lines: Line[];
      currency: "USD";
      total_cents: number;
      receipt: string;
    };
    Review: { lines: Line[]; currency: "USD"; total_cents: number };
  };
  triggers: {
    Add: { sku: "book" | "pen"; quantity: number };
    Back: NoInput;
    Next: NoInput;
    Pay: { receipt: string };
    Remove: { sku: "book" | "pen" };
    Restart: NoInput;
  };
  effects: { Pay: NoInput };
};

export type OrderContext<S extends OrderState> = OrderSpec["states"][S];

export type OrderInput<T extends OrderTrigger> = OrderSpec["triggers"][T];

/** Checking `state` narrows `context`. */
export type OrderSnapshot = Snapshot<OrderSpec>;

export type OrderMachine = Machine<OrderSpec>;

/** Builds the machine. It holds no running state, so one is enough for a whole app. */
export function createOrderMachine(): OrderMachine {
  return machineWithFeatures<OrderSpec>(ir, [migrations, wording]);
}

// As text, because an object literal would give a key named __proto__ another meaning.
const ir =
  '{"$defs":{"Line":{"additionalProperties":false,"properties":{"quantity":{"minimum":1,"type":"integer"},"sku":{"type":"string"},"unit_cents":{"type":"integer"}},"required":["sku","quantity","unit_cents"],"type":"object"}},"autosave":false,"committed":["Paid"],"edges":[{"context":["object",{"currency":["get",["var","context"],"currency"],"lines":["let","line",["object",{"quantity":["get",["var","input"],"quantity"],"sku":["get",["var","input"],"sku"],"unit_cents":["index",["const",{"book":1200,"pen":150}],["get",["var","input"],"sku"]]}],["concat",["call","without_line",["var","context"],["var","input"]],["list",["var","line"]]]]}],"from":"Cart","guards":[],"to":"Cart","trigger":"Add"},{"context":["object",{"currency":["get",["var","context"],"currency"],"lines":["call","without_line",["var","context"],["var","input"]]}],"from":"Cart","guards":[{"at":["sku"],"message":"That is not in the cart.","test":["any","line",["get",["var","context"],"lines"],["eq",["get",["var","line"],"sku"],["get",["var","input"],"sku"]]]}],"to":"Cart","trigger":"Remove"},{"context":["object",{"currency":["get",["var","context"],"currency"],"lines":["get",["var","context"],"lines"]}],"from":"Cart","guards":[{"message":"The cart is empty.","test":["gt",["get",["var","context"],"total_cents"],0]}],"to":"Review","trigger":"Next"},{"context":["object",{"currency":["get",["var","context"],"currency"],"lines":["get",["var","context"],"lines"]}],"from":"Review","guards":[],"to":"Cart","trigger":"Back"},{"context":["object",{"currency":["get",["var","context"],"currency"],"lines":["get",["var","context"],"lines"],"receipt":["get",["var","input"],"receipt"],"total_cents":["get",["var","context"],"total_cents"]}],"effect":{"name":"charge"},"from":"Review","guards":[],"to":"Paid","trigger":"Pay"},{"context":["const",{"currency":"USD","lines":[],"total_cents":0}],"from":"Paid","guards":[],"reset":true,"to":"Cart","trigger":"Restart"}],"functions":{"total_cents":{"body":["sum",["map","line",["get",["var","self"],"lines"],["mul",["get",["var","line"],"quantity"],["get",["var","line"],"unit_cents"]]]],"parameters":["self"]},"without_line":{"body":["filter","line\'2",["get",["var","cart"],"lines"],["ne",["get",["var","line\'2"],"sku"],["get",["var","change"],"sku"]]],"parameters":["cart","change"]}},"id":"order","initial":{"context":{"currency":"USD","lines":[],"total_cents":0},"state":"Cart"},"irFormat":2,"migrations":[{"from":1,"states":{"Cart":{"context":["object",{"lines":["get",["var","context"],"items"]}],"schema":{"additionalProperties":false,"properties":{"items":{"items":{"$ref":"#/$defs/Line"},"type":"array"}},"required":["items"],"type":"object"},"to":"Cart"},"Confirm":{"context":["object",{"lines":["get",["var","context"],"items"]}],"schema":{"additionalProperties":false,"properties":{"items":{"items":{"$ref":"#/$defs/Line"},"minItems":1,"type":"array"}},"required":["items"],"type":"object"},"to":"Confirm"},"Paid":{"context":["object",{"lines":["get",["var","context"],"items"],"receipt":["get",["var","context"],"receipt"],"total_cents":["get",["var","context"],"total_cents"]}],"schema":{"additionalProperties":false,"properties":{"items":{"items":{"$ref":"#/$defs/Line"},"type":"array"},"receipt":{"type":"string"},"total_cents":{"type":"integer"}},"required":["items","total_cents","receipt"],"type":"object"},"to":"Paid"}}},{"from":2,"states":{"Cart":{"context":["object",{"currency":"USD","lines":["get",["var","context"],"lines"]}],"schema":{"additionalProperties":false,"properties":{"lines":{"items":{"$ref":"#/$defs/Line"},"type":"array"}},"required":["lines"],"type":"object"},"to":"Cart"},"Confirm":{"context":["object",{"currency":"USD","lines":["get",["var","context"],"lines"]}],"schema":{"additionalProperties":false,"properties":{"lines":{"items":{"$ref":"#/$defs/Line"},"minItems":1,"type":"array"}},"required":["lines"],"type":"object"},"to":"Review"},"Paid":{"context":["object",{"currency":"USD","lines":["get",["var","context"],"lines"],"receipt":["get",["var","context"],"receipt"],"total_cents":["get",["var","context"],"total_cents"]}],"schema":{"additionalProperties":false,"properties":{"lines":{"items":{"$ref":"#/$defs/Line"},"type":"array"},"receipt":{"type":"string"},"total_cents":{"type":"integer"}},"required":["lines","total_cents","receipt"],"type":"object"},"to":"Paid"}}}],"schemaHash":"6efbb91228527d5e39ea7529bcdf84e395c8d9546c767d9e647c1d2d447f7d92","states":{"Cart":{"additionalProperties":false,"properties":{"currency":{"const":"USD","default":"USD","type":"string"},"lines":{"default":[],"items":{"$ref":"#/$defs/Line"},"type":"array"},"total_cents":{"derived":["call","total_cents",["var","self"]],"type":"integer"}},"required":["lines","currency","total_cents"],"type":"object"},"Paid":{"additionalProperties":false,"properties":{"currency":{"const":"USD","type":"string"},"lines":{"items":{"$ref":"#/$defs/Line"},"type":"array"},"receipt":{"type":"string"},"total_cents":{"type":"integer"}},"required":["lines","currency","total_cents","receipt"],"type":"object"},"Review":{"additionalProperties":false,"invariants":[{"at":["lines"],"message":"Add an item first.","reads":["lines"],"test":["gt",["len",["get",["var","self"],"lines"]],0]}],"properties":{"currency":{"const":"USD","default":"USD","type":"string"},"lines":{"default":[],"items":{"$ref":"#/$defs/Line"},"type":"array"},"total_cents":{"derived":["call","total_cents",["var","self"]],"type":"integer"}},"required":["lines","currency","total_cents"],"type":"object"}},"triggers":{"Add":{"additionalProperties":false,"properties":{"quantity":{"maximum":99,"minimum":1,"type":"integer"},"sku":{"enum":["book","pen"],"type":"string"}},"required":["sku","quantity"],"type":"object"},"Back":{"additionalProperties":false,"type":"object"},"Next":{"additionalProperties":false,"type":"object"},"Pay":{"additionalProperties":false,"properties":{"receipt":{"type":"string"}},"required":["receipt"],"type":"object"},"Remove":{"additionalProperties":false,"properties":{"sku":{"enum":["book","pen"],"type":"string"}},"required":["sku"],"type":"object"},"Restart":{"additionalProperties":false,"type":"object"}},"version":3}';
