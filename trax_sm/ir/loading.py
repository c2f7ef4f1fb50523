"""Reads an IR from JSON text or a dict, converts it from C# Trax's format, and checks its shape."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING, Any, cast

from trax_sm.ir import upstream
from trax_sm.ir.document import IR_FORMAT, Document
from trax_sm.ir.errors import DefinitionError, IrError
from trax_sm.ir.values import Json, NotJsonError, adopt

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

MAX_DOCUMENT_DEPTH = 256


def load_document(source: str | bytes | Mapping[str, Any]) -> Document:
    """A normalized copy of the document, in our format. Raises DefinitionError for a bad shape."""
    with loaded(source) as document:
        return document


@contextmanager
def loaded(source: str | bytes | Mapping[str, Any]) -> Iterator[Document]:
    """As `load_document`, but as a context manager.

    If the block raises IrError for a converted document, the error's path is rewritten to point
    into the file as it was given.
    """
    parsed = _parse(source) if isinstance(source, str | bytes) else source
    document = adopt_document(dict(parsed) if isinstance(parsed, Mapping) else parsed)
    if not isinstance(document, dict):
        raise IrError((), "the document must be a JSON object.")
    if not upstream.is_upstream(document):
        if (found := document.get("irFormat", IR_FORMAT)) not in range(1, IR_FORMAT + 1):
            problem = f"this release reads formats 1 to {IR_FORMAT}, not {found!r}."
            raise IrError(("irFormat",), problem, "Upgrade trax-sm, or export the machine again.")
        _check_shape(document, "ir.schema.json")
        yield cast(Document, document)
        return
    _check_shape(document, "upstream.schema.json")
    lowered = upstream.lower(document)
    try:
        yield adopt_document(lowered)
    except IrError as error:
        path = upstream.source_path(lowered, error.path)
        raise IrError(path, error.fault, error.remedy) from None


def adopt_document(document: object) -> Json:
    """Normalizes a document, and reports a value that is not JSON at its path."""
    try:
        return adopt(document, MAX_DOCUMENT_DEPTH)
    except NotJsonError as error:
        raise IrError(error.path, f"{error}.") from None


def _parse(text: str | bytes) -> Json:
    try:
        return json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except ValueError as error:
        raise DefinitionError(f"The IR is not JSON: {error}.") from None
    except RecursionError:
        raise IrError((), "it is nested too deeply.") from None


def _check_shape(document: Json, schema_file: str) -> None:
    try:
        error = next(_shape_validator(schema_file).iter_errors(document), None)
    except RecursionError:
        raise IrError((), "it is nested too deeply.") from None
    if not error:
        return
    if error.validator == "additionalProperties":
        key = min(cast(Json, error.instance).keys() - cast(Json, error.schema)["properties"].keys())
        raise IrError((*error.absolute_path, key), f"the key {key!r} is not supported here.")
    message = error.message if len(error.message) <= 200 else f"...{error.message[-200:]}"
    raise IrError(error.absolute_path, f"{message}.")


@cache
def _shape_validator(schema_file: str) -> "Validator":
    from jsonschema import Draft202012Validator  # Slow to import, and only from_ir needs it.

    text = resources.files("trax_sm.ir").joinpath(schema_file).read_text("utf-8")
    return Draft202012Validator(json.loads(text))
