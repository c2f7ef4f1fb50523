"""An answer in words, as a page for checking answers shows it."""

from dataclasses import dataclass, field

from trax_sm.engine.forms.fields import FormField
from trax_sm.engine.forms.formatting import Formatter
from trax_sm.engine.wording.locales import (
    as_text,
    translated,
    translated_label,
    write_moment,
    write_money,
)
from trax_sm.ir.values import Json, is_type


@dataclass(frozen=True, slots=True)
class Summary:
    """One question with its answer, which is in `text`, in `parts`, or for a union in both.

    `parts` are a group's fields, or a list's rows, whose names are their positions.
    """

    name: str
    label: str
    text: str = ""
    parts: list["Summary"] = field(default_factory=list)


def summarize(group: FormField, answer: Json, formatter: Formatter) -> list[Summary]:
    """A question that an older answer lacks is left out."""
    given = answer if isinstance(answer, dict) else {}
    asked = (each for each in group.fields if each.name in given)
    return [_summary(each.name, each, given[each.name], formatter) for each in asked]


def _summary(name: str, field: FormField, value: Json, formatter: Formatter) -> Summary:
    label = translated(field.label, formatter.locale)
    if field.kind == "group" and isinstance(value, dict):
        return Summary(name, label, parts=summarize(field, value, formatter))
    if field.kind == "union" and isinstance(value, dict):
        option = field.option_for(tag := value.get(field.tag))
        parts = summarize(option.branch, value, formatter) if option and option.branch else []
        return Summary(name, label, _text(field, tag, formatter), parts)
    if field.kind in ("list", "choices") and isinstance(value, list):
        rows = [_summary(str(at), field.item, row, formatter) for at, row in enumerate(value)]
        return Summary(name, label, parts=rows)
    return Summary(name, label, _text(field, value, formatter))


def _text(field: FormField, value: Json, formatter: Formatter) -> str:
    """What the field no longer takes, such as a choice since removed, is shown as it is stored."""
    locale = formatter.locale
    if value is None:
        return ""
    if option := field.option_for(value):
        return translated_label(option.label, field.label, locale)
    if field.kind == "money" and is_type(value, "integer"):
        return write_money(value, *field.money, locale)
    if field.kind == "upload" and isinstance(value, dict) and "name" in value:
        return as_text(value["name"])
    if field.kind == "json" or isinstance(value, dict | list):
        return as_text(value)
    text = formatter.text(field, value) or as_text(value)
    return write_moment(text, locale) if field.kind in ("date", "date-time") else text
