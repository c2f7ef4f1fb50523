/** The value of `now` during one operation. */

import { refuse } from "./results.js";

/** Gives the time as an RFC 3339 string, in UTC to the millisecond. Every call gives the same. */
export type Clock = () => string;

/** A clock that stands at `now`, or else at the moment when it is first read. */
export function readClock(now?: Date): Clock {
  if (now != null) {
    const year = now instanceof Date ? now.getUTCFullYear() : Number.NaN;
    const isInRange = year >= 1 && year <= 9999;
    if (!isInRange) refuse("malformed", "now must be a Date, within the years 1 to 9999.");
  }
  // Writing a time out is slow, and most operations never ask for it.
  let text: string | undefined;
  return () => {
    text ??= (now ?? new Date()).toISOString();
    return text;
  };
}
