"""Renames, drops and computes the columns of one table, inside a record migration's transaction."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from trax_sm.commits.storage.catalog import sql
from trax_sm.commits.storage.columns import Column, quoted
from trax_sm.commits.storage.layout import Layout
from trax_sm.commits.storage.tables import MOST_PARAMETERS, ORDER
from trax_sm.ir.values import Json
from trax_sm.persistence import StoreError
from trax_sm.persistence.database.statements import Dialect, Statement
from trax_sm.persistence.database.steps import Operation

# From a record's id and its old fields, as Python's values, to the JSON of its computed fields.
Compute: TypeAlias = Callable[[str, Mapping[str, object]], Sequence[Json]]

_RETIRED = "_retired_"  # Starts the name of a column that is about to be dropped.


def rewrite(
    old: Layout, new: Layout, sources: Mapping[str, str | None], compute: Compute, dialect: Dialect
) -> Operation[None]:
    """Changes a table, which already has its new name, from the `old` layout to the `new`.

    `sources` gives each new field's old column, or None if `compute` gives its value. The table is
    left with an index for each reference.
    """
    computed = [new.columns[name] for name, source in sources.items() if source is None]
    # Changed columns first move to names that no field has, so that two fields may swap names.
    filling = {f"_computed_{at}": column for at, column in enumerate(computed)}
    for name, column in filling.items():
        yield new.alter(f"add {name} {column.type}")
    if filling:
        yield from _fill(new.sql, list(old.columns.values()), filling, compute)

    final = {source: name for name, source in sources.items() if source}
    # A field that is computed under its old name keeps its column, so the host's indexes survive.
    reusable = old.columns.keys() - {*final, *old.targets, *new.targets}
    refilled = {column.name: name for name, column in filling.items() if column.name in reusable}
    arriving = {
        name: column.name for name, column in filling.items() if column.name not in reusable
    }
    retired = []
    for at, name in enumerate(old.columns):
        if name not in final and name not in refilled:
            retired.append(f"{_RETIRED}{at}")
            yield new.alter(f"rename {quoted(name)} to {retired[-1]}")
        elif final.get(name, name) != name:
            arriving[f"_renamed_{at}"] = final[name]
            yield new.alter(f"rename {quoted(name)} to _renamed_{at}")
    for temporary, name in arriving.items():
        yield new.alter(f"rename {temporary} to {quoted(name)}")

    if dialect == "postgres":
        yield from _finish_in_place(new, retired, refilled, computed)
    elif retired or computed:
        yield from _make_anew(new, refilled)
    for name in new.targets:
        yield new.create_index([name])


def _fill(
    table: str, old: list[Column], filling: Mapping[str, Column], compute: Compute
) -> Operation[None]:
    """Computes the new columns in batches, so that the table need not fit in memory."""
    selected = ", ".join([ORDER, "id", *(column.selected() for column in old)])
    size = max(1, MOST_PARAMETERS // (len(filling) + 1))
    batch = Statement(
        f"select {selected} from {table} where {ORDER} > :after order by {ORDER} limit {size}"
    )

    @cache
    def update(length: int) -> Statement:
        def cells(row: int) -> str:
            values = (each.parameter(f"{name}_{row}") for name, each in filling.items())
            return ", ".join([f"cast(:order_{row} as bigint)", *values])

        sets = ", ".join(f"{name} = v.column{at}" for at, name in enumerate(filling, 2))
        rows = ", ".join(f"({cells(row)})" for row in range(length))
        return Statement(
            f"update {table} set {sets} from (values {rows}) v where {ORDER} = v.column1"
        )

    after = 0
    while rows := (yield batch(after=after)):
        given: dict[str, object] = {}
        for row, (order, id, *cells) in enumerate(rows):
            values = {each.name: each.typed(cell) for each, cell in zip(old, cells, strict=True)}
            given[f"order_{row}"] = after = order
            for (name, column), value in zip(filling.items(), compute(id, values), strict=True):
                given[f"{name}_{row}"] = column.encode(value)
        yield update(len(rows))(**given)


def _finish_in_place(
    table: Layout, retired: list[str], refilled: Mapping[str, str], computed: list[Column]
) -> Operation[None]:
    """On Postgres, drops the retired columns and gives the computed ones their constraints."""
    for name, source in refilled.items():
        alter, type_ = f"alter {quoted(name)}", table.columns[name].type
        yield table.alter(f"{alter} drop default, {alter} drop not null")
        yield table.alter(f"{alter} type {type_} using {source}")
    for name in (*retired, *refilled.values()):
        yield table.alter(f"drop {name}")
    for column in computed:
        if not column.holds_null:
            yield table.alter(f"alter {quoted(column.name)} set not null")
    for query in table.link([each.name for each in computed if each.name in table.targets]):
        _ = yield query


def _make_anew(table: Layout, refilled: Mapping[str, str]) -> Operation[None]:
    """On SQLite, copies the table into a new one.

    SQLite cannot change a column's constraints, or drop a column that has a foreign key.
    """
    if dependants := (yield sql.deleted_with_table(name=table.name)):
        raise StoreError(
            f"{table.name} must be made anew, which would set off the ON DELETE action of "
            f"{dependants[0][0]}. Nothing was changed. Remove that action from its foreign key."
        )
    if views := (yield sql.views_that_name(text=_RETIRED)):
        raise StoreError(
            f"The view {views[0][0]} reads a column of {table.name} that is dropped. "
            "Nothing was changed. Drop that view first."
        )
    attached = yield sql.attached_to_table(name=table.name)
    names = [ORDER, "id", *table.columns]
    columns = ", ".join(map(quoted, names))
    sources = ", ".join(f"{quoted(refilled.get(name, name))} as {quoted(name)}" for name in names)
    yield Statement(f"create table trax_copy as select {sources} from {table.sql}")()
    yield Statement(f"drop table {table.sql}")()
    yield table.create()
    for name in table.targets:  # Without these, each row's foreign key would cost a scan.
        yield table.create_index([name])
    yield Statement(f"insert into {table.sql} ({columns}) select {columns} from trax_copy")()
    yield Statement("drop table trax_copy")()
    for (text,) in attached:
        if _RETIRED not in text:  # As in Postgres, an index goes with its column.
            yield Statement.verbatim(text)()
