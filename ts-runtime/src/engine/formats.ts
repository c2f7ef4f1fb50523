/** The string formats that a schema may name, and the normal form that input is put in. */

import { isDate, isDateTime } from "./dates.js";
import { isEmail, normalEmail } from "./emails.js";

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const TIME = /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.(?!0{6})\d{6})?$/;
const TYPED_TIME = /^(\d\d:\d\d)(?:(:\d\d)(?:[.,](\d+))?)?$/;
const LONGEST_URL = 2083;

export const FORMATS = {
  date: isDate,
  "date-time": isDateTime,
  email: isEmail,
  phone: (text: string) => /^\+?\d{7,15}$/.test(text),
  time: (text: string) => TIME.test(text),
  url: (text: string) => text.length <= LONGEST_URL && /^https?:\/\/[!-~]+$/.test(text),
  uuid: (text: string) => UUID.test(text),
};
export type Format = keyof typeof FORMATS;

/** What is kept of text that was entered in this format, or nothing if it is not of the format. */
export function normalForm(format: keyof typeof NORMALIZERS, text: string): string | undefined {
  const normal = NORMALIZERS[format](text);
  return normal && FORMATS[format](normal) ? normal : undefined;
}

/** In +44 (0)20, the zero is dialled only in place of the country's code. */
function normalPhone(text: string): string {
  const dialled = /^ *\+/.test(text) ? text.replace("(0)", "") : text;
  return dialled.replace(/[ ().\xa0\u2010-\u2015-]/g, "");
}

function normalTime(text: string): string {
  const [, minute = "", second = ":00", fraction = ""] = TYPED_TIME.exec(text) ?? [];
  const microseconds = fraction.padEnd(6, "0").slice(0, 6);
  return minute + second + (+microseconds ? `.${microseconds}` : "");
}

function normalUrl(text: string): string | undefined {
  if ([...text].length > LONGEST_URL) return undefined;
  try {
    const { href, hostname } = new URL(text);
    // The standard refuses a space in a host, but Chromium takes it.
    return hostname.includes("%20") ? undefined : href;
  } catch {
    return undefined;
  }
}

const NORMALIZERS = { email: normalEmail, phone: normalPhone, time: normalTime, url: normalUrl };
