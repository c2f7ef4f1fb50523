"""Makes and compares a draft's tokens. A token changes with every step, and is never reused.

A draft's first token is random, and is called its *lineage*. Each later token has the shape
`lineage-revision-random`, so an old token tells how much of the draft its holder has seen.

If a machine migration changes a draft's values, the token gains a dot and a digest of the new
values. So nobody submits or pays for values that they were not shown, and a load can change the
token without writing.
"""

import re

from trax_sm.engine import canonical_json
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.names import digest_of, random_name

_TOKEN = re.compile(r"(\w+)(?:-(\d{1,18})-\w+)?", re.ASCII)


def first_token() -> str:
    return random_name()


def lineage_of(token: str) -> str:
    return _as_issued(token).partition("-")[0]


def next_token(token: str, revision: int) -> str:
    return f"{lineage_of(token)}-{revision}-{random_name()}"


def migrated_token(token: str, context: JsonObject) -> str:
    return f"{_as_issued(token)}.{digest_of(canonical_json(context))[:16]}"


def revision_seen(token: object, current: str) -> int | None:
    """The revision that issued `token`, or None if it is not an ancestor of `current`."""
    given = _TOKEN.fullmatch(_as_issued(token)) if isinstance(token, str) else None
    latest = _TOKEN.fullmatch(_as_issued(current))
    if not (given and latest and given[1] == latest[1]):
        return None
    revision = int(given[2] or 0)
    return revision if given[0] == latest[0] or revision < int(latest[2] or 0) else None


def _as_issued(token: str) -> str:
    return token.partition(".")[0]
