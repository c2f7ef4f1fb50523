"""Reads what a form holds into a trigger's input, or into issues at its fields."""

import re
from dataclasses import replace
from typing import Final

from trax_sm.engine.forms.dates import read_date, read_date_time, read_time
from trax_sm.engine.forms.fields import FormField, Option
from trax_sm.engine.forms.form import Form
from trax_sm.engine.forms.numbers import plain_text, read_integer, read_money, read_number
from trax_sm.engine.forms.typed import (
    BRANCH_MARK,
    UnreadableError,
    dotted,
    is_blank,
    nest_form,
    one_value,
    rows_of,
)
from trax_sm.engine.forms.uploads import read_upload
from trax_sm.engine.results import Issue, Refusal
from trax_sm.engine.validators import Validator, refuse_issues
from trax_sm.engine.wording.locales import as_text
from trax_sm.engine.wording.messages import new_issue
from trax_sm.ir.values import Json, JsonObject, Path
from trax_sm.ir.wording import Locale

_ABSENT: Final = object()
# NUL comes along with text that is copied from a PDF. A browser shows it as U+FFFD too.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Invisible marks that come along with a copied address. The zero-width joiner and non-joiner are
# not among them, since some languages need those inside words.
_STRAY_MARKS = re.compile("[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_TICKS = {
    **dict.fromkeys(("true", "on", "yes", "1"), True),
    **dict.fromkeys(("false", "off", "no", "0"), False),
}


def parse_form(
    form: Form, validator: Validator, typed: object, locale: Locale, now: str
) -> JsonObject:
    """Returns the valid input, or raises Refusal.

    Blank rows of a list are dropped, but an issue's path still numbers the rows as the form does.
    """
    reading = _Reading(locale, form.zone)
    try:
        boxes = nest_form(typed)
        input = reading.group(form.root, boxes, ()) if form.root.kind == "group" else boxes
    except (AttributeError, RecursionError, TypeError, ValueError):
        raise Refusal("malformed", "This is not a form.") from None
    try:
        return validator.admit_input(input, now)
    except Refusal as refusal:
        refuse_issues("guard-failed", [reading.placed(each) for each in refusal.rejected.issues])
        raise


