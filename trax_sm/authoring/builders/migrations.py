"""The builders of a machine migration, which brings a snapshot from one version to the next."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Generic, Self, TypeVar

from trax_sm.authoring.builders.journey_changes import JourneyChange, Reopening
from trax_sm.authoring.builders.reducers import Constant, reducer_for
from trax_sm.authoring.builders.registry import Registry, check_class
from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.compatibility import assignable
from trax_sm.authoring.source.bindings import Bindings, bindings_of
from trax_sm.authoring.source.import_time_clock import refuse_import_time_clock
from trax_sm.authoring.source.locations import blame, caller_location
from trax_sm.authoring.translation.terms import variable
from trax_sm.engine.models import State
from trax_sm.ir.document import MigrationIr, Move
from trax_sm.ir.errors import DefinitionError, Location

_Old = TypeVar("_Old", bound=State)


@dataclass
class _MoveDeclaration:
    """A call of `step.state(old).to(target, **fields)`."""

    old: type[State]
    location: Location
    target: type[State] | None = None
    fields: dict[str, object] = field(default_factory=dict)
    bindings: Bindings = field(default_factory=dict)

    def lower(self, registry: Registry) -> Move:
        schema = registry.schemas.of_context(check_class(self.old, State))
        if self.target is None:
            raise DefinitionError(f"{self.old.__name__} has no target.", "Add .to(Target).")
        target = check_class(self.target, State)
        arguments = [variable("context", t.Model(self.old))]
        no_clock = "A migration must give the same result whenever it runs."
        translation = registry.translation(self.bindings, {"context"}, no_clock, by_shape=True)
        context = reducer_for(target, self.fields, arguments, translation)
        return {"schema": schema, "to": target.__trax_name__, "context": context}


@dataclass
class StepDeclaration:
    """What the author has said about one step. It is translated when the machine is built."""

    from_version: int
    location: Location
    moves: list[_MoveDeclaration] = field(default_factory=list)
    reopenings: list[Reopening] = field(default_factory=list)
    changes: list[JourneyChange] = field(default_factory=list)

    def lower(self, registry: Registry) -> MigrationIr:
        """Returns the step's IR. `lower_journey_changes` adds its renames and drops later."""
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
    """Checks that the class which each step moves a state to fits the next class that reads it.

    The steps are visited from the newest back, so `readers` always holds the class that a later
    step, or today's machine, expects for each state.
    """
    readers = dict(current)
    reshaped: set[str] = set()  # The states that a later step edits or reopens.
    for step in sorted(steps, key=lambda step: -step.from_version):
        for move in step.moves:
            assert move.target
            reader = readers.get(move.target.__trax_name__)
            if move.target.__trax_name__ in reshaped:
                continue  # No class describes the edited state. Export checks it on the goldens.
            if reader is None:
                problem = f"{move.target.__name__} is on no edge, and no later step moves it."
            elif not assignable(t.Model(move.target), t.Model(reader), by_shape=True):
                problem = (
                    f"{move.target.__name__} does not fit {reader.__name__}, which reads it next."
                )
            else:
                continue
            remedy = f"Name it in a later step: step.state({move.target.__name__}).to(...)."
            raise DefinitionError(problem, remedy, move.location)
        moved = {move.old.__trax_name__: move.old for move in step.moves}
        reshaped |= {each.state_name for each in step.reopenings}
        reshaped = (reshaped | readers.keys() if step.changes else reshaped) - moved.keys()
        readers |= moved


class MoveBuilder(Generic[_Old]):
    """Says what becomes of an old state. `MigrationBuilder.state` returns it; call `to` on it."""

    def __init__(self, declaration: _MoveDeclaration) -> None:
        self._move = declaration

    def to(self, target: type[State], /, **fields: Callable[[_Old], object] | Constant) -> None:
        """Turns the old state into a state of the next version.

        Each field of the target comes from the first of these that exists: a keyword here, the old
        state's field of that name, and the field's default.

        Args:
            target: The class of the state at the next version.
            **fields: For a field of the target, a constant, or a function of the old state.

        Raises:
            DefinitionError: If the old state already has a target.
        """
        if self._move.target:
            problem = "This state is already moved."
            raise DefinitionError(problem, "Give it one target.", caller_location())
        for name in fields:
            remedy = "A migration must give the same result whenever it runs. Write the date out."
            refuse_import_time_clock(name, caller_location(), remedy)
        self._move.target, self._move.fields = target, dict(fields)
        self._move.bindings = bindings_of(fields.values())


class MigrationBuilder:
    """Declares one step of a machine migration. `MachineBuilder.migration` returns it.

    Even an empty step fills in the defaults of new fields. `state` describes any other change, with
    the help of the old class.

    `rename`, `drop`, `absent` and `reopen` are for journeys, and need no old classes. The first
    three name a page or a question as it is stored, such as `"costs.items.amount"`, and apply in
    the order of the calls. All four return the builder.
    """

    def __init__(self, declaration: StepDeclaration) -> None:
        self._step = declaration

    def state(self, old: type[_Old]) -> MoveBuilder[_Old]:
        """Names a state that has changed, by a class that describes it as it was stored.

        Returns:
            A builder whose `to` says what the state becomes.
        """
        self._step.moves.append(_MoveDeclaration(old, caller_location()))
        return MoveBuilder(self._step.moves[-1])

    def rename(self, old: str, new: str) -> Self:
        """Gives a page or a question a new name, as in `rename("contact.tel", "phone")`."""
        self._step.changes.append(JourneyChange("rename", old, new, caller_location()))
        return self

    def drop(self, old: str) -> Self:
        """Deletes a page's or a question's answers from drafts. Committed snapshots keep them."""
        self._step.changes.append(JourneyChange("drop", old, None, caller_location()))
        return self

    def absent(self, new: str) -> Self:
        """Leaves a new question out of the snapshots that were committed before it was asked."""
        self._step.changes.append(JourneyChange("absent", new, None, caller_location()))
        return self

    def reopen(self, state: type[State] | str, journey: type[State]) -> Self:
        """Sends the drafts that wait in `state`, such as a review, back to the state `journey`.

        Give `state` by its name if it no longer has a class.
        """
        self._step.reopenings.append(Reopening(state, journey, caller_location()))
        return self
