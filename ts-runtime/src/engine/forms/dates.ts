/** Reads dates and times as people type them, and refuses any that has two readings. */

import { isPlain, type Value } from "../../ir/values.js";
import type { Locale } from "../../ir/wording.js";
import { isDate, isDateTime } from "../dates.js";
import { lower } from "../text.js";
import { ENGLISH } from "../wording/locales.js";
import { asText } from "../wording/templates.js";
import { instantsAt } from "../zones.js";
import { plainText } from "./numbers.js";
import { isBlank, oneValue, Unreadable } from "./typed.js";

export const DATE_PARTS = ["day", "month", "year"] as const;

// A day may have an ordinal's ending in English, French, Welsh or German. To allow any letters
// would let "1o" pass for 1.
const DAY = /^(\d\d?)(?:st|nd|rd|th|er|af|il|ydd|f?ed|eg|ain|\.)?$/;
const ONE_OR_TWO_DIGITS = /^\d\d?$/;
const YEAR = /^(?!0000)\d{4}$/;
const TIME = /^(\d\d?)(?:[:.h]([0-5]\d)(?::([0-5]\d)(\.\d{1,6})?)?)?(?: ?([ap])\.?m\.?)?$/;
const LOCAL = /^(\d{4}-\d\d-\d\d)[Tt ](.+)$/s;

/** Reads a date from three boxes, or from one. */
export function readDate(typed: Value, locale: Locale): string {
  const parts = isPlain(typed) ? threeBoxes(typed) : oneBox(asText(oneValue(typed)), locale);
  const [day = "", month = "", year = ""] = parts.map((part) => lower(plainText(part)));
  const dayDigits = DAY.exec(day)?.[1];
  if (!dayDigits) throw notReal("day");
  const monthNumber = monthOf(month, locale);
  if (monthNumber < 1 || monthNumber > 12) throw notReal("month");
  if (!YEAR.test(year)) throw notReal("year");
  const date = `${year}-${twoDigits(monthNumber)}-${twoDigits(Number(dayDigits))}`;
  if (!isDate(date)) throw notReal("day");
  return date;
}

function notReal(part: string): Unreadable {
  return new Unreadable(`format.${part}`, { part });
}

function twoDigits(number: number): string {
  return `${number}`.padStart(2, "0");
}

function threeBoxes(typed: Value): string[] {
  const part = DATE_PARTS.find((part) => isBlank(typed[part]));
  if (part) throw new Unreadable(`required.${part}`, { part });
  return DATE_PARTS.map((part) => asText(oneValue(typed[part])));
}

/** The day, month and year that one box holds. They may be in any order that leaves no doubt. */
function oneBox(typed: string, locale: Locale): string[] {
  const text = plainText(typed);
  const words = text.match(/[^ ,./-]+/g);
  if (words?.length !== DATE_PARTS.length) throw new Unreadable("format.date");
  const [first, second = "", third = ""] = words;
  if (YEAR.test(first)) return [third, second, first];
  if (!DAY.test(lower(first))) return [second, first, third];
  if (ONE_OR_TWO_DIGITS.test(first) && ONE_OR_TWO_DIGITS.test(second) && Number(first) <= 12) {
    if (Number(second) > 12) return [second, first, third];
    if (Number(first) !== Number(second) && !isDayFirst(text, locale))
      throw new Unreadable("ambiguous.date");
  }
  return words;
}

/** Where a date is written "4. März 2027", nobody reads "4.3.2027" as April. */
function isDayFirst(text: string, locale: Locale): boolean {
  return text.split(".").length === 3 && locale.date.startsWith("{day}.");
}

/** A month's number, from digits, from its name, or from three or more of its first letters. Else 0. */
function monthOf(typed: string, locale: Locale): number {
  if (ONE_OR_TWO_DIGITS.test(typed)) return Number(typed);
  const start = folded(typed);
  for (const { months } of [locale, ENGLISH]) {
    const numbers = (fits: (name: string) => boolean) =>
      months.flatMap((names, at) => (names.map(folded).some(fits) ? [at + 1] : []));
    const exact = numbers((name) => name === start);
    const begun = numbers((name) => start.length >= 3 && name.startsWith(start));
    const [number, another] = exact.length ? exact : begun;
    if (number) return another ? 0 : number;
  }
  return 0;
}

/** The name in small letters, with no accents and no dots. */
function folded(name: string): string {
  return lower(name)
    .normalize("NFD")
    .replace(/[\u0300-\u036f]|\./g, "");
}

/** Reads a time on the 24-hour clock, unless it says am or pm. A bare hour is refused as ambiguous. */
export function readTime(typed: string): string {
  const found = TIME.exec(lower(plainText(typed)).replace(/h$/, "h00")) ?? [];
  const [, digits, minute, second = "00", fraction = "", half] = found;
  const hour = Number(digits);
  const isReal = half ? hour >= 1 && hour <= 12 : minute && hour <= 23;
  if (!isReal) throw new Unreadable("format.time");
  const ofTheDay = half ? (hour % 12) + (half === "p" ? 12 : 0) : hour;
  return `${twoDigits(ofTheDay)}:${minute ?? "00"}:${second}${fraction}`;
}

/** Reads a date-time. One that has no offset is a time on the zone's clocks. */
export function readDateTime(typed: string, zone: string | undefined): string {
  const text = plainText(typed);
  if (isDateTime(text)) return text;
  if (!zone) throw new Unreadable("format.date-time");
  const [, date = "", rest = ""] = LOCAL.exec(text) ?? [];
  if (!isDate(date)) throw new Unreadable("format.local");
  const time = readTime(rest);
  let instants: string[];
  try {
    instants = instantsAt(`${date}T${time.slice(0, 8)}`, zone);
  } catch {
    throw new Unreadable("format.local");
  }
  const [instant, another] = instants;
  if (!instant || another) throw new Unreadable(another ? "ambiguous.time" : "format.skipped");
  return instant.slice(0, 19) + time.slice(8) + instant.slice(19);
}
