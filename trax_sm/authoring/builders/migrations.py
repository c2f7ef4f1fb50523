"""One step between versions, as the author declares it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, Self, TypeVar

from trax_sm.authoring.builders.journey_changes import FormChange, Reopening
from trax_sm.authoring.builders.reducers import Constant, reducer_for
from trax_sm.authoring.builders.registry import Registry, check_class
from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.compatibility import assignable
from trax_sm.authoring.source.bindings import Bindings, bindings_of
from trax_sm.authoring.source.import_time_clock import refuse_stopped_clock
from trax_sm.authoring.source.locations import blame, caller_location
from trax_sm.authoring.translation.terms import variable
from trax_sm.engine.models import State
from trax_sm.ir.document import MigrationIr, Move
from trax_sm.ir.errors import DefinitionError, Location

_Old = TypeVar("_Old", bound=State)


@dataclass
class _MoveDeclaration:
    old: type[State]
    location: Location
    target: type[State] | None = None
    fields: dict[str, object] = field(default_factory=dict)
    bindings: Bindings = field(default_factory=dict)

    def lower(self, registry: Registry) -> Move:
        schema = registry.schemas.of_context(check_class(self.old, State))
        if self.target is None:
            raise DefinitionError(f"{self.old.__name__} is moved nowhere.", "Add .to(Target).")
        target = check_class(self.target, State)
        arguments = [variable("context", t.Model(self.old))]
        no_clock = "A migration must give the same result whenever it runs."
        translation = registry.translation(self.bindings, {"context"}, no_clock, by_shape=True)
        context = reducer_for(target, self.fields, arguments, translation)
        return {"schema": schema, "to": target.__trax_name__, "context": context}


@dataclass
class StepDeclaration:
    from_version: int
    location: Location
    moves: list[_MoveDeclaration] = field(default_factory=list)
    reopenings: list[Reopening] = field(default_factory=list)
    changes: list[FormChange] = field(default_factory=list)

    def lower(self, registry: Registry) -> MigrationIr:
        states: dict[str, Move] = {}
        for move in self.moves:
            with blame(lambda: move.location):  # noqa: B023
                lowered = move.lower(registry)
                if states.setdefault(move.old.__trax_name__, lowered) is not lowered:
                    problem = f"This step already moves {move.old.__trax_name__}."
                    raise DefinitionError(problem, "Name each state once in a step.")
        step: MigrationIr = {"from": self.from_version, "states": states}
        if self.reopenings:
            step["reopens"] = dict(each.lower(registry) for each in self.reopenings)
        return step


def check_chain(steps: Iterable[StepDeclaration], current: Mapping[str, type[State]]) -> None:
    """What a step gives must fit the next model that reads it."""
    readers = dict(current)
    reshaped: set[str] = set()  # The states that a later step renames, drops or reopens in.
    for step in sorted(steps, key=lambda step: -step.from_version):
        for move in step.moves:
            assert move.target
            reader = readers.get(move.target.__trax_name__)
            if move.target.__trax_name__ in reshaped:
                continue  # No class describes it after those lines, so export's goldens must tell.
            if reader is None:
                problem = f"{move.target.__name__} is on no edge, and no later step moves it."
            elif not assignable(t.Model(move.target), t.Model(reader), by_shape=True):
                problem = f"{move.target.__name__} is next read as {reader.__name__}, and differs."
            else:
                continue
            remedy = f"Name it in a later step: step.state({move.target.__name__}).to(...)."
            raise DefinitionError(problem, remedy, move.location)
        moved = {move.old.__trax_name__: move.old for move in step.moves}
        reshaped |= {each.state_name for each in step.reopenings}
        reshaped = (reshaped | readers.keys() if step.changes else reshaped) - moved.keys()
        readers |= moved


class MoveBuilder(Generic[_Old]):
    """An old state that `MigrationBuilder.state` named. It must end with `to`."""

    def __init__(self, declaration: _MoveDeclaration) -> None:
        self._move = declaration

    def to(self, target: type[State], /, **fields: Callable[[_Old], object] | Constant) -> None:
        """Turns it into `target`, a state of the next version.

        Each of its fields comes from the first of: a keyword here, which is a constant or a
        function of the old state; the old state's field of that name; its default.
        """
        if self._move.target:
            problem = "This state is already moved."
            raise DefinitionError(problem, "Give it one target.", caller_location())
        for name in fields:
            remedy = "A migration must give the same result whenever it runs. Write the date out."
            refuse_stopped_clock(name, caller_location(), remedy)
        self._move.target, self._move.fields = target, dict(fields)
        self._move.bindings = bindings_of(fields.values())


class MigrationBuilder:
    """A step from one version to the next. Every state gains the defaults of its new fields.

    `rename`, `drop`, `absent` and `reopen` are for journeys, and need no old classes. They take a
    page or a question by its stored name, as in "costs.items.amount", and apply in declared order.
    """

    def __init__(self, declaration: StepDeclaration) -> None:
        self._step = declaration

    def state(self, old: type[_Old]) -> MoveBuilder[_Old]:
        """Names a state as it was stored at the step's version."""
        self._step.moves.append(_MoveDeclaration(old, caller_location()))
        return MoveBuilder(self._step.moves[-1])

    def rename(self, old: str, new: str) -> Self:
        """Gives a page or a question a new name, as in rename("contact.tel", "phone")."""
        self._step.changes.append(FormChange("rename", old, new, caller_location()))
        return self

    def drop(self, old: str) -> Self:
        """Deletes a page's or a question's answers from drafts. Committed snapshots keep them."""
        self._step.changes.append(FormChange("drop", old, None, caller_location()))
        return self

    def absent(self, new: str) -> Self:
        """Leaves a new question out of the snapshots that were committed before it was asked."""
        self._step.changes.append(FormChange("absent", new, None, caller_location()))
        return self

    def reopen(self, state: type[State] | str, journey: type[State]) -> Self:
        """Sends the drafts that wait in `state`, such as a review, back to the journey."""
        self._step.reopenings.append(Reopening(state, journey, caller_location()))
        return self
