"""The result of `Machine.describe`: what a page needs to draw each field, in one locale."""

from copy import deepcopy
from dataclasses import dataclass, field

from trax_sm.engine.forms.dates import DATE_PARTS
from trax_sm.engine.forms.fields import FormField, Kind
from trax_sm.engine.wording.locales import as_text, symbol_of, translated, translated_label
from trax_sm.ir.values import JsonObject
from trax_sm.ir.wording import Locale

PART_LABELS = {"day": "Day", "month": "Month", "year": "Year"}

_LIMITS = (
    *("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "maxWords", "pattern", "minItems", "maxItems"),
    *("earliest", "latest"),
)
_AUTOCOMPLETE = {"email": "email", "url": "url", "phone": "tel"}
_LONGEST_LINE = 200  # Text that may be longer gets a box of several lines.


@dataclass(frozen=True, slots=True)
class Choice:
    """One of the options of a field.

    Attributes:
        value: The text that the field's box holds when this option is chosen.
        label: What people read for it.
        fields: In a union, the fields that choosing it opens.
    """

    value: str
    label: str
    fields: list["FieldDescription"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class FieldDescription:
    """What a page needs to draw one field. A whole form is a field of the kind `group`.

    Attributes:
        name: The field's name in the input.
        kind: How it is drawn and read, such as `text`, `date`, `choice` or `list`.
        label: The question.
        hint: Text to show beneath the label.
        required: Whether a person who leaves the field blank is refused.
        limits: Its limits, by the code of the issue that each gives. Money is in minor units.
        choices: The options of a `choice`, `choices`, `boolean` or `union`.
        fields: The fields of a `group`, or the three boxes of a `date`.
        item: The field for each row of a `list`.
        tag: The name of the box that holds the choice of a `union`.
        currency: The ISO 4217 code of `money`.
        symbol: That currency's symbol in the locale.
        autocomplete: The value for HTML's `autocomplete` attribute.
        inputmode: The value for HTML's `inputmode` attribute.
        multiline: Whether the box should have several lines.
    """

    name: str
    kind: Kind
    label: str
    hint: str | None = None
    required: bool = True
    limits: JsonObject = field(default_factory=dict)
    choices: list[Choice] = field(default_factory=list)
    fields: list["FieldDescription"] = field(default_factory=list)
    item: "FieldDescription | None" = None
    tag: str | None = None
    currency: str | None = None
    symbol: str | None = None
    autocomplete: str | None = None
    inputmode: str | None = None
    multiline: bool = False


def describe(field: FormField, locale: Locale) -> FieldDescription:
    kind, words = field.kind, field.words
    keywords = field.schema | field.schema.get("input", {})
    limits = {name: keywords[name] for name in _LIMITS if name in keywords}
    limits |= {name: True for name in ("past", "future") if name in keywords}
    limits |= deepcopy(keywords.get("upload", {}))
    is_long = "maxWords" in limits or limits.get("maxLength", 0) > _LONGEST_LINE
    currency = field.money[0] if kind == "money" else None
    return FieldDescription(
        name=field.name,
        kind=kind,
        label=translated(field.label, locale),
        hint=translated(words["hint"], locale) if "hint" in words else None,
        required=field.is_required,
        limits=limits,
        choices=[
            Choice(
                as_text(option.value),
                translated_label(option.label, field.label, locale),
                _inside(option.branch, locale) if option.branch else [],
            )
            for option in field.options
        ],
        fields=_date_boxes(field, locale) if kind == "date" else _inside(field, locale),
        item=describe(field.item, locale) if kind == "list" else None,
        tag=field.tag if kind == "union" else None,
        currency=currency,
        symbol=currency and symbol_of(currency, locale),
        autocomplete=words.get("autocomplete", _AUTOCOMPLETE.get(kind)),
        inputmode=_inputmode(field),
        multiline=words.get("multiline", kind == "text" and is_long),
    )


def _inside(group: FormField, locale: Locale) -> list[FieldDescription]:
    return [describe(each, locale) for each in group.fields] if group.kind == "group" else []


def _date_boxes(date: FormField, locale: Locale) -> list[FieldDescription]:
    """The three boxes, in the locale's order. The month gets no keypad, since it may be a word."""
    is_birthday = date.words.get("autocomplete") == "bday"
    return [
        FieldDescription(
            name=part,
            kind="text",
            label=translated(PART_LABELS[part], locale),
            required=date.is_required,
            autocomplete=f"bday-{part}" if is_birthday else None,
            inputmode=None if part == "month" else "numeric",
        )
        for part in sorted(DATE_PARTS, key=lambda part: locale["date"].find(part))
    ]


def _inputmode(field: FormField) -> str | None:
    """A phone's keypad may lack a minus sign, so a number that can be negative gets no keypad."""
    if field.kind not in ("integer", "number", "money"):
        return _AUTOCOMPLETE.get(field.kind)
    if all(field.schema.get(bound, -1) < 0 for bound in ("minimum", "exclusiveMinimum")):
        return None
    return "numeric" if field.kind == "integer" else "decimal"
