"""Declares record migrations, which take stored records from one version to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from trax_sm.authoring.source.locations import caller_location
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.persistence.settings import takes_arguments


@dataclass(frozen=True)
class MigrationStep:
    """The declared changes from one version to the next.

    Each key is a path, "Shape" or "Shape.field". The paths in `computed` use the new names, and all
    the others use the old names.
    """

    from_version: int
    renamed: dict[str, str] = field(default_factory=dict)
    dropped: set[str] = field(default_factory=set)
    computed: dict[str, Callable[[Any], object]] = field(default_factory=dict)
    dropped_effects: set[str] = field(default_factory=set)


class SystemMigration:
    """One step of a record migration, as `SystemBuilder.migration` returns it.

    Its methods can be chained. They all read the records as they were before the step, so their
    order does not matter.
    """

    def __init__(self, migration: MigrationStep) -> None:
        self._migration = migration

    def rename(self, old: str, new: str) -> Self:
        """Renames a field, as in `rename("Loan.due", "due_on")`, or a shape, by its old name."""
        location = caller_location()
        self._check_old(old, location)
        if not _is_path(new, 1):
            remedy = 'Give just the new name, as in rename("Loan.due", "due_on").'
            raise DefinitionError(f"{new!r} is not a name.", remedy, location)
        self._migration.renamed[old] = new
        return self

    def drop(self, old: str) -> Self:
        """Deletes a field's values, as in `drop("Loan.note")`, or all the records of a shape."""
        self._check_old(old, caller_location())
        self._migration.dropped.add(old)
        return self

    def compute(self, new: str, function: Callable[[Any], object]) -> Self:
        """Fills a new field, or gives an existing one another type or other values.

        Args:
            new: The field, by its new names, such as `"Loan.cents"`.
            function: Plain Python, called once for each record. Its argument has the record's `id`
                and its stored fields, as they were before the step.
        """
        location = caller_location()
        if not (_is_path(new, 2) and takes_arguments(function, 1)):
            problem = "compute takes a field and a function of the old record."
            remedy = 'Write compute("Loan.cents", lambda old: round(old.amount * 100)).'
            raise DefinitionError(problem, remedy, location)
        if new in self._migration.computed:
            raise DefinitionError(f"This step computes {new} twice.", "Remove one.", location)
        self._migration.computed[new] = function
        return self

    def drop_effect(self, shape: str) -> Self:
        """Stops queueing an effect for the new records of a shape, given by its old name."""
        if not _is_path(shape, 1):
            remedy = 'Write drop_effect("Letter").'
            raise DefinitionError(f"{shape!r} is not a name.", remedy, caller_location())
        self._migration.dropped_effects.add(shape)
        return self

    def _check_old(self, path: str, location: Location) -> None:
        if not (_is_path(path, 1) or _is_path(path, 2)):
            remedy = 'Write "Shape" or "Shape.field". To change a nested model, use compute.'
            raise DefinitionError(f"{path!r} names no shape or field.", remedy, location)
        if path in self._migration.renamed or path in self._migration.dropped:
            problem = f"This step already renames or drops {path}."
            raise DefinitionError(problem, "Remove one of the lines.", location)


def _is_path(path: object, length: int) -> bool:
    names = path.split(".") if isinstance(path, str) else []
    return len(names) == length and all(map(str.isidentifier, names))
