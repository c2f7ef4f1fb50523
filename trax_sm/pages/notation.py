"""Converts the separators in typed numbers, so that stored typing means the same in any language.

"1,200" is 1200 in English and 1.2 in German, and the next person to open a page may use either
language. So unfinished typing is always stored with English separators. Only the separators are
exchanged, so a half-typed number comes back just as it was typed. The script does the same, in
ts-runtime/pages/notation.ts.
"""

from trax_sm.engine import FieldDescription
from trax_sm.ir.values import Json, JsonObject
from trax_sm.ir.wording import Locale
from trax_sm.pages.boxes import branch_name

# Stands for a dot or a comma that meant nothing where it was typed, as a dot does in French.
# No language reads it, so a number that was refused stays refused.
_STRAY = "\u00b7"
_FULL_WIDTH = {"\uff0c": ",", "\uff0e": "."}


def as_kept(form: FieldDescription, boxes: JsonObject, locale: Locale) -> JsonObject:
    """Convert tidy boxes that were typed in this locale to English separators, for storing."""
    marks = _kept_marks(locale)
    marks |= {wide: marks[plain] for wide, plain in _FULL_WIDTH.items()}
    return _in_group(form.fields, boxes, marks)


def as_shown(form: FieldDescription, boxes: JsonObject, locale: Locale) -> JsonObject:
    """Convert tidy boxes that were stored to this locale's separators, for drawing."""
    marks = {kept: shown for shown, kept in _kept_marks(locale).items()}
    return _in_group(form.fields, boxes, marks)


def _kept_marks(locale: Locale) -> dict[str, str]:
    """Map each of the locale's separators to the one that is stored.

    The mapping is a permutation, so that it can be undone.
    """
    own, english = (locale["decimal"], locale["group"]), (".", ",", _STRAY)
    return dict(zip(dict.fromkeys(own + english), dict.fromkeys(english + own), strict=True))


def _in_group(fields: list[FieldDescription], box: JsonObject, marks: dict[str, str]) -> JsonObject:
    present = (field for field in fields if field.name in box)
    return box | {field.name: _in_field(field, box[field.name], marks) for field in present}


def _in_field(field: FieldDescription, box: Json, marks: dict[str, str]) -> Json:
    match field.kind:
        case "integer" | "number" | "money":
            return "".join(marks.get(each, each) for each in box)
        case "group":
            return _in_group(field.fields, box, marks)
        case "union":
            branches = {branch_name(choice): choice.fields for choice in field.choices}
            return box | {name: _in_group(own, box[name], marks) for name, own in branches.items()}
        case "list":
            assert field.item
            return [_in_field(field.item, row, marks) for row in box]
    return box
