"""The shape of a document's `wording`, and of a locale. Neither affects behaviour."""

from typing import NotRequired, TypeAlias, TypedDict

# A message with `{name}` for each parameter. A list holds a singular and a plural, and the
# parameter `limit` picks between them.
Template: TypeAlias = str | list[str]


class FieldWords(TypedDict, total=False):
    """What a person reads about one field, and about the fields inside it."""

    title: str
    hint: str
    labels: dict[str, str]  # By the choice's value, as text.
    messages: dict[str, Template]  # By the code.
    autocomplete: str
    multiline: bool
    fields: dict[str, "FieldWords"]
    item: "FieldWords"
    branches: dict[str, "FieldWords"]  # By the tag's value, as text.


class Locale(TypedDict):
    """A language's translations, and its way of writing numbers, money and dates.

    It is plain JSON, so that both engines can read it. `trax-sm export` writes one file for each
    language, and `Machine.locale` returns the same data.
    """

    name: str
    decimal: str
    group: str
    money: str  # Such as "{symbol}{amount}".
    symbols: dict[str, str]  # By currency.
    date: str  # Such as "{day} {month} {year}".
    months: list[list[str]]  # Each month's names. The first is the one that is shown.
    plurals: str  # A digit for each count from 0 to 199: the position of its plural form.
    messages: dict[str, str | list[str]]  # By the source text.
    refusals: dict[str, str]  # By a result's code.


class WordingIr(TypedDict):
    forms: dict[str, FieldWords]  # By trigger.
    states: NotRequired[dict[str, FieldWords]]  # For the issues of a context.
    title: NotRequired[str]  # What people call the whole machine.
    locale: NotRequired[Locale]  # The language that the machine is written in, unless English.
