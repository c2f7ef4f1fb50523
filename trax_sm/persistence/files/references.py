"""Finds references to uploaded files inside JSON.

It uses no schema, so it works on a draft of any version.
"""

import re
from collections.abc import Iterator

from trax_sm.engine.uploads import ID_PATTERN, ID_PREFIX
from trax_sm.ir.values import Json, JsonObject, Path

_ID = re.compile(ID_PATTERN.strip("^$"))


def ids_in(*texts: str) -> set[str]:
    """Every file id in these JSON texts, even one inside a string, as in unfinished typing."""
    return {id for text in texts if ID_PREFIX in text for id in _ID.findall(text)}


def references_in(value: Json, path: Path = ()) -> Iterator[tuple[Path, JsonObject]]:
    """Each object in `value` that looks like an `Upload`, with its path."""
    if isinstance(value, list):
        for position, item in enumerate(value):
            yield from references_in(item, (*path, position))
    elif isinstance(value, dict):
        if "sha256" in value and isinstance(id := value.get("id"), str) and _ID.fullmatch(id):
            yield path, value
        for name, inner in value.items():
            yield from references_in(inner, (*path, name))
