"""`EdgeBuilder`, and the declaration in which it records one edge until `build()`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Generic, Self, TypeVar

from pydantic import BaseModel

from trax_sm.authoring.builders.reducers import Constant, reducer_for
from trax_sm.authoring.builders.registry import Registry, check_class, check_name
from trax_sm.authoring.builders.timers import After, At
from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.field_paths import find_field, steps_of, wire_path
from trax_sm.authoring.source.bindings import Bindings, bindings_of
from trax_sm.authoring.source.import_time_clock import refuse_import_time_clock
from trax_sm.authoring.source.locations import blame, caller_location
from trax_sm.authoring.translation import Translation, translate_test
from trax_sm.authoring.translation.terms import Term, variable
from trax_sm.authoring.vocabulary.markers import Custom, FieldPath
from trax_sm.engine.handlers import CustomGuard, CustomReducer
from trax_sm.engine.models import State, Trigger
from trax_sm.ir.document import EdgeIr, EffectIr, Position, RuleIr
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.expressions import Expression, free_variables

_Source = TypeVar("_Source", bound=State)
_Trigger = TypeVar("_Trigger", bound=Trigger)


@dataclass(frozen=True)
class GuardDeclaration:
    """An edge's guard or a page's check, as it was declared."""

    test: object
    message: str
    at: FieldPath | None
    location: Location
    bindings: Bindings


@dataclass(frozen=True)
class _EdgeTarget:
    """Where an edge leads, and the arguments that fill in the target's fields."""

    target: type[State] | None  # None if the edge resets the machine.
    reducer: object
    fields: dict[str, object]
    location: Location
    bindings: Bindings


@dataclass
class EdgeDeclaration:
    """What the author has said about an edge. It is translated when the machine is built."""

    source: type[State]
    trigger: type[Trigger]
    location: Location
    guards: tuple[GuardDeclaration, ...] = ()
    ending: _EdgeTarget | None = None
    effect: tuple[str, type[BaseModel] | None] | None = None
    timer: After | At | None = None
    server_only: bool = False
    when_complete: bool = False

    def lower(self, registry: Registry, initial: Position, before_effect: bool) -> EdgeIr:
        """Returns the edge's IR, and registers the states and the trigger that it names.

        `before_effect` says that some edge for this state and trigger has an effect. The guards
        then run before the trigger's input exists, and so may not read it.
        """
        with blame(lambda: self.location):
            source = registry.state(self.source, self.location)
            trigger = registry.trigger(self.trigger, self.location)
            if self.ending is None:
                problem = f"The edge from {source} on {trigger} leads nowhere."
                raise DefinitionError(problem, "End it with .to(Target) or .reset().")
            guards = [self._lower_guard(guard, registry, before_effect) for guard in self.guards]
            target, context = self._lower_target(self.ending, registry, initial)
            edge: EdgeIr = {
                "from": source,
                "trigger": trigger,
                "to": target,
                "guards": guards,
                "context": context,
            }
            if self.when_complete:
                edge["whenComplete"] = True
            if self.ending.target is None:
                edge["reset"] = True
            if self.server_only or self.timer:
                edge["serverOnly"] = True
            if self.timer:
                edge["timer"] = self.timer.lower(self.source, registry)
            if self.effect:
                edge["effect"] = _lower_effect(*self.effect, registry)
            return edge

    def _arguments(self) -> list[Term]:
        """The two arguments that a guard or a reducer function receives."""
        return [variable("context", t.Model(self.source)), variable("input", t.Model(self.trigger))]

    def _lower_guard(
        self, guard: GuardDeclaration, registry: Registry, before_effect: bool
    ) -> RuleIr:
        with blame(lambda: guard.location):
            if not isinstance(guard.message, str):
                problem = "A guard's message must be a str."
                raise DefinitionError(problem, 'Write .when(guard, "What the person should do.").')
            if isinstance(guard.test, Custom):
                input = ["const", {}] if before_effect else ["var", "input"]
                test = registry.custom(guard.test, "customGuard", ["var", "context"], input)
            else:
                test = translate_test(
                    guard.test, self._arguments(), _translation(registry, guard.bindings)
                )
            if before_effect and "input" in free_variables(test):
                raise DefinitionError(
                    f"This guard reads {self.trigger.__name__}, which is the result of an effect. "
                    "Guards run before the effect, so that none is run in vain.",
                    "Guard on the state alone. Constrain the result in the trigger's fields.",
                )
            rule: RuleIr = {"test": test, "message": guard.message}
            if guard.at is not None:
                rule["at"] = self._path(guard.at)
            return rule

    def _path(self, at: FieldPath) -> list[str | int]:
        """Resolves a guard's `at` in the trigger, or in the state if only that has the field."""
        first = str(steps_of(at)[0])
        of_state = find_field(self.source, first) and not find_field(self.trigger, first)
        return wire_path(at, self.source if of_state else self.trigger)

    def _lower_target(
        self, ending: _EdgeTarget, registry: Registry, initial: Position
    ) -> tuple[str, Expression]:
        """Returns the target state's name, and the expression for its context."""
        if ending.target is None:
            return initial["state"], ["const", initial["context"]]
        with blame(lambda: ending.location):
            target = registry.state(ending.target, ending.location)
            if ending.reducer is None:
                translation = _translation(registry, ending.bindings)
                always_asked = registry.always_asked.get(self.source.__trax_name__, set())
                answered = always_asked if self.when_complete else set()
                return target, reducer_for(
                    ending.target, ending.fields, self._arguments(), translation, answered
                )
            if not isinstance(ending.reducer, Custom) or ending.fields:
                raise DefinitionError(
                    "After its target, .to() takes either keywords or one custom_reducer.",
                    f"Name the field that each function gives: .to({target}, field=function).",
                )
            return target, registry.custom(
                ending.reducer, "customReducer", ["var", "context"], ["var", "input"]
            )


