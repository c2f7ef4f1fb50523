"""Follows each stored shape through the record migrations, without touching the database.

The steps are joined into one, since only the types of the first and the last version are known.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

from trax_sm.commits.migrations import MigrationStep
from trax_sm.ir.values import JsonObject


class _Step(NamedTuple):
    kept: Mapping[str, str]  # The old name of each field that is carried over.
    computed: Mapping[str, Callable[[Any], object]]


@dataclass
class Lineage:
    """What the migrations make of one stored shape.

    Attributes:
        origin: The shape's stored name.
        name: Its name after the steps, or None if it is dropped.
        sources: For each resulting field, the stored column that it comes from, or None if it is
            computed.
    """

    origin: str
    name: str | None
    sources: dict[str, str | None]
    _steps: list[_Step] = field(default_factory=list)

    @property
    def computed(self) -> list[str]:
        return [name for name, source in self.sources.items() if source is None]

    def migrate(self, id: str, values: Mapping[str, object]) -> Mapping[str, object]:
        """One record's fields after the last step."""
        for kept, computed in self._steps:
            old = SimpleNamespace(id=id, **values)
            carried = {name: values[source] for name, source in kept.items()}
            values = carried | {name: function(old) for name, function in computed.items()}
        return values

    def follow(self, migration: MigrationStep) -> Iterator[str]:
        """Applies one step to the names, and yields a message for each fault in that step."""
        old = self.name
        if old is None or old in migration.dropped:
            self.name = None
            return
        self.name = migration.renamed.get(old, old)
        for name in _fields_among([*migration.renamed, *sorted(migration.dropped)], old):
            if name not in self.sources:
                yield f"The step from version {migration.from_version} finds no {old}.{name}."
        kept: dict[str, str] = {}
        for name in self.sources:
            if (path := f"{old}.{name}") not in migration.dropped:
                new = migration.renamed.get(path, name)
                if kept.setdefault(new, name) != name:
                    yield f"Both {old}.{kept[new]} and {path} would be called {new}."
        computed = {
            name: migration.computed[f"{self.name}.{name}"]
            for name in _fields_among(list(migration.computed), self.name)
        }
        carried = {name: self.sources[source] for name, source in kept.items()}
        self.sources = carried | dict.fromkeys(computed)
        self._steps.append(_Step(kept, computed))


def follow_all(
    stored: Mapping[str, JsonObject], migrations: Sequence[MigrationStep], declared: JsonObject
) -> tuple[list[Lineage], list[str]]:
    """Each stored shape's lineage, and the faults of the steps.

    `declared` has the fields of each shape as the release declares it.
    """
    lineages = [
        Lineage(shape, shape, {name: name for name in description["fields"]})
        for shape, description in stored.items()
    ]
    problems = []
    for migration in migrations:
        problems += [problem for lineage in lineages for problem in lineage.follow(migration)]
        names = Counter(lineage.name for lineage in lineages if lineage.name)
        problems += [f"Two shapes would be called {n}." for n, uses in names.items() if uses > 1]
    problems += [
        f"{lineage.name}.{name} is computed, but is not declared."
        for lineage in lineages
        for name in lineage.computed
        if lineage.name and name not in declared.get(lineage.name, {})
    ]
    # Another step may rename a shape that has no table yet, but the last one's names are final.
    problems += [problem for last in migrations[-1:] for problem in _unknown_shapes(last, declared)]
    return lineages, problems


def _unknown_shapes(last: MigrationStep, declared: JsonObject) -> Iterator[str]:
    """Finds lines with a misspelt shape. They would do nothing, and a step cannot be run again."""
    for path in last.computed:
        if path.partition(".")[0] not in declared:
            yield f"{path} is computed, but is not declared."
    for path in [*last.renamed, *sorted(last.dropped | last.dropped_effects)]:
        shape = path.partition(".")[0]
        if shape not in last.dropped and last.renamed.get(shape, shape) not in declared:
            yield f"The step names {path}, but {last.renamed.get(shape, shape)} is not declared."


def _fields_among(paths: Sequence[str], shape: str) -> list[str]:
    return [path.removeprefix(f"{shape}.") for path in paths if path.startswith(f"{shape}.")]
