"""The decorators `derived` and `invariant`, and the wrappers for custom handlers."""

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

USE_ONE_DECORATOR = (
    "Remove the other decorator. To share a rule, call a helper from a plain method."
)


class _ReadOnly(Protocol[_Value_co]):
    """What a type checker sees in place of the property that `derived` returns."""

    def __get__(self, instance: object, owner: type | None = None, /) -> _Value_co: ...


def derived(formula: Callable[[Any], _Value_co]) -> _ReadOnly[_Value_co]:
    """Turns a method into a field whose value is worked out from the model's other fields.

    ```python
    @derived
    def total_cents(self) -> int:
        return sum(line.cents for line in self.lines)
    ```

    The value is stored in the snapshot, worked out again after each step, and verified when the
    snapshot is read back. So a change to the formula, or to a constant in it, needs a new version
    of the machine. The formula may not read the clock.

    Raises:
        DefinitionError: If the method has another decorator, or no return type.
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
    """The arguments of `@invariant`, which it stores on the method."""

    message: str
    at: FieldPath | None


def invariant(message: str, at: FieldPath | None = None) -> Callable[[_Test], _Test]:
    """Turns a method into a rule that every value of its model must satisfy.

    ```python
    @invariant("The last day cannot come before the first.", at="last_day")
    def is_in_order(self) -> bool:
        return self.first_day <= self.last_day
    ```

    The engines apply it. pydantic does not, so constructing the model does not run it.

    Args:
        message: What the person reads if the method returns false.
        at: The field to show the message beside, such as `"address.postcode"`.
    """
    if not isinstance(message, str):
        remedy = 'Write @invariant("What the person should do.").'
        raise DefinitionError("@invariant needs a message.", remedy, caller_location())

    def mark(test: _Test) -> _Test:
        if not inspect.isfunction(test) or hasattr(test, "__invariant__"):
            problem = "@invariant belongs on a plain method, once."
            raise DefinitionError(problem, USE_ONE_DECORATOR, caller_location())
        vars(test)["__invariant__"] = Invariant(message, at)
        return test

    return mark


@dataclass(frozen=True)
class Custom(Generic[_Handler]):
    """A named handler, as `custom_guard` and `custom_reducer` return it. Pass it to an edge."""

    operator: str
    name: str
    handler: _Handler


def custom_guard(name: str, handler: CustomGuard) -> Custom[CustomGuard]:
    """Wraps a guard that cannot be translated, for `EdgeBuilder.when` or `PageBuilder.check`.

    Only the name goes into the IR, so every other runtime must be given its own handler.

    Args:
        name: The name under which each runtime is given the handler.
        handler: A function of the context and the input, as copies in JSON, that returns a bool.
    """
    return Custom("customGuard", name, handler)


def custom_reducer(name: str, handler: CustomReducer) -> Custom[CustomReducer]:
    """Wraps a reducer that cannot be translated, for `EdgeBuilder.to`.

    Only the name goes into the IR, so every other runtime must be given its own handler.

    Args:
        name: The name under which each runtime is given the handler.
        handler: A function of the context and the input, as copies in JSON, that returns the whole
            new context.
    """
    return Custom("customReducer", name, handler)
