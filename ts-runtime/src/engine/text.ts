/** Operators on text. Each gives Python's answer, and the same one in every browser. */

import type { Keyword } from "./keywords.js";
import type { Operators } from "./operators.js";
import { fault } from "./results.js";

const MAX_TEXT_LENGTH = 1_000_000;

// A run of what Python does not call white space. Unlike Python's, JavaScript's \s lacks U+001C to
// U+001F and U+0085, and has U+FEFF.
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python calls these white space
const WORD = /(?:[^\s\x1c-\x1f\x85]|\ufeff)+/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: as above
const STRIPPED = /([^\s\x1c-\x1f\x85]|\ufeff)(.*([^\s\x1c-\x1f\x85]|\ufeff))?/s;

// Each release of Unicode adds letters, and Pythons and browsers follow it at their own pace. These
// ranges hold every letter that had another case in Unicode 14, and the marks that stand among
// them. Other characters are left as they are, so that all engines agree.
const CASED_RUN =
  // biome-ignore lint/suspicious/noMisleadingCharacterClass: marks are matched one by one
  /[\0-\u0294\u0296-\u0587\u10a0-\u10ff\u13a0-\u13fd\u1c80-\u1c88\u1c90-\u1cbf\u1d00-\u2071\u20d0-\u20f0\u2102-\u2184\u24b6-\u24e9\u2c00-\u2d2d\ua640-\ua7ca\ua7d0\ua7d1\ua7d6-\ua7d9\ua7f5\ua7f6\uab53\uab70-\uabbf\ufb00-\ufb17\ufe00-\ufe2f\ufeff-\uff5a\u{10400}-\u{104fb}\u{10570}-\u{105bc}\u{10c80}-\u{10cf2}\u{118a0}-\u{118df}\u{16e40}-\u{16e7f}\u{1e900}-\u{1e943}]+/gu;

export function strip(text: string): string {
  return text.match(STRIPPED)?.[0] ?? "";
}

/** Whole runs are converted, since a capital sigma's small form depends on its neighbours. */
export function lower(text: string): string {
  return text.replace(CASED_RUN, (run) => run.toLowerCase());
}

export function upper(text: string): string {
  return text.replace(CASED_RUN, (run) => [...run].map(capitalOf).join(""));
}

/** An old letter may have been given a new capital, so that has to be in the ranges too. */
function capitalOf(character: string): string {
  const capital = character.toUpperCase();
  return capital.match(CASED_RUN) ? capital : character;
}

/** Splits at white space if `separator` is null. A negative `most` allows any number of splits. */
export function split(text: string, separator: string | null, most: number): string[] {
  if (separator === "") fault();
  if (separator !== null) return limited(text.split(separator), separator, most);
  const words: string[] = [];
  for (const word of text.matchAll(WORD)) {
    if (words.length === most) return [...words, text.slice(word.index)];
    words.push(word[0]);
  }
  return words;
}

/** Undoes each split after the first `most`. */
function limited(parts: string[], separator: string, most: number): string[] {
  if (most < 0 || parts.length <= most) return parts;
  return [...parts.slice(0, most), parts.slice(most).join(separator)];
}

function replace(text: string, old: string, replacement: string, most: number): string {
  // Python finds the empty string before each code point, and at the end.
  const parts = old ? text.split(old) : ["", ...text, ""];
  return join(replacement, limited(parts, old, most));
}

/** A result can be as long as the product of two inputs, so it is measured before it is made. */
function join(separator: string, parts: string[]): string {
  let length = [...separator].length * (parts.length - 1);
  for (const part of parts) {
    length += [...part].length;
    if (length > MAX_TEXT_LENGTH) fault();
  }
  return parts.join(separator);
}

export const TEXT_OPERATORS: Operators = {
  startsWith: (text, start) => text.startsWith(start),
  endsWith: (text, end) => text.endsWith(end),
  strip,
  lower,
  upper,
  split,
  replace,
  join,
  decimal: (integer) => String(integer),
  utf16Length: (text) => text.length,
  uuid: (text) => text.toLowerCase(),
};

export const MAX_WORDS_KEYWORD: Keyword = {
  appliesTo: "string",
  // Words have spaces between them, so short text cannot hold too many.
  compile: (most) => (text) => text.length <= 2 * most || split(text, null, -1).length <= most,
};
