/**
 * Dates and times, which are RFC 3339 strings: their formats, and the operators on them.
 *
 * An operator that takes a date also takes a date-time, and reads or changes only its date.
 */

import type { Formats } from "./keywords.js";
import type { Operators } from "./operators.js";
import { fault } from "./results.js";

const DATE = /^(?!0000)\d{4}-\d\d-\d\d$/;
const DATE_IN_EVERY_MONTH = /^(?!0000)\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])$/;
/** Its groups are the date with the hour and minute, the second, the fraction, and the offset. */
const DATE_TIME =
  /^(.{10}T(?:[01]\d|2[0-3]):[0-5]\d):([0-5]\d|60)(?:\.(\d+))?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
/** As Python writes a time: with seconds, and with microseconds unless they are zero. */
const TIME = /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.(?!0{6})\d{6})?$/;
const ENTERED_TIME = /^(\d\d:\d\d)(?:(:\d\d)(?:[.,](\d+))?)?$/;

const DATE_LENGTH = 10; // Of YYYY-MM-DD.
const LOCAL_LENGTH = 19; // Of YYYY-MM-DDTHH:MM:SS.
const LEAP_SECOND = "60";
const LAST_MICROSECOND_OF_MINUTE = 59_999_999;
const MICROSECONDS_A_DAY = 86_400_000_000n;
export const MILLISECONDS_A_DAY = 86_400_000;

export function dateOf(text: string): string {
  return text.slice(0, DATE_LENGTH);
}

function yearOf(text: string): number {
  return Number(text.slice(0, 4));
}

function monthOf(text: string): number {
  return Number(text.slice(5, 7));
}

function dayOf(text: string): number {
  return Number(text.slice(8, 10));
}

export function isDate(text: string): boolean {
  if (DATE_IN_EVERY_MONTH.test(text)) return true;
  // Date takes 31 February for a day in March, so the day has to survive being read back.
  return DATE.test(text) && new Date(text).getUTCDate() === dayOf(text);
}

export function isDateTime(text: string): boolean {
  const parts = DATE_TIME.exec(text.toUpperCase());
  if (!parts || !isDate(dateOf(text))) return false;
  // A leap second can only end a day of UTC.
  return parts[2] !== LEAP_SECOND || (instant(text) + 1n) % MICROSECONDS_A_DAY === 0n;
}

/** `minuteStart` is in milliseconds since 1970. The other two are digits, as they were written. */
function partsOf(dateTime: string): { minuteStart: number; second: string; fraction: string } {
  const [, minute, second = "", fraction = "", offset] =
    DATE_TIME.exec(dateTime.toUpperCase()) ?? fault();
  return { minuteStart: Date.parse(`${minute}${offset}`), second, fraction };
}

function sixDigits(fraction: string): string {
  return fraction.padEnd(6, "0").slice(0, 6);
}

/** Microseconds since 1970. A leap second becomes the last microsecond of its minute. */
export function instant(dateTime: string): bigint {
  const { minuteStart, second, fraction } = partsOf(dateTime);
  const intoMinute = Math.min(Number(second + sixDigits(fraction)), LAST_MICROSECOND_OF_MINUTE);
  return BigInt(minuteStart) * 1000n + BigInt(intoMinute);
}

/** Milliseconds since 1970, as a Date holds them, cut to the second. */
export function wholeSeconds(dateTime: string): number {
  const { minuteStart, second } = partsOf(dateTime);
  return minuteStart + Math.min(Number(second), 59) * 1000;
}

/** Milliseconds since 1970 as `YYYY-MM-DDTHH:MM:SS` in UTC. Faults outside the years 1 to 9999. */
export function writeUtc(time: number): string {
  const text = new Date(time).toISOString();
  return isDate(dateOf(text)) ? text.slice(0, LOCAL_LENGTH) : fault();
}

/** The date or date-time, moved to the day on which `time` falls in UTC. */
function onDayOf(time: number, text: string): string {
  return dateOf(writeUtc(time)) + text.slice(DATE_LENGTH);
}

function addDays(text: string, days: number): string {
  return onDayOf(Date.parse(dateOf(text)) + days * MILLISECONDS_A_DAY, text);
}

/** The fraction and the offset stay as they are written, but for a leap second's fraction. */
function addSeconds(dateTime: string, seconds: number): string {
  const local = dateTime.slice(0, LOCAL_LENGTH);
  const rest = dateTime.slice(LOCAL_LENGTH);
  const moved = writeUtc(wholeSeconds(`${local}Z`) + seconds * 1000);
  return moved + (local.endsWith(LEAP_SECOND) ? rest.replace(/[.\d]*/, ".999999") : rest);
}

/** A day that the new month lacks becomes that month's last. */
function addMonths(text: string, months: number): string {
  const moved = new Date(dateOf(text));
  // Day 0 of the month after is the last day of the month that is wanted.
  moved.setUTCMonth(moved.getUTCMonth() + months + 1, 0);
  moved.setUTCDate(Math.min(dayOf(text), moved.getUTCDate()));
  return onDayOf(moved.getTime(), text);
}

function makeDate(year: number, month: number, day: number): string {
  const padded = (part: number, width: number) => String(part).padStart(width, "0");
  const text = `${padded(year, 4)}-${padded(month, 2)}-${padded(day, 2)}`;
  return isDate(text) ? text : fault();
}

function daysBetween(start: string, end: string): number {
  return (Date.parse(dateOf(end)) - Date.parse(dateOf(start))) / MILLISECONDS_A_DAY;
}

/** Whole years, as an age is counted. */
function yearsBetween(start: string, end: string): number {
  const monthAndDay = (text: string) => text.slice(5, DATE_LENGTH);
  const isBeforeAnniversary = monthAndDay(end) < monthAndDay(start);
  return yearOf(end) - yearOf(start) - (isBeforeAnniversary ? 1 : 0);
}

/** A time of day in microseconds. */
function sinceMidnight(time: string): number {
  const [hours = 0, minutes = 0, seconds = 0, microseconds = 0] = time.split(/[:.]/).map(Number);
  return ((hours * 60 + minutes) * 60 + seconds) * 1_000_000 + microseconds;
}

function normalTime(text: string): string | undefined {
  const parts = ENTERED_TIME.exec(text);
  if (!parts) return undefined;
  const [, minute, second = ":00", fraction = ""] = parts;
  const microseconds = sixDigits(fraction);
  return `${minute}${second}${Number(microseconds) ? `.${microseconds}` : ""}`;
}

export const DATE_FORMATS: Formats = {
  date: { holds: isDate },
  "date-time": { holds: isDateTime },
  time: { holds: (text) => TIME.test(text), normalize: normalTime },
};

export const DATE_OPERATORS: Operators = {
  year: yearOf,
  month: monthOf,
  day: dayOf,
  dateOf,
  makeDate,
  instant,
  sinceMidnight,
  addDays,
  addSeconds,
  addMonths,
  daysBetween,
  yearsBetween,
};