class _Reading:
    """One pass over a form's boxes.

    A box that cannot be read is given a value of the wrong type, on purpose. The validator then
    reports it in its proper order, and runs no invariant on it. Afterwards `placed` swaps that
    issue for the real reason.
    """

    def __init__(self, locale: Locale, zone: str | None) -> None:
        self._locale = locale
        self._zone = zone
        self._unreadable: dict[Path, tuple[FormField, str, JsonObject]] = {}
        self._row_numbers: dict[Path, int] = {}

    def placed(self, issue: Issue) -> Issue:
        """Gives a validator's issue its real reason, and the row numbers that the form has."""
        path = issue.path
        in_form = (self._row_numbers.get(path[: at + 1], step) for at, step in enumerate(path))
        if path in self._unreadable and issue.code != "invariant":
            field, key, params = self._unreadable[path]
            issue = field.worded(new_issue(path, key, **params), self._locale)
        return replace(issue, path=tuple(in_form))

    def group(self, group: FormField, typed: JsonObject, path: Path) -> JsonObject:
        values = (
            (field.name, self._field(field, _box_of(group, field, typed), (*path, field.name)))
            for field in group.fields
        )
        return {name: value for name, value in values if value is not _ABSENT}

    def _field(self, field: FormField, typed: Json, path: Path) -> Json:
        try:
            if typed is _ABSENT or _is_unanswered(field, typed):
                return self._unanswered(field, typed is _ABSENT, path)
            return self._answer(field, typed, path)
        except UnreadableError as error:
            self._unreadable[path] = field, error.key, error.params
            return {} if field.kind in ("list", "choices") else []

    def _unanswered(self, field: FormField, is_absent: bool, path: Path) -> Json:
        """The value for a blank box. _ABSENT leaves it to the validator, to default or require."""
        has_default = "default" in field.written
        # A browser posts nothing for an unticked box, nor for a list that has no rows.
        if field.kind == "boolean":
            return False if is_absent else _ABSENT
        if field.kind in ("list", "choices"):
            return None if field.is_nullable else []
        if field.is_nullable:
            return _ABSENT if is_absent and has_default else None
        if field.kind == "group" and not (has_default and _asks_something(field)):
            return self.group(field, {}, path)
        return {} if field.kind == "union" and not has_default else _ABSENT

    def _answer(self, field: FormField, typed: Json, path: Path) -> Json:
        match field.kind:
            case "json":
                return typed
            case "list" | "choices":
                return self._list(field.item, typed, path)
            case "group" | "union" if not isinstance(typed, dict):
                raise UnreadableError("type.object")
            case "group":
                return self.group(field, typed, path)
            case "union":
                return self._union(field, typed, path)
            case "upload":
                return read_upload(typed)
            case "date":
                return read_date(typed, self._locale)
            case "boolean" if isinstance(typed, list):
                # A hidden box often stands before a checkbox of the same name.
                return self._scalar(field, one_value([e for e in typed if not is_blank(e)][-1]))
        return self._scalar(field, one_value(typed))

    def _scalar(self, field: FormField, typed: str | float) -> Json:
        match field.kind:
            case "boolean" | "choice":
                return _chosen(field, typed)
            case "integer":
                return read_integer(typed, self._locale)
            case "number":
                return read_number(typed, self._locale)
            case "money":
                return read_money(typed, *field.money, self._locale)
            case "phone":
                return plain_text(_storable(typed))
            case "time":
                return read_time(as_text(typed))
            case "date-time":
                return read_date_time(as_text(typed), self._zone)
        if isinstance(typed, bool):
            raise UnreadableError("type.string")
        text = _storable(typed)
        if field.kind != "text":
            text = _STRAY_MARKS.sub("", text)
        return text.strip().replace("\r\n", "\n").replace("\r", "\n")

    def _list(self, item: FormField, typed: Json, path: Path) -> list[Json]:
        items: list[Json] = []
        for number, row in rows_of(typed):
            if not _is_unanswered(item, row):
                at = (*path, len(items))
                self._row_numbers[at] = number
                items.append(self._field(item, row, at))
        return items

    def _union(self, union: FormField, typed: JsonObject, path: Path) -> JsonObject:
        tag = typed.get(union.tag)
        if is_blank(tag):
            return {}
        option = _option(union, one_value(tag))
        if option is None or option.branch is None:
            return {union.tag: one_value(tag)}  # The validator names the choices.
        own = _box(typed, BRANCH_MARK + as_text(option.value))
        boxes = own if isinstance(own, dict) else typed
        return {union.tag: option.value} | self.group(option.branch, boxes, path)


def _storable(typed: str | float) -> str:
    return _UNSTORABLE.sub("\ufffd", as_text(typed))


def _box_of(group: FormField, field: FormField, typed: JsonObject) -> Json:
    """A field's box, found under the field's name in JSON or else under its other input name."""
    box = _box(typed, field.name)
    other_name = group.schema.get("inputNames", {}).get(field.name)
    return _box(typed, other_name) if box is _ABSENT and other_name else box


def _box(typed: Json, name: str) -> Json:
    """Finds a box by name. If the name has dots or brackets, `nest_form` has split it at those."""
    if name in typed:
        return typed[name]
    for part in dotted(name).split("."):
        typed = typed.get(part, _ABSENT) if isinstance(typed, dict) else _ABSENT
    return typed


def _is_unanswered(field: FormField, typed: Json) -> bool:
    if field.kind == "json" and isinstance(typed, dict | list):
        return False
    if typed == "" and field.kind == "choice" and field.option_for(""):
        return False
    return is_blank(typed, unticked_too=_ignores_unticked(field))


def _ignores_unticked(field: FormField) -> bool:
    """Whether False counts as blank here. A form library gives it for an untouched checkbox."""
    if field.kind == "group":
        return _asks_something(field)
    return field.kind in ("union", "choice", "choices") and not field.option_for(False)


def _asks_something(group: FormField) -> bool:
    return any(field.is_required for field in group.fields)


def _option(field: FormField, typed: str | float) -> Option | None:
    return field.option_for(typed) or field.option_for(as_text(typed).strip())


def _chosen(field: FormField, typed: str | float) -> Json:
    """The value of the checkbox, or of the option, that this text stands for."""
    tick = _TICKS.get(as_text(typed).strip().lower())
    if field.kind == "boolean":
        if tick is None:
            raise UnreadableError("type.boolean")
        return tick
    if option := _option(field, typed):
        return option.value
    if tick is not None and (option := field.option_for(tick)) and option.value is tick:
        return tick
    raise UnreadableError("enum", choices=[*field.values])
