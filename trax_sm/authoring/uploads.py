"""The limits of a file field, and the schema that holds them."""

from dataclasses import dataclass
from typing import Any

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from trax_sm.authoring.source import caller_location
from trax_sm.engine.uploads import (
    ID_PATTERN,
    MAX_NAME_LENGTH,
    SHA256_PATTERN,
    Upload,
    extensions_of,
    is_extension,
    media_type,
)
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.schemas import Schema

DEFAULT_MAX_BYTES = 10_000_000


@dataclass(frozen=True, init=False)
class Accept:
    """Limits an upload, as in `Annotated[Upload, Accept("pdf", "jpg", max_bytes=5_000_000)]`.

    With no extensions it takes a file of any type. With no `max_bytes`, up to 10 MB can be sent.
    """

    types: tuple[str, ...]
    max_bytes: int | None

    def __init__(self, *extensions: str, max_bytes: int | None = None) -> None:
        for each in extensions:
            if not (isinstance(each, str) and is_extension(each.removeprefix("."))):
                problem = f"{each!r} is not a file's extension."
                remedy = 'Name each one, as in Accept("pdf", "jpg").'
                raise DefinitionError(problem, remedy, caller_location())
        if max_bytes is not None and (type(max_bytes) is not int or max_bytes < 1):
            problem = f"max_bytes={max_bytes!r} is not a limit."
            raise DefinitionError(problem, "Give a whole number, of 1 or more.", caller_location())
        types = dict.fromkeys(media_type(each.removeprefix(".")) for each in extensions)
        vars(self).update(types=tuple(types), max_bytes=max_bytes)

    def __get_pydantic_core_schema__(self, type_: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, handler(type_))

    def _check(self, upload: object) -> object:
        if isinstance(upload, Upload):
            if self.max_bytes and upload.size > self.max_bytes:
                raise ValueError(f"the file should have at most {self.max_bytes} bytes")
            if self.types and upload.type not in self.types:
                raise ValueError(f"the file should be one of {', '.join(self.types)}")
        return upload


def upload_schema(accept: Accept) -> Schema:
    """The limits are ordinary keywords on the reference, so the engines and `check` apply them.

    The default size is not among them: a state's bare `Upload` can hold what any trigger accepts.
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
