"""The markers that set what a person reads at a field: `Labels`, `Messages` and `Box`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


class Wording:
    """The base of the marks that change what a person reads, and nothing that a field takes."""


class Labels(Wording):
    """What a person reads for each choice of a Literal, an Enum, a bool or a union's tag."""

    def __init__(self, labels: Mapping[Any, str], /) -> None:
        self.labels = dict(labels)


class Messages(Wording):
    """A field's own message for each of these codes, as in `Messages(pattern="...")`.

    It may hold `{field}`, and `{limit}` or `{choices}` if ours does. Give a singular and a plural
    as a pair.
    """

    def __init__(self, **by_code: str | tuple[str, str]) -> None:
        self.by_code = by_code


@dataclass(frozen=True, kw_only=True)
class Box(Wording):
    """How a page should draw a field: its HTML `autocomplete`, and whether it has several lines."""

    autocomplete: str | None = None
    multiline: bool | None = None
