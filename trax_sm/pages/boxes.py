"""Normalizes a form's *boxes*: the text in each of its inputs, nested as its fields are.

Boxes come from a POST, from stored unfinished typing, or from `format_form`. `tidy` gives them all
one shape, so that the rest of this package can draw and compare them without further checks.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import ValidationError

from trax_sm.engine import Choice, FieldDescription
from trax_sm.engine.forms.typed import BRANCH_MARK, UnreadableError, dotted, is_blank, rows_of
from trax_sm.engine.uploads import Upload
from trax_sm.engine.wording.locales import as_text
from trax_sm.ir.values import Json, JsonObject

TICKED = "true"


class TypedText(NamedTuple):
    """One question's label, and what was typed for it, as a person would read it."""

    label: str
    text: str


def is_checkbox(field: FieldDescription) -> bool:
    """Whether a field is drawn as a single checkbox.

    A required yes-or-no question gets two radios instead, so that nobody answers it by accident.
    """
    return field.kind == "boolean" and not (field.required and len(field.choices) > 1)


def tidy(field: FieldDescription, box: Json) -> Json:
    """Normalize the boxes to exactly those that the field has.

    A list keeps its blank rows, and has at least one row.
    """
    match field.kind:
        case "group":
            return _tidy_group(field.fields, box)
        case "date":
            return _tidy_group(field.fields, _date_parts(box) if isinstance(box, str) else box)
        case "union":
            return _tidy_union(field, box)
        case "list":
            assert field.item
            rows = _rows(box)
            missing = max(1, field.limits.get("minItems", 0)) - len(rows)
            return [tidy(field.item, row) for row in [*rows, *[None] * missing]]
        case "upload" if isinstance(box, dict):  # A form library stores the reference as an object.
            return as_text(box)
        case "choices":
            ticked = _texts(box)
            return [each.value for each in field.choices if each.value in ticked]
        case "choice" | "boolean":
            return _chosen(field, box)
    text = next((each for each in _texts(box) if each), "")
    return text.replace("\r\n", "\n")


def _tidy_group(fields: list[FieldDescription], box: Json) -> JsonObject:
    """Tidy each field of a group. An unticked checkbox is left out, as a browser leaves it out."""
    boxes = ((field, tidy(field, _inside(box, field.name))) for field in fields)
    return {field.name: own for field, own in boxes if own == TICKED or not is_checkbox(field)}


def _tidy_union(union: FieldDescription, box: Json) -> JsonObject:
    """Tidy a union: its chosen tag, and the boxes of every branch, chosen or not."""
    assert union.tag
    chosen = _chosen(union, _inside(box, union.tag))
    boxes: JsonObject = {union.tag: chosen}
    for choice in union.choices:
        own = _inside(box, branch_name(choice))
        if own is None and choice.value == chosen:
            own = box  # A form library keeps the chosen branch's boxes beside the tag.
        boxes[branch_name(choice)] = _tidy_group(choice.fields, own)
    return boxes


def file_in(box: str) -> Upload | None:
    """The file reference in a box, if any. It is not verified until it becomes an answer."""
    try:
        return Upload.model_validate_json(box)
    except ValidationError:
        return None


def branch_name(choice: Choice) -> str:
    """The key under which a union's branch keeps its boxes."""
    return BRANCH_MARK + choice.value


def _chosen(field: FieldDescription, box: Json) -> str:
    given = _texts(box)
    return next((each.value for each in field.choices if each.value in given), "")


def _inside(box: Json, name: str) -> Json:
    """The box of the field `name` in a group.

    A field's name may hold dots or brackets. A posted form was split at those, so follow them too.
    """
    if isinstance(box, dict) and name in box:
        return box[name]
    for part in dotted(name).split("."):
        box = box.get(part) if isinstance(box, dict) else None
    return box


def _texts(box: Json) -> list[str]:
    values = box if isinstance(box, list) else [box]
    return [as_text(each) for each in values if isinstance(each, str | int | float)]


def _rows(box: Json) -> list[Json]:
    try:
        return [] if box is None else [row for _, row in rows_of(box)]
    except UnreadableError:
        return []


def _date_parts(text: str) -> JsonObject:
    """Split a date that a form library kept in one box into our three boxes."""
    parts = text.split("-")
    is_iso = len(parts) == 3 and len(parts[0]) == 4
    return dict(zip(("year", "month", "day"), parts, strict=True)) if is_iso else {"day": text}


def in_words(field: FieldDescription, box: Json, label: str = "") -> Iterator[TypedText]:
    """Each question in some tidy boxes, with what is typed there. `label` is the field's own."""
    match field.kind:
        case "group":
            yield from _group_in_words(field.fields, box, label)
        case "union":
            assert field.tag
            chosen = [each for each in field.choices if each.value == box[field.tag]]
            yield TypedText(label, "".join(each.label for each in chosen))
            for choice in chosen:
                yield from _group_in_words(choice.fields, box[branch_name(choice)], label)
        case "list":
            assert field.item
            for number, row in enumerate(box, 1):
                if not is_blank(row):
                    yield from in_words(field.item, row, f"{label} {number}")
        case "upload":
            file = file_in(box)  # A corrected file may have the old one's name and size.
            yield TypedText(
                label, f"{file.name} ({file.size} B, {file.sha256[:8]})" if file else ""
            )
        case "date":
            yield TypedText(label, " ".join(box.values()).strip())
        case "boolean" | "choice" | "choices":
            ticked = _texts("false" if box is None else box)
            labels = (each.label for each in field.choices if each.value in ticked)
            yield TypedText(label, "\n".join(labels))
        case _:
            yield TypedText(label, box.strip())


def _group_in_words(fields: list[FieldDescription], box: Json, label: str) -> Iterator[TypedText]:
    for field in fields:
        inner = f"{label}: {field.label}" if label else field.label
        yield from in_words(field, box.get(field.name), inner)


def texts_in(box: Json, name: str = "") -> Iterator[TypedText]:
    """Every text in boxes of any shape, labelled with its key.

    It needs no description of the form, so it works for questions that a deploy has removed.
    """
    if isinstance(box, dict):
        for key, inner in box.items():
            yield from texts_in(inner, key)
    elif isinstance(box, list):
        for inner in box:
            yield from texts_in(inner, name)
    elif not is_blank(box):
        text = as_text(box).replace("\r\n", "\n").strip()
        file = file_in(text)
        yield TypedText(name.replace("_", " ").capitalize(), file.name if file else text)


def with_lists(box: Json) -> Json:
    """Convert each dict of numbered rows in posted boxes into a list."""
    if not isinstance(box, dict):
        return box
    return [with_lists(row) for row in _rows(box)] or {
        name: with_lists(inner) for name, inner in box.items()
    }
