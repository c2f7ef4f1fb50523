"""Validates the names that callers choose, such as owners and ids, and generates our own keys."""

import hashlib
import json
import re
import secrets
from uuid import UUID

from trax_sm.engine.results import Refusal

# Three names of this length, at four bytes a character, fit one entry of a Postgres index.
MAX_NAME = 200

_USABLE_NAME = re.compile(f"[^\\0\ud800-\udfff]{{1,{MAX_NAME}}}")


def check_name(what: str, name: object) -> None:
    if not (isinstance(name, str) and _USABLE_NAME.fullmatch(name) and name.strip()):
        raise Refusal(
            "malformed",
            f"The {what} must be a string of at most {MAX_NAME} characters, "
            "not blank, with no NUL or lone surrogate.",
        )


def random_name() -> str:
    return secrets.token_hex(12)


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()


def uuid_of(*parts: object) -> str:
    """A UUID that depends only on the parts. Providers accept a UUID as an idempotency key."""
    return str(UUID(digest_of(*parts)[:32], version=4))
