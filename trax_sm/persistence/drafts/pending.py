"""Decides what a caller is shown of a pending draft that another release claimed.

The effect is charged on the values that were claimed. A machine migration may work out a new price,
and showing that price beside a payment in progress would misstate what is being paid.
"""

from collections import Counter
from collections.abc import Iterator

from trax_sm.engine import Machine, Snapshot
from trax_sm.engine.machine import program_of
from trax_sm.engine.rehydration import restore
from trax_sm.ir.values import Json, Path
from trax_sm.persistence.results import still_pending


def as_claimed(machine: Machine, stored: Snapshot) -> Snapshot:
    """The stored snapshot at the machine's version, with every claimed value still in it.

    Fields may be renamed or added, and derived fields keep their values. If a migration would
    replace or drop a value, there is nothing true to show, so this raises `effect-in-progress`.
    """
    if stored.version == machine.version:
        return stored
    envelope = {name: getattr(stored, name) for name in ("machine", "version", "state", "context")}
    claimed = dict(_scalars_in(stored.context))
    migrated = restore(program_of(machine), envelope, keeps_formulas=True)
    shown = dict(_scalars_in(migrated.snapshot.context))
    set_aside = dict(_scalars_in(migrated.set_aside))
    # A field that keeps its name must keep its value. A renamed one is known only by its value.
    is_replaced = any(shown.get(path, value) != value for path, value in claimed.items())
    is_dropped = Counter(claimed.values()) - Counter([*shown.values(), *set_aside.values()])
    if is_replaced or is_dropped:
        raise still_pending()
    return migrated.snapshot


def _scalars_in(value: Json, path: Path = ()) -> Iterator[tuple[Path, Json]]:
    """Each text, number and boolean at any depth, with its path."""
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _scalars_in(inner, (*path, step))
    elif value is not None:
        yield path, value
