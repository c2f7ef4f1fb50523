"""Helpers that the operator's calls share."""

from typing import TypeVar

from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Query, Statements
from trax_sm.persistence.database.steps import Operation, Rows, patiently
from trax_sm.persistence.names import check_name
from trax_sm.persistence.store import Store, runner_of

T = TypeVar("T")

sql = Statements("operations.sql")

BATCH_SIZE = 1000


def run(store: Store, operation: Operation[T]) -> T:
    """Run an operator's operation, whose statements may take longer than a request's."""
    if not isinstance(store, Store):
        raise TypeError(
            "An operator's call blocks, and needs the store that open_store(url) gives."
        )
    return runner_of(store).run(patiently(operation))


def fetch(query: Query) -> Operation[Rows]:
    rows: Rows = yield query
    return rows


def require_names(**names: str | None) -> None:
    """Raise ValueError for a name that no row can have. None means that it was not given."""
    for what, name in names.items():
        try:
            if name is not None:
                check_name(what, name)
        except Refusal as refusal:
            raise ValueError(refusal.rejected.message) from None
