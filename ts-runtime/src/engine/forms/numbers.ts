/** Reads numbers and money as people type them, and refuses any that has two readings. */

import type { Locale } from "../../ir/wording.js";
import { split, strip } from "../text.js";
import { ENGLISH, symbolOf } from "../wording/locales.js";
import { asText } from "../wording/templates.js";
import { type Scalar, Unreadable } from "./typed.js";

const LONGEST = 400; // More characters than any double needs.
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6]; // Of Arabic, Persian, Devanagari and Bengali digits.
// Marks of direction and the like, which come along when a number is copied.
const INVISIBLE = /[\u061c\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g;
const SIGNS = ["$", "£", "€"];
const ARABIC_DECIMAL = /\u066b/g;
const NUMBER = /^([+-]?) *([\d.,' ]*\d[.,]?)(?:[eE]([+-]?\d{1,3}))?$/;
// Digits grouped in threes, or as in India. One number has only one kind of separator.
const GROUPED = /^[1-9]\d{0,2}(\D)(?:(?:\d{3}\1)*|(?:\d{2}\1)*)\d{3}$/;

/** The text with ASCII digits, signs and spaces in place of their other forms. */
export function plainText(text: string): string {
  return strip(text.replace(INVISIBLE, "").replace(/[^ -~]/g, plainCharacter));
}

function plainCharacter(character: string): string {
  const code = character.charCodeAt(0);
  const zero = ZEROS.find((zero) => code >= zero && code < zero + 10);
  if (zero) return `${code - zero}`;
  if (code > 0xff00 && code < 0xff5f) return String.fromCharCode(code - 0xfee0); // Full-width.
  if ("\xa0\u2009\u202f\u3000".includes(character)) return " ";
  if ("\u2013\u2212".includes(character)) return "-";
  if ("\u2019\u066c".includes(character)) return "'";
  return character === "\uffe5" ? "¥" : character;
}

export function readNumber(typed: Scalar, locale: Locale): number {
  const { sign, whole, fraction, exponent } = partsOf(typed, locale, new Unreadable("type.number"));
  const number = Number(`${sign}${whole}.${fraction}e${exponent || 0}`);
  if (!Number.isFinite(number)) throw new Unreadable("type.size");
  return number;
}

export function readInteger(typed: Scalar, locale: Locale): number {
  return scaled(typed, 0, locale, new Unreadable("type.integer"));
}

/** Reads major units, and gives minor ones. Only the field's own currency may stand beside the amount. */
export function readMoney(typed: Scalar, currency: string, decimals: number, locale: Locale) {
  const symbols = [locale, ENGLISH].map((each) => plainText(symbolOf(currency, each)));
  const withCountry = symbols.includes("$") ? [`${currency.slice(0, 2)}$`] : [];
  const marks = [currency, currency.toLowerCase(), ...withCountry, ...symbols];
  const amount = typeof typed === "string" ? withoutMark(plainText(typed), marks, locale) : typed;
  return scaled(amount, decimals, locale, new Unreadable("type.money", { currency }));
}

/** Takes off a currency's code or symbol, which may stand before or after the amount. */
function withoutMark(text: string, marks: string[], locale: Locale): string {
  const sign = /^[+-]/.exec(text)?.[0] ?? "";
  const rest = text.slice(sign.length);
  for (const mark of marks) {
    if (rest.startsWith(mark)) {
      const amount = rest.slice(mark.length);
      // In "Rs.500" the dot ends a short word, and the amount is not half a rupee.
      if (amount.startsWith(".") && !SIGNS.includes(mark)) throw ambiguous(locale);
      return sign + amount;
    }
    if (rest.endsWith(mark)) return sign + rest.slice(0, -mark.length);
  }
  return text;
}

/** The number times 10 to the power of `decimals`, which must come out whole. */
function scaled(typed: Scalar, decimals: number, locale: Locale, unreadable: Unreadable): number {
  const { sign, whole, fraction, exponent } = partsOf(typed, locale, unreadable);
  if (exponent) throw unreadable;
  // "1.200" has too many decimals for pounds, and is how much of the world writes 1200.
  if (typeof typed === "string" && decimals < 3 && GROUPED.test(`${whole}.${fraction}`)) {
    throw ambiguous(locale);
  }
  const needed = fraction.replace(/0+$/, "");
  if (needed.length > decimals) {
    throw decimals
      ? new Unreadable("decimals", { limit: decimals })
      : new Unreadable("type.integer");
  }
  const number = Number(sign + whole + needed.padEnd(decimals, "0"));
  if (!Number.isSafeInteger(number)) throw new Unreadable("type.size");
  return number;
}

/** The sign, the digits before and after the decimal separator, and any exponent. */
function partsOf(typed: Scalar, textLocale: Locale, unreadable: Unreadable) {
  if (typeof typed === "number" && !Number.isFinite(typed)) throw new Unreadable("type.size");
  const locale = typeof typed === "string" ? textLocale : ENGLISH;
  const text = plainText(asText(typed)).replace(ARABIC_DECIMAL, locale.decimal);
  const found = text.length <= LONGEST && NUMBER.exec(text);
  if (!found) throw unreadable;
  const [, sign = "", digits = "", exponent = ""] = found;
  let [whole = "", fraction = ""] = split(digits, locale.decimal, 1);
  const separator = GROUPED.exec(whole)?.[1];
  if (separator && [" ", "'", locale.group].includes(separator)) {
    whole = whole.split(separator).join("");
  }
  if (/[.,]/.test(whole + fraction)) throw ambiguous(locale);
  if (/\D/.test(whole + fraction)) throw unreadable;
  return { sign, whole: whole || "0", fraction, exponent };
}

function ambiguous({ decimal }: Locale): Unreadable {
  return new Unreadable("ambiguous.number", { decimal });
}
