"""The base classes of states and triggers, and the conversion of typed values to JSON."""

from datetime import date, time
from enum import Enum
from typing import Any, ClassVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict, HttpUrl
from pydantic.fields import FieldInfo

from trax_sm.ir.values import MAX_DEPTH, Json, NotJsonError


class _Named(BaseModel):
    """A model with a name in the IR, which is the class's name unless `name=` gives another."""

    model_config = ConfigDict(extra="forbid", validate_by_name=True)

    __trax_name__: ClassVar[str]

    def __init_subclass__(cls, name: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__trax_name__ = cls.__name__ if name is None else name


class State(_Named):
    """The base class of a state: one stage of a flow, whose fields are the data held there.

    A state is a frozen pydantic model. Snapshots carry the name of the class, or the one given as
    in `class CartV1(State, name="Cart")`.
    """

    model_config = ConfigDict(frozen=True)


class Trigger(_Named):
    """The base class of a trigger: something that can happen, whose fields are its input.

    A trigger is a pydantic model. It goes by the name of the class, or by the one given as in
    `class AddLine(Trigger, name="Add")`.
    """


def wire_name(name: str, field: FieldInfo) -> str:
    """The key that a model's field has in JSON."""
    return field.serialization_alias or field.alias or name


def to_json(value: object, room: int = MAX_DEPTH) -> Json:
    """Converts a typed value to JSON data, leaving out derived fields.

    What JSON cannot hold is left as it is, for a validator to refuse. `room` is how many levels
    deep the value may nest.
    """
    if room < 0:
        raise NotJsonError("it is nested too deeply")
    match value:
        case BaseModel():
            return {
                wire_name(name, field): to_json(value.__dict__[name], room - 1)
                for name, field in type(value).model_fields.items()
                if name in value.__dict__
            }
        case Enum():
            return value.value
        case date() | time():
            return value.isoformat()
        case UUID() | HttpUrl():
            return str(value)
        case list() | tuple():
            return [to_json(item, room - 1) for item in value]
        case set() | frozenset():
            return sorted((to_json(item, room - 1) for item in value), key=repr)
        case dict():
            return {to_json(key): to_json(item, room - 1) for key, item in value.items()}
    return value


def trigger_call(trigger: Trigger) -> tuple[str, object]:
    """A typed trigger as the name and input that `advance` takes."""
    return trigger.__trax_name__, as_input(trigger)


def as_input(given: object) -> object:
    """Converts a model, such as a page's answer, to JSON. Anything else is left to a validator."""
    try:
        return to_json(given) if isinstance(given, BaseModel) else given
    except NotJsonError:
        return given
