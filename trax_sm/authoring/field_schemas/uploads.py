"""Writes the schema of an `Upload` field, which holds a reference to a stored file."""

from trax_sm.authoring.vocabulary.field_types import Accept
from trax_sm.engine.uploads import (
    ID_PATTERN,
    MAX_NAME_LENGTH,
    SHA256_PATTERN,
    extensions_of,
)
from trax_sm.ir.schemas import Schema

DEFAULT_MAX_BYTES = 10_000_000


def upload_schema(accept: Accept) -> Schema:
    """Returns the schema of a file reference, with the limits of `accept`.

    The limits are ordinary keywords, so the engines and `check` apply them with no special case.
    The default size limit is not one of those keywords, so that a state's bare `Upload` can hold
    any file that a trigger accepts.
    """
    fields: dict[str, Schema] = {
        "id": {"type": "string", "pattern": ID_PATTERN},
        "name": {"type": "string", "minLength": 1, "maxLength": MAX_NAME_LENGTH},
        "size": {"type": "integer", "minimum": 1},
        "type": {"type": "string"},
        "sha256": {"type": "string", "pattern": SHA256_PATTERN},
    }
    if accept.max_bytes:
        fields["size"]["maximum"] = accept.max_bytes
    if accept.types:
        fields["type"]["enum"] = list(accept.types)
    upload = {
        "maxBytes": accept.max_bytes or DEFAULT_MAX_BYTES,
        "extensions": [each for type in accept.types for each in extensions_of(type)],
    }
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
        "upload": upload,
    }
