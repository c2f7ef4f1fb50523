"""Validates and normalizes email addresses.

It takes what pydantic's EmailStr takes, but without IDNA tables, which the browser lacks.
"""

import re
from unicodedata import normalize

import regress

from trax_sm.engine.text import lower

_LONGEST = 254
_LONGEST_WITH_NAME = 2048
_IDEOGRAPHIC_DOT = "\u3002"  # What the dot key gives on a Chinese or Japanese keyboard.

_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_QUOTED = r'"(?:[ !#-\[\]-~]|\\[ -~])*"'
_LABEL = r"[a-z\d]+(?:-+[a-z\d]+)*"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
# Stored snapshots may hold any such address, though many of them cannot be entered.
_RFC_5321 = re.compile(
    rf"(?:{_ATOM}(?:\.{_ATOM})*|{_QUOTED})@"
    rf"(?:{_LABEL}(?:\.{_LABEL})+|\[(?:{_OCTET}(?:\.{_OCTET}){{3}}|IPv6:[\da-f:.]+)\])",
    re.ASCII | re.IGNORECASE,
)

_WORD = r'[^\p{C}\p{Z}"(),.:;<>@[\\\]]+'
_DOMAIN_LABEL = r"(?!(?!xn)[^.]{2}--)[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}-]{0,62}(?<!-)"
_RESERVED = r"\.(?:arpa|invalid|local|localhost|onion|test)"
_ORDINARY = regress.Regex(
    rf"^(?!\p{{M}}){_WORD}(?:\.{_WORD})*@{_DOMAIN_LABEL}(?:\.{_DOMAIN_LABEL})+(?<!\d|{_RESERVED})$",
    "u",
)
_WITH_NAME = re.compile(r"""(?: *"[^"]+" *|[\w .!#$%&'*+/=?^`{|}~-]*)<(.+)> *""")
# RFC 2142 says that these mailboxes have no case.
_ROLES = re.compile(
    "info|marketing|sales|support|abuse|noc|security|(post|host|web)master|usenet|news|www|uucp|ftp"
)


def is_email(text: str) -> bool:
    """Whether a stored value may hold this address. That is looser than what may be entered."""
    return (len(text) <= _LONGEST and bool(_RFC_5321.fullmatch(text))) or _is_ordinary(text)


def normal_email(text: str) -> str | None:
    """The address to store for what was typed, or None if it is not an address."""
    if len(text) > _LONGEST_WITH_NAME or "\r" in text or "\n" in text:
        return None
    named = _WITH_NAME.fullmatch(text)
    mailbox, _, domain = (named[1] if named else text).strip().rpartition("@")
    if _ROLES.fullmatch(lower(mailbox)):
        mailbox = lower(mailbox)
    domain = lower(normalize("NFKC", domain)).replace(_IDEOGRAPHIC_DOT, ".")
    address = normalize("NFC", f"{mailbox}@{domain}")
    return address if _is_ordinary(address) else None


def _is_ordinary(text: str) -> bool:
    return len(text.encode()) <= _LONGEST and bool(_ORDINARY.find(text))