def _translation(registry: Registry, bindings: Bindings) -> Translation:
    return registry.translation(bindings, complete={"context", "input"})


def _lower_effect(name: str, request: type[BaseModel] | None, registry: Registry) -> EffectIr:
    check_name(name, "an effect")
    if request is None:
        return {"name": name}
    return {"name": name, "request": registry.schemas.of_input(check_class(request, BaseModel))}


class EdgeBuilder(Generic[_Source, _Trigger]):
    """Declares one edge. `MachineBuilder.on` returns it, and `to` or `reset` must complete it.

    Every method returns the builder, so calls can be chained:

    ```python
    flow.on(Review, Pay).when(has_items, "Add an item.").effect("charge").to(Paid)
    ```
    """

    def __init__(self, declaration: EdgeDeclaration) -> None:
        self._edge = declaration

    def when(
        self,
        guard: Callable[[_Source, _Trigger], object] | Custom[CustomGuard],
        message: str,
        at: FieldPath | None = None,
    ) -> Self:
        """Adds a guard, which must hold for the edge to be taken. An edge may have several.

        Args:
            guard: A function of the source state and the trigger, or a `custom_guard`.
            message: What the person reads if the guard is false.
            at: The field of the trigger or the state to show the message beside, such as
                `"address.postcode"`.
        """
        self._edge.guards += (
            GuardDeclaration(guard, message, at, caller_location(), bindings_of([guard])),
        )
        return self

    def when_complete(self) -> Self:
        """Takes the edge only if each page on the journey's path is answered and passes its checks.

        This is tested before any guard. A refusal has one issue for each page that is unfinished.
        """
        self._edge.when_complete = True
        return self

    def effect(self, name: str, request: type[BaseModel] | None = None) -> Self:
        """Has a store run an effect, such as a payment, once before it takes the edge.

        The effect's result becomes the trigger's input, so no guard of the edge may read the
        trigger.

        Args:
            name: The name under which the store is given the effect's handler.
            request: The model of what a client may pass to the handler. By default a client passes
                nothing.

        Raises:
            DefinitionError: If the edge already has an effect.
        """
        if self._edge.effect:
            remedy = "Give each effect an edge of its own, with a state between them."
            raise DefinitionError("This edge already has an effect.", remedy, caller_location())
        self._edge.effect = name, request
        return self

    def server_only(self) -> Self:
        """Lets only the server take the edge, and keeps its rules out of the browser's files."""
        self._edge.server_only = True
        return self

    def after(self, delay: timedelta) -> Self:
        """Has a store take the edge when the draft has been in the source state for `delay`.

        The edge becomes server-only.

        Raises:
            DefinitionError: If the edge already has a timer.
        """
        return self._set_timer(After(delay, caller_location()))

    def at(self, time: Callable[[_Source], datetime | None]) -> Self:
        """Has a store take the edge at a time that the state holds. The edge becomes server-only.

        Args:
            time: A function of the source state. While it returns `None`, there is no timer.

        Raises:
            DefinitionError: If the edge already has a timer.
        """
        return self._set_timer(At(time, caller_location(), bindings_of([time])))

    def _set_timer(self, timer: After | At) -> Self:
        if self._edge.timer:
            remedy = "Give each timer an edge and a trigger of its own."
            raise DefinitionError("This edge already has a timer.", remedy, timer.location)
        self._edge.timer = timer
        return self

    def to(
        self,
        target: type[State],
        reducer: Custom[CustomReducer] | None = None,
        /,
        **fields: Callable[[_Source, _Trigger], object] | Constant,
    ) -> Self:
        """Completes the edge by naming the state that it leads to.

        Each field of the target comes from the first of these that exists: a keyword here, the
        trigger's field of that name, the source state's field of that name, and the field's
        default.

        Args:
            target: The class of the next state.
            reducer: A `custom_reducer` that returns the whole new context, in place of keywords.
            **fields: For a field of the target, a constant, or a function of the source state and
                the trigger.

        Raises:
            DefinitionError: If `target` is not a state's class, or the edge already leads
                somewhere.
        """
        location = caller_location()
        with blame(lambda: location):
            check_class(target, State)
        for name in fields:
            refuse_import_time_clock(name, location, f"Pass a function: {name}=lambda *_: today().")
        bindings = bindings_of(fields.values())
        return self._end(_EdgeTarget(target, reducer, dict(fields), location, bindings))

    def reset(self) -> Self:
        """Completes the edge by leading it back to the machine's initial snapshot.

        Raises:
            DefinitionError: If the edge already leads somewhere.
        """
        return self._end(_EdgeTarget(None, None, {}, caller_location(), {}))

    def _end(self, ending: _EdgeTarget) -> Self:
        if self._edge.ending:
            remedy = "Begin each edge with its own flow.on(...)."
            raise DefinitionError("This edge already leads somewhere.", remedy, ending.location)
        self._edge.ending = ending
        return self
