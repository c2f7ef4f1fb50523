"""A draft's token, which changes with every step and is never used twice.

A draft's first token is random, and names its lineage. Each later one adds the revision that issued
it and a random part. So an old token tells how much of the draft its holder has seen.
"""

import re

from trax_sm.persistence.names import random_name

_TOKEN = re.compile(r"(\w+)(?:-(\d{1,18})-\w+)?", re.ASCII)


def first_token() -> str:
    return random_name()


def lineage_of(token: str) -> str:
    return token.partition("-")[0]


def next_token(token: str, revision: int) -> str:
    return f"{lineage_of(token)}-{revision}-{random_name()}"


def revision_seen(token: object, current: str) -> int | None:
    """The revision that issued a token, or None if it is not an ancestor of the current one."""
    given = _TOKEN.fullmatch(token) if isinstance(token, str) else None
    latest = _TOKEN.fullmatch(current)
    if not (given and latest and given[1] == latest[1]):
        return None
    revision = int(given[2] or 0)
    return revision if revision < int(latest[2] or 0) else None
