/** Looks up text in a locale, and writes numbers, money and dates in its way. */

import type { Document } from "../../ir/document.js";
import { has, type Json, own } from "../../ir/values.js";
import type { Locale, Template } from "../../ir/wording.js";
import { dateOf, isDate, isDateTime } from "../dates.js";
import { instantsAt, localTime } from "../zones.js";
import { asText, filled, untranslated } from "./templates.js";

const CONTEXT_MARK = "\x04"; // As in gettext, it joins a context to the text that it qualifies.

export const ENGLISH: Locale = {
  name: "en",
  decimal: ".",
  group: ",",
  money: "{symbol}{amount}",
  symbols: { GBP: "£", EUR: "€", USD: "$", CAD: "$", AUD: "$", JPY: "¥", INR: "₹" },
  date: "{day} {month} {year}",
  months: [
    ["January"],
    ["February"],
    ["March"],
    ["April"],
    ["May"],
    ["June"],
    ["July"],
    ["August"],
    ["September"],
    ["October"],
    ["November"],
    ["December"],
  ],
  plurals: "",
  messages: {},
  refusals: {},
};

/** The locale that the machine's own text is written in. */
export function sourceLocale(document: Document): Locale {
  return document.wording?.locale ?? ENGLISH;
}

/** The locale's text for a template, or else the template's own. `count` picks a plural. */
export function translated(template: Template, locale: Locale, count?: Json): string {
  const found = own(locale.messages, untranslated(template, 1)) ?? untranslated(template, count);
  if (typeof found === "string") return found;
  const isCount = typeof count === "number" && Number.isInteger(count) && count >= 0;
  // From 100 on, every language's plural depends only on the last two digits.
  const position = isCount ? locale.plurals[count < 100 ? count : 100 + (count % 100)] : undefined;
  return found[Number(position ?? found.length - 1)] as string;
}

/** A choice's label may depend on its question, as "Yes" does in Welsh. */
export function translatedLabel(label: string, question: string, locale: Locale): string {
  const qualified = question + CONTEXT_MARK + label;
  return translated(has(locale.messages, qualified) ? qualified : label, locale);
}

/** A number with the locale's decimal mark. Its thousands are not grouped, since it may be a year. */
export function writeNumber(number: number, locale: Locale): string {
  return asText(number).replace(".", locale.decimal);
}

/** Minor units as major ones. A whole amount has no decimals. */
export function writeAmount(minor: number, decimals: number, locale: Locale, group = ""): string {
  const digits = `${Math.abs(minor)}`.padStart(decimals + 1, "0");
  const point = digits.length - decimals;
  const whole = digits.slice(0, point).replace(/\B(?=(\d{3})+$)/g, group);
  const fraction = digits.slice(point);
  return (minor < 0 ? "-" : "") + whole + (Number(fraction) ? locale.decimal + fraction : "");
}

export function symbolOf(currency: string, locale: Locale): string {
  return locale.symbols[currency] ?? currency;
}

export function writeMoney(minor: number, currency: string, decimals: number, locale: Locale) {
  const amount = writeAmount(Math.abs(minor), decimals, locale, locale.group);
  const text = filled(locale.money, { symbol: symbolOf(currency, locale), amount });
  return minor < 0 ? `-${text}` : text;
}

function writeDate(date: string, locale: Locale): string {
  const [year, month = 1, day] = date.split("-").map(Number);
  const name = locale.months[month - 1]?.[0] as string;
  return filled(locale.date, { day: `${day}`, month: name, year: `${year}` });
}

/** A date or a date-time, with its date in words. Any other text stays as it is. */
export function writeMoment(text: string, locale: Locale): string {
  if (!isDate(dateOf(text))) return text;
  return `${writeDate(dateOf(text), locale)} ${text.slice(11)}`.trimEnd();
}

/** A date-time as a `datetime-local` box holds it. If the zone repeats that time, its offset stays. */
export function asLocal(dateTime: string, zone: string | undefined): string {
  if (!zone || !isDateTime(dateTime)) return dateTime;
  try {
    const local = localTime(dateTime, zone);
    if (instantsAt(local, zone).length !== 1) return dateTime;
    const fraction = /\.\d{1,6}/.exec(dateTime)?.[0] ?? "";
    return local.slice(0, 11) + withoutZeroSeconds(local.slice(11) + fraction);
  } catch {
    return dateTime; // The zone's year is outside 1 to 9999.
  }
}

export function withoutZeroSeconds(time: string): string {
  return time.slice(5) === ":00" ? time.slice(0, 5) : time;
}
