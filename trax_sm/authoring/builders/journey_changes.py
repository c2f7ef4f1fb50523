"""The one-line changes to a form: `rename`, `drop`, `absent` and `reopen`.

They become the `edits` of migration steps, and the allowances of committed states.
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
    state: type[State] | str
    journey: type[State]
    location: Location

    @property
    def state_name(self) -> str:
        given = self.state
        return given if isinstance(given, str) else check_class(given, State).__trax_name__

    def lower(self, registry: Registry) -> tuple[str, str]:
        with blame(lambda: self.location):
            journey = check_class(self.journey, State).__trax_name__
            if journey not in registry.always_asked:
                remedy = "Give the waiting state first, and the journey's state second."
                raise DefinitionError(f"{journey} is not a journey.", remedy)
            return self.state_name, journey


@dataclass(frozen=True)
class FormChange:
    kind: Literal["rename", "drop", "absent"]
    name: str
    new_name: str | None
    location: Location

    def edit(self) -> Edit:
        """Its paths, checked. The states are filled in later."""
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


def lower_form_changes(document: Document, changes: Mapping[int, Sequence[FormChange]]) -> None:
    """Adds `submissions` and each step's `edits`. `changes` are by the step's version."""
    holders = {
        state: pages for state in document["states"] if (pages := pages_held(document, state))
    }
    if submitted := [state for state in document["committed"] if state in holders]:
        document["submissions"] = {state: {"pages": holders[state]} for state in submitted}

    in_order = []
    for version in sorted(changes):
        for change in changes[version]:
            with blame(lambda: change.location):  # noqa: B023
                if not holders:
                    remedy = "Name the state that changed: step.state(OldClass).to(NewClass)."
                    raise DefinitionError(f"{change.kind}() is for a journey's pages.", remedy)
                in_order.append((version, change, change.edit()))

    for at, (version, change, edit) in enumerate(in_order):
        later = [each for _, other, each in in_order[at + 1 :] if other.kind != "absent"]
        states = [state for state in holders if _concerns(document, state, edit["path"][0])]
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


def _concerns(document: Document, state: str, name: str) -> bool:
    """A state that holds pages may also have a field of its own by the name of an old page."""
    return not _declares(document, [state], [name]) or _declares(
        document, journeys_of(document), [name]
    )


def _declares(document: Document, states: Iterable[str], path: Sequence[str]) -> bool:
    return any(fields_at(document["states"][state], path, document["$defs"]) for state in states)


def _check_new_name(document: Document, states: Sequence[str], path: list[str] | None) -> None:
    if path and not _declares(document, states, path):
        remedy = "Give the old name first, and then the new one, each as it is stored."
        raise DefinitionError(f"The form has no {'.'.join(path)}.", remedy)


def _allow_absent(document: Document, path: list[str] | None) -> None:
    if path is None:
        return
    if not _declares(document, document["states"], path):
        remedy = 'Name the page and then the question, as in "organisation.founded".'
        raise DefinitionError(f"The form has no {'.'.join(path)}.", remedy)
    for state, submission in document.get("submissions", {}).items():
        if _declares(document, [state], path):
            submission.setdefault("absent", []).append(path)


def _allow_dropped(
    document: Document, states: Sequence[str], path: list[str], later: Sequence[Edit]
) -> None:
    """Committed snapshots keep the answer, under a name that no new question may then take."""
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
        f"{'.'.join(path)} is dropped here, but the form still uses that name. "
        "Committed snapshots keep their old answers under it.",
        "Remove the field from its model, or give the new question another name.",
    )


def _with_former_names(document: Document, version: int, states: Sequence[str]) -> list[str]:
    """These states, and whatever they were called before a later step moved them."""
    later = steps_from(document, version + 1)
    former = (name for step in later for name in (*step["states"], *step.get("reopens", ())))
    leading_here = (n for n in former if current_state(document, version + 1, n) in states)
    return list(dict.fromkeys([*states, *leading_here]))
