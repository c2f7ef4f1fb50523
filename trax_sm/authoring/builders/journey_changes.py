"""Turns a migration step's `rename`, `drop`, `absent` and `reopen` calls into IR.

Renames and drops become the step's `edits`. Committed snapshots are never asked again, so drops and
absent questions also loosen the schemas of committed states, through the IR's `submissions`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from trax_sm.authoring.builders.registry import Registry, check_class, check_name
from trax_sm.authoring.source.locations import blame
from trax_sm.engine.models import State
from trax_sm.ir.document import Document, Edit, current_state, path_after, steps_from
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.journeys import journeys_of, pages_held
from trax_sm.ir.schemas import fields_at


@dataclass(frozen=True)
class Reopening:
    """A call of `reopen`, which sends the drafts that wait in `state` back to `journey`."""

    state: type[State] | str
    journey: type[State]
    location: Location

    @property
    def state_name(self) -> str:
        given = self.state
        return given if isinstance(given, str) else check_class(given, State).__trax_name__

    def lower(self, registry: Registry) -> tuple[str, str]:
        """Returns the names of the waiting state and of the journey."""
        with blame(lambda: self.location):
            journey = check_class(self.journey, State).__trax_name__
            if journey not in registry.always_asked:
                remedy = "Give the waiting state first, and the journey's state second."
                raise DefinitionError(f"{journey} is not a journey.", remedy)
            return self.state_name, journey


@dataclass(frozen=True)
class JourneyChange:
    """A call of `rename`, `drop` or `absent`. `name` is a dotted path to a page or question."""

    kind: Literal["rename", "drop", "absent"]
    name: str
    new_name: str | None
    location: Location

    def edit(self) -> Edit:
        """Checks the names and returns the edit. The caller fills in its `states`."""
        check_name(self.name, "a page or a question")
        *parent, _ = path = self.name.split(".")
        if self.kind != "rename":
            return {"path": path, "to": None, "states": []}
        check_name(self.new_name, "a page or a question")
        *new_parent, to = str(self.new_name).split(".")
        if new_parent not in ([], parent):
            raise DefinitionError(
                f"{self.name} cannot move to {self.new_name}: a rename stays within its model.",
                "To move an answer, name the journey's state: step.state(OldClass).to(...).",
            )
        return {"path": path, "to": to, "states": []}


def lower_journey_changes(
    document: Document, changes: Mapping[int, Sequence[JourneyChange]]
) -> None:
    """Adds `submissions` and each step's `edits` to the document, in place.

    `changes` holds each step's calls, under the version that the step starts from.
    """
    pages_by_state = {
        state: pages for state in document["states"] if (pages := pages_held(document, state))
    }
    if submitted := [state for state in document["committed"] if state in pages_by_state]:
        document["submissions"] = {state: {"pages": pages_by_state[state]} for state in submitted}

    in_order = []
    for version in sorted(changes):
        for change in changes[version]:
            with blame(lambda: change.location):  # noqa: B023
                if not pages_by_state:
                    remedy = "Name the state that changed: step.state(OldClass).to(NewClass)."
                    raise DefinitionError(f"{change.kind}() is for a journey's pages.", remedy)
                in_order.append((version, change, change.edit()))

    for at, (version, change, edit) in enumerate(in_order):
        later = [each for _, other, each in in_order[at + 1 :] if other.kind != "absent"]
        states = [
            state
            for state in pages_by_state
            if _change_applies_to(document, state, edit["path"][0])
        ]
        with blame(lambda: change.location):  # noqa: B023
            if change.kind == "absent":
                _allow_absent(document, path_after(edit["path"], later))
                continue
            if change.kind == "drop":
                _allow_dropped(document, states, edit["path"], later)
                states = [state for state in states if state not in document["committed"]]
            else:
                _check_new_name(document, states, path_after(edit["path"], [edit, *later]))
        edit["states"] = _with_former_names(document, version, states)
        steps_from(document, version)[0].setdefault("edits", []).append(edit)


def _change_applies_to(document: Document, state: str, name: str) -> bool:
    """False if the state has a field of this name that is its own, and not a journey's page."""
    return not _declares(document, [state], [name]) or _declares(
        document, journeys_of(document), [name]
    )


def _declares(document: Document, states: Iterable[str], path: Sequence[str]) -> bool:
    """Whether any of these states has a field at `path` today."""
    return any(fields_at(document["states"][state], path, document["$defs"]) for state in states)


def _check_new_name(document: Document, states: Sequence[str], path: list[str] | None) -> None:
    if path and not _declares(document, states, path):
        remedy = "Give the old name first, and then the new one, each as it is stored."
        raise DefinitionError(f"The journey has no {'.'.join(path)}.", remedy)


def _allow_absent(document: Document, path: list[str] | None) -> None:
    """Lets committed snapshots lack the question. `path` is None if a later line drops it."""
    if path is None:
        return
    if not _declares(document, document["states"], path):
        remedy = 'Name the page and then the question, as in "organisation.founded".'
        raise DefinitionError(f"The journey has no {'.'.join(path)}.", remedy)
    for state, submission in document.get("submissions", {}).items():
        if _declares(document, [state], path):
            submission.setdefault("absent", []).append(path)


def _allow_dropped(
    document: Document, states: Sequence[str], path: list[str], later: Sequence[Edit]
) -> None:
    """Lets committed snapshots keep a dropped answer, and refuses a new question of that name."""
    submissions = {s: each for s, each in document.get("submissions", {}).items() if s in states}
    for edit in later:
        is_target = edit["to"] is not None and [*edit["path"][:-1], edit["to"]] == path
        if submissions and is_target:
            raise _name_taken(path)
        path = path_after(path, [edit]) or path
    if _declares(document, submissions, path):
        raise _name_taken(path)
    for submission in submissions.values():
        submission.setdefault("dropped", []).append(path)


def _name_taken(path: Sequence[str]) -> DefinitionError:
    return DefinitionError(
        f"{'.'.join(path)} is dropped here, but the journey still uses that name. "
        "Committed snapshots keep their old answers under it.",
        "Remove the field from its model, or give the new question another name.",
    )


def _with_former_names(document: Document, version: int, states: Sequence[str]) -> list[str]:
    """Adds the names that these states had before a later migration step moved them."""
    later = steps_from(document, version + 1)
    former = (name for step in later for name in (*step["states"], *step.get("reopens", ())))
    leading_here = (n for n in former if current_state(document, version + 1, n) in states)
    return list(dict.fromkeys([*states, *leading_here]))
