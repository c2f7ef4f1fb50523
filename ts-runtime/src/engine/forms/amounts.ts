/**
 * What the client has to know of forms that ask for money.
 *
 * Any other input can stand in a form's boxes as it is. An amount cannot, since an input holds it
 * in minor units and a box in major ones.
 */

import type { Document } from "../../ir/document.js";
import { isPlain, type Value } from "../../ir/values.js";
import type { Validator } from "../validators.js";
import { formOfTrigger } from "./form.js";
import { formatGroup } from "./formatting.js";

/** Whether any field of this schema, however deep, is an amount of money. */
export function asksForMoney({ schema, branches = [], items, givenFields }: Validator): boolean {
  if (schema.money) return true;
  const inner = [...branches, ...givenFields.map((field) => field.validator)];
  return inner.some(asksForMoney) || (items !== undefined && asksForMoney(items));
}

/** What the boxes of the trigger's form must hold in order to give this input. */
export function inputAsBoxes(
  document: Document,
  trigger: string,
  validator: Validator,
  input: Value,
): Value {
  if (!asksForMoney(validator) || !isPlain(input)) return input;
  const { root, locale, zone } = formOfTrigger(document, trigger, validator);
  if (root.kind !== "group") return input;
  return formatGroup(root, input, { locale, zone, plainHtml: false });
}
