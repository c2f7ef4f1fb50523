"""The result of `Machine.summarize`: an answer in words, for a "check your answers" page."""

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
    """One question, with its answer in words.

    Attributes:
        name: The field's name, or for a row of a list, its position.
        label: The question.
        text: The answer. It is empty for a group or a list.
        parts: The fields of a group or of a union's chosen branch, or the rows of a list.
    """

    name: str
    label: str
    text: str = ""
    parts: list["Summary"] = field(default_factory=list)


def summarize(group: FormField, answer: Json, formatter: Formatter) -> list[Summary]:
    """Summarizes a group's fields. A question that an older answer lacks is left out."""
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
    """One value in words. One that is no longer valid, such as an old choice, is shown as is."""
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
