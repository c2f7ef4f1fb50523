/** The operators on floats, and division and rounding. Each gives Python's answer, or a fault. */

import { finite, safe } from "./numbers.js";
import type { Operators } from "./operators.js";
import { fault } from "./results.js";

const MAX_DIGITS = 20;

/** JavaScript's `%` takes the sign of the dividend, and Python's takes that of the divisor. */
function hasOtherSign(remainder: number, divisor: number): boolean {
  return remainder !== 0 && Math.sign(remainder) !== Math.sign(divisor);
}

function mod(dividend: number, divisor: number): number {
  const remainder = dividend % divisor;
  return finite(hasOtherSign(remainder, divisor) ? remainder + divisor : remainder);
}

function floorDiv(dividend: number, divisor: number): number {
  const remainder = dividend % divisor;
  const quotient = (dividend - remainder) / divisor - (hasOtherSign(remainder, divisor) ? 1 : 0);
  // The division may leave the quotient just short of the whole number that it stands for.
  const floor = Math.floor(quotient);
  return finite(quotient - floor > 0.5 ? floor + 1 : floor);
}

/** Rounds a tie to the even digit. `toFixed` is exact too, but takes a tie away from zero. */
function roundTo(number: number, digits: number): number {
  if (digits > MAX_DIGITS) fault();
  const awayFromZero = number.toFixed(digits);
  // The only ties that a double can hold are the odd multiples of 2^-(digits + 1).
  const isTie = Math.abs(number * 2 ** (digits + 1)) % 2 === 1;
  const endsOdd = Number(awayFromZero.at(-1)) % 2 === 1;
  if (!isTie || !endsOdd) return Number(awayFromZero);
  return Number(number.toFixed(digits + 1).slice(0, -1));
}

export const ARITHMETIC_OPERATORS: Operators = {
  fadd: (a, b) => finite(a + b),
  fsub: (a, b) => finite(a - b),
  fmul: (a, b) => finite(a * b),
  fsum: (numbers: number[]) => finite(numbers.reduce((total, number) => total + number, 0)),
  div: (a, b) => finite(a / b),
  floorDiv,
  mod,
  neg: (a) => -a,
  abs: (a) => Math.abs(a),
  round: (a) => safe(roundTo(a, 0)),
  roundTo,
};
