"""The markers that add to pydantic's field types: `Money`, `MaxWords`, `PhoneNumber`, `Accept`.

Each validates in pydantic just as it does in the engines.
"""

from dataclasses import dataclass
from typing import Annotated

from pydantic_core import CoreSchema, core_schema

from trax_sm.authoring.source.locations import caller_location
from trax_sm.authoring.vocabulary.currencies import DIGITS
from trax_sm.authoring.vocabulary.field_marker import FieldMarker
from trax_sm.engine.formats import normal_form
from trax_sm.engine.uploads import Upload, is_extension, media_type
from trax_sm.ir.errors import DefinitionError

_MOST_DIGITS = 4


@dataclass(frozen=True, init=False)
class Money(FieldMarker):
    """Marks an int as an amount in a currency's minor units: `Annotated[int, Money("GBP")]`.

    A form takes and shows the amount in major units, so a person types 12.50 for 1250.

    Args:
        currency: The ISO 4217 code.
        digits: The number of decimals in a major unit, from 0 to 4. By default it is ISO 4217's.

    Raises:
        DefinitionError: If the code is malformed, or is not known and has no `digits`.
    """

    example = 'Annotated[int, Money("GBP")]'

    currency: str
    digits: int

    def __init__(self, currency: str, *, digits: int | None = None) -> None:
        is_code = isinstance(currency, str) and len(currency) == 3 and currency.isascii()
        if not (is_code and currency.isalpha() and currency.isupper()):
            problem = f"{currency!r} is not a currency's code."
            raise DefinitionError(problem, 'Give three capitals, as in "GBP".', caller_location())
        if digits is None and currency not in DIGITS:
            problem = f"{currency} is not a currency in ISO 4217."
            remedy = f'Check its spelling, or write Money("{currency}", digits=2).'
            raise DefinitionError(problem, remedy, caller_location())
        digits = DIGITS[currency] if digits is None else digits
        if type(digits) is not int or not 0 <= digits <= _MOST_DIGITS:
            problem = f"digits={digits!r} is not a number of decimals."
            raise DefinitionError(problem, f"Give 0 to {_MOST_DIGITS}.", caller_location())
        vars(self).update(currency=currency, digits=digits)


@dataclass(frozen=True, init=False)
class MaxWords(FieldMarker):
    """Limits text to a number of words: `Annotated[str, MaxWords(500)]`.

    Words are counted as `str.split()` counts them.

    Args:
        limit: The most words that the text may have, at least 1.
    """

    example = "Annotated[str, MaxWords(500)]"

    limit: int

    def __init__(self, limit: int) -> None:
        if type(limit) is not int or limit < 1:
            problem = f"MaxWords({limit!r}) is not a limit."
            raise DefinitionError(problem, "Give a whole number, of 1 or more.", caller_location())
        vars(self).update(limit=limit)

    def _core_schema(self, of_type: CoreSchema) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, of_type)

    def _check(self, text: object) -> object:
        if isinstance(text, str) and len(text.split()) > self.limit:
            raise ValueError(f"text should have at most {self.limit} words")
        return text


@dataclass(frozen=True)
class Phone(FieldMarker):
    """The marker inside `PhoneNumber`, which validates and normalizes the number."""

    example = "PhoneNumber"

    def _core_schema(self, of_type: CoreSchema) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._normal, of_type)

    def _normal(self, text: str) -> str:
        if (number := normal_form("phone", text)) is None:
            raise ValueError("a phone number should have 7 to 15 digits")
        return number


PhoneNumber = Annotated[str, Phone()]
"""A phone number of any country: 7 to 15 digits, which may follow a `+`.

Spaces, brackets, dots and hyphens are dropped.
"""


@dataclass(frozen=True, init=False)
class Accept(FieldMarker):
    """Limits an upload: `Annotated[Upload, Accept("pdf", "jpg", max_bytes=5_000_000)]`.

    Args:
        *extensions: The types of file to accept, by extension. With none, any type is accepted.
        max_bytes: The greatest size of a file. By default, up to 10 MB can be sent.
    """

    example = 'Annotated[Upload, Accept("pdf")]'

    types: tuple[str, ...]
    max_bytes: int | None

    def __init__(self, *extensions: str, max_bytes: int | None = None) -> None:
        for each in extensions:
            if not (isinstance(each, str) and is_extension(each.removeprefix("."))):
                problem = f"{each!r} is not a file's extension."
                remedy = 'Name each one, as in Accept("pdf", "jpg").'
                raise DefinitionError(problem, remedy, caller_location())
        if max_bytes is not None and (type(max_bytes) is not int or max_bytes < 1):
            problem = f"max_bytes={max_bytes!r} is not a limit."
            raise DefinitionError(problem, "Give a whole number, of 1 or more.", caller_location())
        types = dict.fromkeys(media_type(each.removeprefix(".")) for each in extensions)
        vars(self).update(types=tuple(types), max_bytes=max_bytes)

    def _core_schema(self, of_type: CoreSchema) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, of_type)

    def _check(self, upload: object) -> object:
        if isinstance(upload, Upload):
            if self.max_bytes and upload.size > self.max_bytes:
                raise ValueError(f"the file should have at most {self.max_bytes} bytes")
            if self.types and upload.type not in self.types:
                raise ValueError(f"the file should be one of {', '.join(self.types)}")
        return upload
