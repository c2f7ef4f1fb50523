"""What an author puts on models and edges: derived fields, invariants, custom handlers."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, Generic, Protocol, TypeAlias, TypeVar, cast

from pydantic import BaseModel, computed_field

from trax_sm.authoring.source.locations import caller_location
from trax_sm.authoring.vocabulary.stored_derived import stored_derived
from trax_sm.engine.handlers import CustomGuard, CustomReducer
from trax_sm.engine.signatures import annotated_names
from trax_sm.ir.errors import DefinitionError

_Value_co = TypeVar("_Value_co", covariant=True)
_Test = TypeVar("_Test", bound=Callable[[Any], bool])
_Handler = TypeVar("_Handler")

FieldPath: TypeAlias = str | Sequence[str | int]

ONE_DECORATOR = "Remove the other decorator. To share a rule, call a helper from a plain method."


class _ReadOnly(Protocol[_Value_co]):
    """How a type checker sees the `property` that `derived` gives."""

    def __get__(self, instance: object, owner: type | None = None, /) -> _Value_co: ...


def derived(formula: Callable[[Any], _Value_co]) -> _ReadOnly[_Value_co]:
    """Makes a method a field that is worked out from the others, stored, and verified.

    A change to its formula, or to a constant in it, needs a new version of the machine.
    """
    if not inspect.isfunction(formula):
        problem = "@derived belongs on a plain method, and makes a property by itself."
        raise DefinitionError(problem, "Remove the decorator under it.", caller_location())
    if "return" not in annotated_names(formula):
        problem = f"The derived field {formula.__name__} has no return type."
        raise DefinitionError(problem, "Annotate it, as in -> int.", caller_location())

    @wraps(formula)
    def value(self: BaseModel) -> object:
        stored = stored_derived(self)
        return stored[formula.__name__] if formula.__name__ in stored else formula(self)

    vars(value)["__formula__"] = formula
    return cast(_ReadOnly[_Value_co], computed_field(property(value)))


@dataclass(frozen=True)
class Invariant:
    message: str
    at: FieldPath | None


def invariant(message: str, at: FieldPath | None = None) -> Callable[[_Test], _Test]:
    """Makes a method a rule that every value of its model must keep.

    `message` is shown to the person, beside the field that `at` names, as in "address.postcode".
    """
    if not isinstance(message, str):
        remedy = 'Write @invariant("What the person should do.").'
        raise DefinitionError("@invariant needs a message.", remedy, caller_location())

    def mark(test: _Test) -> _Test:
        if not inspect.isfunction(test) or hasattr(test, "__invariant__"):
            problem = "@invariant belongs on a plain method, once."
            raise DefinitionError(problem, ONE_DECORATOR, caller_location())
        vars(test)["__invariant__"] = Invariant(message, at)
        return test

    return mark


@dataclass(frozen=True)
class Custom(Generic[_Handler]):
    """What `custom_guard` and `custom_reducer` give, to pass to an edge."""

    operator: str
    name: str
    handler: _Handler


def custom_guard(name: str, handler: CustomGuard) -> Custom[CustomGuard]:
    """A guard that is not translated: every runtime is given its own handler under `name`.

    `handler(context, input)` gets copies of both as JSON, and returns a bool.
    """
    return Custom("customGuard", name, handler)


def custom_reducer(name: str, handler: CustomReducer) -> Custom[CustomReducer]:
    """A reducer that is not translated: every runtime is given its own handler under `name`.

    `handler(context, input)` gets copies of both as JSON, and returns the whole new context.
    """
    return Custom("customReducer", name, handler)
