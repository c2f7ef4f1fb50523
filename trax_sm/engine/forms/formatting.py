"""Fills a form's boxes from an answer, so that parsing them gives that answer back."""

from copy import deepcopy
from dataclasses import dataclass

from trax_sm.engine.dates import is_date
from trax_sm.engine.forms.fields import FormField
from trax_sm.engine.forms.typed import BRANCH_MARK
from trax_sm.engine.wire import canonical_json
from trax_sm.engine.wording.locales import (
    as_local,
    as_text,
    without_zero_seconds,
    write_amount,
    write_number,
)
from trax_sm.ir.values import Json, JsonObject, is_type
from trax_sm.ir.wording import Locale


@dataclass(frozen=True, slots=True)
class Formatter:
    """Fills boxes for one locale.

    An answer may come from an older version. A box that cannot show its value is left empty.
    """

    locale: Locale
    zone: str | None
    plain_html: bool

    def group(self, group: FormField, answer: Json) -> JsonObject:
        """A group's boxes. With no answer they get no defaults, which would look like an answer."""
        boxes = {}
        for field in group.fields:
            is_always_there = field.kind == "group" and not field.is_nullable
            default = field.written.get("default", {} if is_always_there else None)
            value = answer.get(field.name, default) if _is_object(answer) else None
            if field.kind != "boolean" or isinstance(value, bool):
                boxes[field.name] = self._field(field, value)
        return boxes

    def _field(self, field: FormField, value: Json) -> Json:
        match field.kind:
            case "json":
                return "" if value is None else deepcopy(value)  # It may be the IR's default.
            case "group":
                return self.group(field, value)
            case "union":
                return self._union(field, value if _is_object(value) else {})
            case "list" | "choices":
                rows = [self._field(field.item, each) for each in _as_list(value)]
                return [row for row in rows if row != "" or field.option_for("")]
            case "upload" if _is_object(value):
                return canonical_json(value) if self.plain_html else value
            case "upload":
                return ""
            case "date" if self.plain_html:
                is_real = isinstance(value, str) and is_date(value)
                year, month, day = value.split("-") if is_real else ("", "", "")
                return {"day": day.lstrip("0"), "month": month.lstrip("0"), "year": year}
            case "boolean" if isinstance(value, bool):
                return as_text(value) if self.plain_html else value
        return "" if value is None or isinstance(value, dict | list) else self.text(field, value)

    def text(self, field: FormField, value: str | float) -> str:
        """The text of the box for one scalar value."""
        match field.kind:
            case "boolean":
                return ""
            case "choice":
                return as_text(value) if field.option_for(value) else ""
            case "money":
                is_amount = is_type(value, "integer")
                return write_amount(int(value), field.money[1], self.locale) if is_amount else ""
            case "integer" | "number" if is_type(value, "number"):
                return write_number(float(value), self.locale)
            case "time" if isinstance(value, str):
                return without_zero_seconds(value)
            case "date-time" if isinstance(value, str):
                return as_local(value, self.zone)
        return as_text(value)

    def _union(self, union: FormField, answer: JsonObject) -> JsonObject:
        chosen = union.option_for(answer.get(union.tag))
        boxes: JsonObject = {union.tag: as_text(chosen.value) if chosen else ""}
        for option in union.options:
            assert option.branch
            if self.plain_html:
                own = self.group(option.branch, answer if option is chosen else None)
                boxes[BRANCH_MARK + as_text(option.value)] = own
            elif option is chosen:
                boxes |= self.group(option.branch, answer)
        return boxes


def _is_object(value: Json) -> bool:
    return isinstance(value, dict)


def _as_list(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []
