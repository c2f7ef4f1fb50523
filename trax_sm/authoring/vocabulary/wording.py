"""The markers that set what a person reads at a field: `Labels`, `Messages` and `Box`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from trax_sm.authoring.source.locations import caller_location
from trax_sm.authoring.vocabulary.field_marker import FieldMarker
from trax_sm.ir.errors import DefinitionError


class Wording(FieldMarker):
    """The base of the markers that change what a person reads, but not which values are valid."""


class Labels(Wording):
    """Gives each choice of a field a label: `Annotated[Size, Labels({"s": "Small"})]`.

    It works on a `Literal`, an `Enum`, a `bool`, a list or set of those, and the tag of a union.

    Args:
        labels: What a person reads, by the choice's value.
    """

    example = 'Annotated[bool, Labels({True: "Agreed", False: "Declined"})]'

    def __init__(self, labels: Mapping[Any, str], /) -> None:
        if not isinstance(labels, Mapping):
            problem = f"Labels takes a dict of each choice's label, not a {type(labels).__name__}."
            raise DefinitionError(problem, f"Write {self.example}.", caller_location())
        self.labels = dict(labels)


class Messages(Wording):
    """Replaces a field's error messages: `Annotated[str, Messages(pattern="Enter a postcode.")]`.

    Args:
        **by_code: The message for each issue code, or a pair of a singular and a plural. It may use
            `{field}`, and also `{limit}` or `{choices}` if the built-in message does.
    """

    example = 'Annotated[str, Messages(pattern="Enter a real postcode.")]'

    def __init__(self, **by_code: str | tuple[str, str]) -> None:
        self.by_code = by_code


@dataclass(frozen=True, kw_only=True)
class Box(Wording):
    """Says how a page should draw a field: `Annotated[str, Box(multiline=True)]`.

    Attributes:
        autocomplete: The value of the HTML `autocomplete` attribute, such as `"postal-code"`.
        multiline: Whether the box has several lines.
    """

    example = "Annotated[str, Box(multiline=True)]"

    autocomplete: str | None = None
    multiline: bool | None = None
