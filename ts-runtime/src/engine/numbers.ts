/** Keeps arithmetic within the numbers that both engines hold exactly. */

import { fault } from "./results.js";

/** The integer, or a fault if it is too large for a double to hold exactly. */
export function safe(number: number): number {
  return Number.isSafeInteger(number) ? number : fault();
}

/** The number, or a fault if it is infinite or NaN. */
export function finite(number: number): number {
  return Number.isFinite(number) ? number : fault();
}

/** Doubles are exact until a partial sum leaves the safe integers, and much quicker than BigInt. */
export function exactSum(integers: number[]): number {
  let total = 0;
  for (const integer of integers) {
    total += integer;
    if (!Number.isSafeInteger(total)) {
      return safe(Number(integers.reduce((exact, next) => exact + BigInt(next), 0n)));
    }
  }
  return total;
}
