/** The format `email`. An address is entered as pydantic's EmailStr takes it, without IDNA's tables. */

import type { Format } from "./keywords.js";
import { lower, strip } from "./text.js";

const LONGEST = 254;
const LONGEST_WITH_NAME = 2048;
const IDEOGRAPHIC_DOT = "\u3002"; // What the dot key gives on a Chinese or Japanese keyboard.

const ATOM = "[\\w!#$%&'*+/=?^`{|}~-]+";
const QUOTED = '"([ !#-[\\]-~]|\\\\[ -~])*"';
const LABEL = "[a-z\\d]+(-+[a-z\\d]+)*";
const OCTET = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
// Stored snapshots may hold any such address, though many of them cannot be entered.
const RFC_5321 = /* @__PURE__ */ new RegExp(
  `^(${ATOM}(\\.${ATOM})*|${QUOTED})@` +
    `(${LABEL}(\\.${LABEL})+|\\[(${OCTET}(\\.${OCTET}){3}|IPv6:[\\da-f:.]+)])$`,
  "i",
);

const WORD = '[^\\p{C}\\p{Z}"(),.:;<>@[\\\\\\]]+';
// None of these looks behind, which is a syntax error before Safari 16.4.
const LETTERS = "\\p{L}\\p{M}\\p{Nd}";
const DOMAIN_LABEL = `(?!(?!xn)[^.]{2}--)[\\p{L}\\p{Nd}]([${LETTERS}-]{0,61}[${LETTERS}])?`;
const RESERVED = "\\.(arpa|invalid|local|localhost|onion|test)";
// The addresses that can be entered.
const ORDINARY = /* @__PURE__ */ new RegExp(
  `^(?!\\p{M})${WORD}(\\.${WORD})*@(?!.*(\\d|${RESERVED})$)${DOMAIN_LABEL}(\\.${DOMAIN_LABEL})+$`,
  "u",
);
// As in `Ada <ada@example.com>`. Its group is the address.
const WITH_NAME = /^(?: *"[^"]+" *|[\p{L}\p{N}_ .!#$%&'*+/=?^`{|}~-]*)<(.+)> *$/su;
// RFC 2142 says that these mailboxes have no case.
const ROLES =
  /^(info|marketing|sales|support|abuse|noc|security|(post|host|web)master|usenet|news|www|uucp|ftp)$/;

function isEmail(text: string): boolean {
  return text.length <= LONGEST && (RFC_5321.test(text) || isOrdinary(text));
}

/** The bare address, composed, with its domain in lower case. Nothing if it cannot be entered. */
function normalEmail(text: string): string | undefined {
  if ([...text].length > LONGEST_WITH_NAME || /[\r\n]/.test(text)) return;
  const bare = strip(WITH_NAME.exec(text)?.[1] ?? text);
  const [, mailbox = "", domain = ""] = /^(.*)@(.*)$/s.exec(bare) ?? [];
  const name = ROLES.test(lower(mailbox)) ? lower(mailbox) : mailbox;
  const host = lower(domain.normalize("NFKC")).replaceAll(IDEOGRAPHIC_DOT, ".");
  const address = `${name}@${host}`.normalize();
  return isOrdinary(address) ? address : undefined;
}

function isOrdinary(text: string): boolean {
  return new TextEncoder().encode(text).length <= LONGEST && ORDINARY.test(text);
}

export const EMAIL_FORMAT: Format = { holds: isEmail, normalize: normalEmail };
