"""Collects the states, triggers and custom handlers that one machine's declarations name."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel

from trax_sm.authoring.model_schemas import ModelSchemas
from trax_sm.authoring.models.fields import check_nested_classes
from trax_sm.authoring.source.bindings import Bindings
from trax_sm.authoring.source.locations import member_location
from trax_sm.authoring.translation import Translation
from trax_sm.authoring.vocabulary.markers import Custom
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.models import State, Trigger, to_json
from trax_sm.engine.results import Refusal
from trax_sm.engine.validation import Mode, SchemaCompiler
from trax_sm.engine.validators import admit_in_full
from trax_sm.ir.document import Position
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.expressions import Expression
from trax_sm.ir.schemas import Schema
from trax_sm.ir.values import NotJsonError, Path

_Model = TypeVar("_Model", bound=BaseModel)


def check_class(given: object, base: type[_Model]) -> type[_Model]:
    """Returns `given` if it is a subclass of `base`, and otherwise raises DefinitionError."""
    if isinstance(given, type) and issubclass(given, base):
        return given
    if isinstance(given, base):
        name = type(given).__name__
        raise DefinitionError(f"This is an instance of {name}.", f"Pass the class itself: {name}.")
    name = given.__name__ if isinstance(given, type) else repr(given)
    remedy = f"Pass a class that inherits from {base.__name__}, and check the arguments' order."
    raise DefinitionError(f"{name} is not a {base.__name__}.", remedy)


def check_name(name: object, kind: str) -> None:
    """Refuses a name that is not text, or is empty. `kind` is what it names, such as "a page"."""
    if not isinstance(name, str) or not name:
        raise DefinitionError(f"{name!r} is not a name for {kind}.", "Give it a non-empty str.")


class Registry:
    """What one call of `build()` has found so far. Declarations add to it as they are lowered.

    Attributes:
        states: The schema of each state's context, by name. `triggers` holds those of inputs.
        handlers: The custom handlers, by operator and then by name.
        origins: The line that declared each part of the IR, by the part's path.
        always_asked: For each journey's state, the pages that have no condition.
    """

    def __init__(self, zone: str | None) -> None:
        self.schemas = ModelSchemas(zone)
        self.state_classes: dict[str, type[State]] = {}
        self.trigger_classes: dict[str, type[Trigger]] = {}
        self.states: dict[str, Schema] = {}
        self.triggers: dict[str, Schema] = {}
        self.handlers: dict[str, dict[str, Callable[..., Any]]] = {
            "customGuard": {},
            "customReducer": {},
        }
        self.origins: dict[Path, Location] = {}
        self.pages: set[str] = set()
        self.page_models: dict[str, type[BaseModel]] = {}
        self.page_hints: dict[str, str] = {}
        self.always_asked: dict[str, set[str]] = {}

    def translation(
        self,
        bindings: Bindings,
        complete: set[str],
        no_clock: str | None = None,
        by_shape: bool = False,
    ) -> Translation:
        """Starts the translation of one function. `Translation` describes the arguments."""
        return Translation(
            no_clock, complete, bindings, by_shape, self.schemas.uses, self.schemas.zone
        )

    def state(self, given: object, location: Location) -> str:
        """Registers a state's class, with its schema, and returns its name."""
        cls = check_class(given, State)
        if _register(self.state_classes, cls, "state"):
            self.states[cls.__trax_name__] = self.schemas.of_context(cls)
            self.origins["states", cls.__trax_name__] = member_location(cls) or location
        return cls.__trax_name__

    def trigger(self, given: object, location: Location) -> str:
        """Registers a trigger's class, with its schema, and returns its name."""
        cls = check_class(given, Trigger)
        if _register(self.trigger_classes, cls, "trigger"):
            self.triggers[cls.__trax_name__] = self.schemas.of_input(cls)
            self.origins["triggers", cls.__trax_name__] = member_location(cls) or location
        return cls.__trax_name__

    def declared(self, cls: type[State] | type[Trigger]) -> str:
        """Returns the name of a class, or raises DefinitionError if it was never registered."""
        classes = self.state_classes if issubclass(cls, State) else self.trigger_classes
        if classes.get(cls.__trax_name__) is not cls:
            raise DefinitionError(
                f"{cls.__name__} is on no edge.", "Add an edge, or remove it here."
            )
        return cls.__trax_name__

    def custom(
        self, custom: Custom[Any], operator: str, context: Expression, input: Expression
    ) -> Expression:
        """Registers a custom handler, and returns the expression that calls it."""
        if custom.operator != operator:
            remedy = "Pass custom_guard to .when(), and custom_reducer to .to()."
            raise DefinitionError(f"{custom.name!r} is the wrong kind of handler here.", remedy)
        check_name(custom.name, "a custom handler")
        if not callable(custom.handler):
            problem = f"The handler of {custom.name!r} is not a function."
            raise DefinitionError(
                problem, "Pass a function of (context, input), and do not call it."
            )
        if self.handlers[operator].setdefault(custom.name, custom.handler) != custom.handler:
            problem = f"Two different handlers are named {custom.name!r}."
            raise DefinitionError(problem, "Rename one, or pass the same function both times.")
        return [operator, custom.name, context, input]

    def position(self, instance: State) -> Position:
        """Validates a state instance, and returns its name and its context with derived fields."""
        name = instance.__trax_name__
        check_nested_classes(instance)
        check = SchemaCompiler(self.schemas.definitions, Compiler()).compile(self.states[name])
        try:
            return {"state": name, "context": admit_in_full(check, to_json(instance), Mode.FRESH)}
        except Refusal as refusal:
            issue = refusal.rejected.issues[0]
            cause = f"{'.'.join(map(str, (name, *issue.path)))}: {issue.message}"
        except (NotJsonError, ArithmeticError, LookupError, TypeError, ValueError) as error:
            cause = f"{type(error).__name__}: {error}."
        remedy = "Give it values that its fields, derived fields and invariants accept."
        raise DefinitionError(f"This {type(instance).__name__} is not valid. {cause}", remedy)


def _register(classes: dict[str, Any], cls: type[State] | type[Trigger], kind: str) -> bool:
    """Records a class under its name, which no other may have. Returns whether it is new."""
    name = cls.__trax_name__
    check_name(name, f"a {kind}")
    if name not in classes:
        classes[name] = cls
        return True
    if classes[name] is not cls:
        problem = (
            f"{classes[name].__qualname__} and {cls.__qualname__} are both the {kind} {name!r}."
        )
        raise DefinitionError(
            problem, f'Rename one, as in class {cls.__name__}(..., name="Other").'
        )
    return False
