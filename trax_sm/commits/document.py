"""Writes a system's IR as a JSON document, with a hash of its contents.

The document is made by walking the dataclasses of `model.py`. A field that is added to one of them
is therefore in the document too, and changes the hash.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass

from trax_sm.authoring.models import types as t
from trax_sm.commits.model import SystemModel
from trax_sm.ir.errors import Location
from trax_sm.ir.values import Json, JsonObject

FORMAT = 2

_PYTHON_ONLY = {"cls", "location", "migrations"}


def document_of(model: SystemModel) -> JsonObject:
    """The system as JSON. Two systems that behave differently never have the same document."""
    parts = _as_json(model)
    # Keys are not sorted, since the order of shapes, fields and a dict's entries has a meaning.
    digest = hashlib.sha256(json.dumps(parts).encode()).hexdigest()
    return {"format": FORMAT, "hash": digest, **parts}


def locations_in(value: object) -> Iterator[Location | None]:
    """Every source location in a system's IR, in an order that depends only on its document."""
    if is_dataclass(value):
        for field in fields(value):
            if field.name == "location":
                yield getattr(value, field.name)
            elif field.name not in _PYTHON_ONLY:
                yield from locations_in(getattr(value, field.name))
    elif isinstance(value, Mapping | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from locations_in(item)


def _as_json(value: object) -> Json:
    if isinstance(value, t.Type):
        return str(value)
    if is_dataclass(value):
        names = (field.name for field in fields(value) if field.name not in _PYTHON_ONLY)
        return {name: _as_json(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return value
