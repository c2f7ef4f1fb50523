/** Dates and times, which are RFC 3339 strings. Those that take a date also take a date-time. */

import { fault, refuse } from "./results.js";

/** Gives the value of `now`. It is the same on every call. */
export type Clock = () => string;

const DATE = /^(?!0000)\d{4}-\d\d-\d\d$/;
const DATE_IN_ANY_MONTH = /^(?!0000)\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])$/;
const DATE_TIME =
  /^(.{10}T(?:[01]\d|2[0-3]):[0-5]\d):([0-5]\d|60)(?:\.(\d+))?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
export const MILLISECONDS_A_DAY = 86_400_000;

export function dateOf(text: string): string {
  return text.slice(0, 10);
}

/** Date takes 31 February for a day in March, so the day has to survive being written back. */
export function isDate(text: string): boolean {
  if (DATE_IN_ANY_MONTH.test(text)) return true;
  return DATE.test(text) && new Date(text).getUTCDate() === +text.slice(8);
}

export function isDateTime(text: string): boolean {
  const parts = DATE_TIME.exec(text.toUpperCase());
  if (!parts || !isDate(dateOf(text))) return false;
  // A leap second ends a day of UTC.
  return parts[2] !== "60" || (instant(text) + 1n) % 86_400_000_000n === 0n;
}

/** To the microsecond. A leap second becomes the last microsecond of its minute. */
export function instant(text: string): bigint {
  const [, minute, second, fraction = "", offset] = DATE_TIME.exec(text.toUpperCase()) ?? fault();
  const microseconds = Math.min(+`${second}${fraction.padEnd(6, "0").slice(0, 6)}`, 59_999_999);
  return BigInt(Date.parse(`${minute}${offset}`)) * 1000n + BigInt(microseconds);
}

/** The instant as a Date holds it, cut to the second. */
export function wholeSeconds(text: string): number {
  const [, minute, second = "", , offset] = DATE_TIME.exec(text.toUpperCase()) ?? fault();
  return Date.parse(`${minute}${offset}`) + Math.min(+second, 59) * 1000;
}

/** A Date's time as `YYYY-MM-DDTHH:MM:SS` in UTC, or a fault outside the years 1 to 9999. */
export function written(time: number): string {
  const text = new Date(time).toISOString();
  return isDate(dateOf(text)) ? text.slice(0, 19) : fault();
}

export function addDays(text: string, days: number): string {
  return dateOf(written(Date.parse(dateOf(text)) + days * MILLISECONDS_A_DAY)) + text.slice(10);
}

/** The fraction and the offset stay as they are written, but for a leap second's fraction. */
export function addSeconds(text: string, seconds: number): string {
  const moved = written(wholeSeconds(`${text.slice(0, 19)}Z`) + seconds * 1000);
  const rest = text.slice(19);
  return moved + (text.slice(17, 19) === "60" ? rest.replace(/[.\d]*/, ".999999") : rest);
}

export function addMonths(text: string, months: number): string {
  // Day 0 of the month after is the last day of the month that is wanted.
  const moved = new Date(dateOf(text));
  moved.setUTCMonth(moved.getUTCMonth() + months + 1, 0);
  const day = Math.min(+text.slice(8, 10), moved.getUTCDate());
  return dateOf(written(moved.setUTCDate(day))) + text.slice(10);
}

export function makeDate(year: number, month: number, day: number): string {
  const padded = (part: number, width: number) => `${part}`.padStart(width, "0");
  const text = `${padded(year, 4)}-${padded(month, 2)}-${padded(day, 2)}`;
  return isDate(text) ? text : fault();
}

export function daysBetween(start: string, end: string): number {
  return (Date.parse(dateOf(end)) - Date.parse(dateOf(start))) / MILLISECONDS_A_DAY;
}

export function yearsBetween(start: string, end: string): number {
  return +end.slice(0, 4) - +start.slice(0, 4) - +(end.slice(5, 10) < start.slice(5, 10));
}

/** UTC to the millisecond. The present is only read if an expression asks, as that is slow. */
export function readClock(now?: Date): Clock {
  let text = now instanceof Date ? now.toJSON() : undefined;
  if (now != null && !isDateTime(text ?? "")) {
    refuse("malformed", "now must be a Date, within the years 1 to 9999.");
  }
  return () => (text ??= new Date().toJSON());
}

/** In microseconds. */
export function sinceMidnight(time: string): number {
  const seconds = +time.slice(0, 2) * 3600 + +time.slice(3, 5) * 60 + +time.slice(6, 8);
  return seconds * 1_000_000 + +time.slice(9);
}
