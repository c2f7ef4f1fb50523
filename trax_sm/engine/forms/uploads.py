"""Finds and reads a form's file boxes. Each holds a file's reference, as an object or as JSON."""

from collections.abc import Iterator

import orjson

from trax_sm.engine.forms.fields import FormField
from trax_sm.engine.forms.typed import BRANCH_MARK, UnreadableError, one_value
from trax_sm.engine.wording.locales import as_text
from trax_sm.ir.values import Json, JsonObject, Path


def read_upload(typed: Json) -> JsonObject:
    try:
        reference = typed if isinstance(typed, dict) else orjson.loads(as_text(one_value(typed)))
    except orjson.JSONDecodeError:
        reference = None
    if not isinstance(reference, dict):
        raise UnreadableError("reference.upload")
    return reference


def uploads_in(field: FormField) -> Iterator[FormField]:
    """Each field under this one that takes a file."""
    match field.kind:
        case "upload":
            yield field
        case "list":
            yield from uploads_in(field.item)
        case "group":
            for inner in field.fields:
                yield from uploads_in(inner)
        case "union":
            for option in field.options:
                yield from uploads_in(option.branch) if option.branch else ()


def upload_box(field: FormField, name: str, path: Path = ()) -> tuple[FormField, Path] | None:
    """The field that takes a file under this dotted name, and its path in the input.

    A list of files may be named as a whole, and a union's branch may be left unnamed.
    """
    if field.kind == "upload":
        return None if name else (field, path)
    found = (
        upload_box(inner, rest, (*path, *steps)) for inner, rest, steps in _ways_in(field, name)
    )
    return next(filter(None, found), None)


def _ways_in(field: FormField, name: str) -> Iterator[tuple[FormField, str, Path]]:
    """Each inner field that the name could lead into, with the rest of the name and the path."""

    def after(start: str) -> str | None:
        return name[len(start) + 1 :] if f"{name}.".startswith(f"{start}.") else None

    if field.kind == "list":
        row, _, inside = name.partition(".")
        if row.isascii() and row.isdigit() and len(row) < 10:
            yield field.item, inside, (int(row),)
        elif not name:
            yield field.item, "", ()
    elif field.kind == "group":
        for inner in field.fields:
            if (rest := after(inner.name)) is not None:
                yield inner, rest, (inner.name,)
    elif field.kind == "union":
        for option in field.options:
            rest = after(BRANCH_MARK + as_text(option.value))
            if option.branch:
                yield option.branch, name if rest is None else rest, ()
