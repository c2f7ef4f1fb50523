/** The string formats `phone`, `url` and `uuid`. Dates and emails have files of their own. */

import type { Formats } from "./keywords.js";

const PHONE = /^\+?\d{7,15}$/;
const PHONE_SEPARATORS = /[ ().\xa0\u2010-\u2015-]/g;
const WEB_ADDRESS = /^https?:\/\/[!-~]+$/;
const LONGEST_URL = 2083;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** In +44 (0)20, the zero is dialled only in place of the country's code, so it is dropped. */
function normalPhone(text: string): string {
  const isInternational = /^ *\+/.test(text);
  return (isInternational ? text.replace("(0)", "") : text).replace(PHONE_SEPARATORS, "");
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

export const TEXT_FORMATS: Formats = {
  phone: { holds: (text) => PHONE.test(text), normalize: normalPhone },
  url: {
    holds: (text) => text.length <= LONGEST_URL && WEB_ADDRESS.test(text),
    normalize: normalUrl,
  },
  uuid: { holds: (text) => UUID.test(text) },
};
