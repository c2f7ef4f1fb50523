"""The markers that set what a person reads at a field: `Labels`, `Messages` and `Box`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from trax_sm.authoring.source.locations import caller_location
from trax_sm.authoring.vocabulary.field_marker import FieldMarker
from trax_sm.ir.errors import DefinitionError


class Wording(FieldMarker):
    """The base of the marks that change what a person reads, and nothing that a field takes."""


class Labels(Wording):
    """What a person reads for each choice of a Literal, an Enum, a bool or a union's tag."""

    example = 'Annotated[bool, Labels({True: "Agreed", False: "Declined"})]'

    def __init__(self, labels: Mapping[Any, str], /) -> None:
        if not isinstance(labels, Mapping):
            problem = f"Labels takes a dict of each choice's label, not a {type(labels).__name__}."
            raise DefinitionError(problem, f"Write {self.example}.", caller_location())
        self.labels = dict(labels)


class Messages(Wording):
    """A field's own message for each of these codes, as in `Messages(pattern="...")`.

    It may hold `{field}`, and `{limit}` or `{choices}` if ours does. Give a singular and a plural
    as a pair.
    """

    example = 'Annotated[str, Messages(pattern="Enter a real postcode.")]'

    def __init__(self, **by_code: str | tuple[str, str]) -> None:
        self.by_code = by_code


@dataclass(frozen=True, kw_only=True)
class Box(Wording):
    """How a page should draw a field: its HTML `autocomplete`, and whether it has several lines."""

    example = "Annotated[str, Box(multiline=True)]"

    autocomplete: str | None = None
    multiline: bool | None = None
