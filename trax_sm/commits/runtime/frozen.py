"""Checks that a transaction has not changed or deleted a record that was frozen when it began."""

import json
from collections.abc import Iterable
from operator import attrgetter

from trax_sm.commits.results import faults_named
from trax_sm.commits.runtime.compiled import CompiledFrozen
from trax_sm.commits.runtime.world import View, ViewState, World
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import Operation


class FrozenValues:
    """The values that one `frozen` declaration protects, during one transaction.

    A record's values are noted just before the first write that could affect them or its
    membership. They are therefore as the transaction found them, in whatever order the rules fire.
    """

    def __init__(self, compiled: CompiledFrozen, world: World) -> None:
        self.watch = compiled.watch
        self._compiled, self._world = compiled, world
        self._noted: set[View] = set()
        self._held: dict[View, dict[str, str]] = {}  # The values of each member.

    def note(self, subjects: Iterable[View]) -> Operation[None]:
        """Notes the values of those subjects that are members and have not been noted yet."""
        unseen = [view for view in subjects if view not in self._noted]
        self._noted.update(unseen)
        stored = [view for view in unseen if view.state is ViewState.LIVE]
        found = yield from faults_named(
            self.watch.what, self._world.evaluate(self._if_member, stored)
        )
        self._held |= {view: v for view, v in zip(stored, found, strict=True) if v is not None}

    def check(self) -> Operation[None]:
        """Raises Refusal if a noted record has been deleted, or one of its values has changed."""
        message, shape = self._compiled.message, self.watch.test.shape
        if any(view.state is ViewState.GONE for view in self._held):
            raise Refusal("never", message or f"A frozen {shape} cannot be deleted.")
        found = yield from faults_named(
            self.watch.what, self._world.evaluate(self._read, self._held)
        )
        for old, new in zip(self._held.values(), found, strict=True):
            if changed := [name for name in old if old[name] != new[name]]:
                raise Refusal("never", message or f"{shape}.{changed[0]} is frozen.")

    def _if_member(self, view: View) -> dict[str, str] | None:
        values = self.watch.test(view)
        return None if values is None else _as_text(values)

    def _read(self, view: View) -> dict[str, str]:
        return _as_text(self._compiled.values(view))


def _as_text(values: dict[str, object]) -> dict[str, str]:
    """Copies the values, since lists of records change in place. A record is written as its id."""
    return {
        name: json.dumps(value, sort_keys=True, default=attrgetter("id"))
        for name, value in values.items()
    }
