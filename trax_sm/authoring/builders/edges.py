"""One edge, as the author declares it."""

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
from trax_sm.authoring.source.import_time_clock import refuse_stopped_clock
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
    test: object
    message: str
    at: FieldPath | None
    location: Location
    bindings: Bindings


@dataclass(frozen=True)
class _Ending:
    target: type[State] | None  # None resets.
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
    ending: _Ending | None = None
    effect: tuple[str, type[BaseModel] | None] | None = None
    timer: After | At | None = None
    server_only: bool = False
    when_complete: bool = False

    def lower(self, registry: Registry, initial: Position, before_effect: bool) -> EdgeIr:
        """`before_effect` says that this edge, or another for its state and trigger, has one."""
        with blame(lambda: self.location):
            source = registry.state(self.source, self.location)
            trigger = registry.trigger(self.trigger, self.location)
            if self.ending is None:
                problem = f"The edge from {source} on {trigger} leads nowhere."
                raise DefinitionError(problem, "End it with .to(Target) or .reset().")
            guards = [self._lower_guard(guard, registry, before_effect) for guard in self.guards]
            target, context = self._lower_ending(self.ending, registry, initial)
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
        """A field of the trigger or, where the guard is about what is already there, the state."""
        first = str(steps_of(at)[0])
        of_state = find_field(self.source, first) and not find_field(self.trigger, first)
        return wire_path(at, self.source if of_state else self.trigger)

    def _lower_ending(
        self, ending: _Ending, registry: Registry, initial: Position
    ) -> tuple[str, Expression]:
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
    """An edge that `MachineBuilder.on` began. It must end with `to` or `reset`."""

    def __init__(self, declaration: EdgeDeclaration) -> None:
        self._edge = declaration

    def when(
        self,
        guard: Callable[[_Source, _Trigger], object] | Custom[CustomGuard],
        message: str,
        at: FieldPath | None = None,
    ) -> Self:
        """Takes the edge only if `guard(state, trigger)` holds. May repeat.

        `message` is shown to the person, beside the field that `at` names.
        """
        self._edge.guards += (
            GuardDeclaration(guard, message, at, caller_location(), bindings_of([guard])),
        )
        return self

    def when_complete(self) -> Self:
        """Takes the edge only if each page on the journey's path is answered and passes its checks.

        It is tested before any guard. A refusal has one issue for each page that is not.
        """
        self._edge.when_complete = True
        return self

    def effect(self, name: str, request: type[BaseModel] | None = None) -> Self:
        """Makes the trigger's input the result of the effect `name`, which a store runs once.

        `request` is the model of what a client may pass to the effect's handler.
        """
        if self._edge.effect:
            remedy = "Give each effect an edge of its own, with a state between them."
            raise DefinitionError("This edge already has an effect.", remedy, caller_location())
        self._edge.effect = name, request
        return self

    def server_only(self) -> Self:
        """Lets no client take the edge."""
        self._edge.server_only = True
        return self

    def after(self, delay: timedelta) -> Self:
        """Has a store take the edge this long after the draft entered the state. No client may."""
        return self._time(After(delay, caller_location()))

    def at(self, time: Callable[[_Source], datetime | None]) -> Self:
        """Has a store take the edge at `time(state)`, unless that is None. No client may."""
        return self._time(At(time, caller_location(), bindings_of([time])))

    def _time(self, timer: After | At) -> Self:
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
        """Leads to `target`.

        Each of its fields comes from the first of: a keyword here, which is a constant or a
        function of (state, trigger); the trigger's field of that name; the source's; its default.
        """
        location = caller_location()
        with blame(lambda: location):
            check_class(target, State)
        for name in fields:
            refuse_stopped_clock(name, location, f"Pass a function: {name}=lambda *_: today().")
        bindings = bindings_of(fields.values())
        return self._end(_Ending(target, reducer, dict(fields), location, bindings))

    def reset(self) -> Self:
        """Leads back to the initial snapshot."""
        return self._end(_Ending(None, None, {}, caller_location(), {}))

    def _end(self, ending: _Ending) -> Self:
        if self._edge.ending:
            remedy = "Begin each edge with its own flow.on(...)."
            raise DefinitionError("This edge already leads somewhere.", remedy, ending.location)
        self._edge.ending = ending
        return self
