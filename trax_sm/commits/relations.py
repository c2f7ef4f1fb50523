"""`inverse` and `parts`, which declare a list of the records that refer to a record."""

from dataclasses import dataclass
from typing import Any, get_args

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo


@dataclass(frozen=True)
class Relation:
    """Marks a field as an inverse or as parts. pydantic carries it as the default factory."""

    field: str
    parts: bool

    def __call__(self) -> list[object]:
        return []


def inverse(field: str) -> Any:
    """Declares a list of the records whose reference `field` points at this one, oldest first.

    The list is not stored. Write `repayments: list["Repayment"] = inverse("loan")`.
    """
    return Field(default_factory=Relation(field, parts=False), repr=False)


def parts(field: str) -> Any:
    """Declares a list of records that arrive inside an act, such as the lines of an order.

    Committing the act stores each part, and sets its reference `field` to the act. After that, the
    list reads as an `inverse` does.
    """
    return Field(default_factory=Relation(field, parts=True))


def relation_of(info: FieldInfo) -> Relation | None:
    factory: object = info.default_factory
    return factory if isinstance(factory, Relation) else None


def has_parts(owner: type[BaseModel], part: type[BaseModel], reference: str) -> bool:
    """Whether `owner` declares `parts(reference)` of this class."""
    for info in owner.model_fields.values():
        if relation_of(info) == Relation(reference, parts=True):
            classes = [item for item in get_args(info.annotation) if isinstance(item, type)]
            if classes in ([part], []):  # There is no class yet if it was named in quotes.
                return True
    return False
