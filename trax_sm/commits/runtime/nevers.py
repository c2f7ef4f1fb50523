"""Keeps each stored `never` true while several releases of a system run at once.

A release's proofs assume that the stored records obey its nevers. During a rolling deploy, another
release that has other nevers writes to the same tables. So the database lists every never that is
known to hold, with its condition, and each commit also answers to those that its release lacks:

- The nevers of the release that opened last are *enforced*. A commit that would break one is
  refused, whichever release makes it.
- Those that only the release before it had are *watched*. A commit may break one, and then takes
  it off the list. From then on, the commits of a release that relies on it are refused.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from trax_sm.commits.model import NOW, Never, ShapeModel
from trax_sm.commits.runtime.compiled import CompiledNever, CompiledSystem, Formula
from trax_sm.commits.runtime.world import View, ViewState, differing
from trax_sm.commits.storage.catalog import digest, sql
from trax_sm.engine.results import Refusal
from trax_sm.ir.expressions import free_variables, nameless, walk
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.database.statements import Query
from trax_sm.persistence.database.steps import Operation

# The digest of each never that the stored records obey, and whether it is enforced.
NeverList: TypeAlias = Mapping[str, bool]


@dataclass(frozen=True)
class ForeignNever:
    """A never that another release declared.

    Attributes:
        reads: The names that its condition reads, by shape.
        compiled: None if the condition reads a shape or a field that this release lacks.
    """

    digest: str
    message: str
    reads: Mapping[str, list[str]]
    compiled: CompiledNever | None

    def reads_any_of(self, before: Mapping[View, JsonObject | None]) -> bool:
        """Whether a transaction wrote anything that it reads. `before` has the old row of each."""
        return any(
            old is None
            or view.state is ViewState.GONE
            or not differing(old, view.row).keys().isdisjoint(self.reads[view.shape])
            for view, old in before.items()
            if view.shape in self.reads
        )

    def refusal(self) -> Refusal:
        """The answer to a commit that breaks it, or that might and cannot be tested."""
        if self.compiled:
            return Refusal("never", self.message)
        problem = (
            f"Another release has the never {self.message!r}, which this one cannot test. "
            "Finish deploying that release, or open these books again to roll it back."
        )
        return Refusal("unavailable", problem)


class StoredNevers:
    """Compares one release's nevers with the database's list.

    Attributes:
        own: This release's nevers about stored records, by digest. One that reads the clock is
            left out, since time alone can break it and so no proof relies on it.
    """

    def __init__(self, system: CompiledSystem) -> None:
        self._system, self._model = system, system.model
        self._foreign: dict[str, ForeignNever] = {}
        self.own = {
            digest([never.condition.shape, nameless(never.condition.test)]): never
            for never in self._model.nevers
            if not self._model.shapes[never.condition.shape].transient
            and NOW not in free_variables(never.condition.test)
        }

    def are_enforced(self, listed: NeverList) -> bool:
        """Whether the database enforces exactly this release's nevers."""
        return {name for name in listed if listed[name]} == self.own.keys()

    def after_opening(self, listed: NeverList) -> NeverList:
        """What the list becomes when this release opens a database that enforces other nevers."""
        return {name: False for name in listed if listed[name]} | dict.fromkeys(self.own, True)

    def store(self, name: str) -> Query:
        """Writes down one of this release's nevers, for other releases to read."""
        never = self.own[name]
        definition = {
            "shape": never.condition.shape,
            "test": never.condition.test,
            "message": never.message,
            "reads": self._reads(never),
        }
        return sql.add_never(
            system=self._model.name, digest=name, definition=json.dumps(definition)
        )

    def foreign(self, listed: NeverList) -> Operation[list[ForeignNever]]:
        """The listed nevers that this release lacks.

        Raises Refusal if one of its own has left the list, since its proofs may then be false.
        """
        for name, never in self.own.items():
            if name not in listed:
                message = (
                    f"Another release has lifted the never {never.message!r}, which this release "
                    "relies on. Open the books again to have it checked."
                )
                raise Refusal("unavailable", message)
        names = [name for name in listed if name not in self.own]
        for name in names:
            if name not in self._foreign:
                [(text,)] = yield sql.read_never(system=self._model.name, digest=name)
                self._foreign[name] = self._load(name, json.loads(text))
        return [self._foreign[name] for name in names]

    def _load(self, name: str, definition: JsonObject) -> ForeignNever:
        shapes, reads, message = self._model.shapes, definition["reads"], definition["message"]
        compiled = None
        if all(shape in shapes and {*reads[shape]} <= _names_in(shapes[shape]) for shape in reads):
            compiled = self._system.compile_never(definition["shape"], definition["test"], message)
        return ForeignNever(name, message, reads, compiled)

    def _reads(self, never: Never) -> dict[str, list[str]]:
        shape, test = never.condition.shape, never.condition.test
        reads: dict[str, set[str]] = {shape: set()}
        for route, fields in Formula(test, shape, self._model).plan.reads.items():
            reads.setdefault(route.shape, set()).update(fields, route.fields)
            if route.parent:
                reads.setdefault(route.parent.shape, set()).update(route.parent_fields)
        attributes = {node[2] for node in walk(test) if node[0] == "get"}
        for name, names in reads.items():
            inverses = _inverses_of(self._model.shapes[name])
            names.update(spelled for inverse, spelled in inverses if inverse in attributes)
        return {name: sorted(names) for name, names in reads.items()}


def _names_in(shape: ShapeModel) -> set[str]:
    return {"id", *shape.fields, *(spelled for _, spelled in _inverses_of(shape))}


def _inverses_of(shape: ShapeModel) -> Iterator[tuple[str, str]]:
    """Each `inverse` list's name and its definition, as in `entries=Entry.account`.

    Releases are compared by the definition, since two of them may give one name different meanings.
    """
    for name, inverse in shape.inverses.items():
        yield name, f"{name}={inverse.shape}.{inverse.field}"
