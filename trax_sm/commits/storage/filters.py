"""Translates a condition into SQL that rules out most of the records that do not meet it.

The SQL never misses a member, and the engine tests the records that it lets through. So any part
that SQL cannot express, or would give another meaning, can be left to the engine.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

from trax_sm.commits.conjuncts import bare, conjuncts
from trax_sm.commits.model import EVERY, NOW, RECORD, SUBJECT
from trax_sm.commits.storage.columns import Column, quoted
from trax_sm.commits.storage.tables import ORDER, ROOT, Table
from trax_sm.engine.expressions import Compiler
from trax_sm.ir.expressions import Expression, free_variables
from trax_sm.ir.values import Json

_SYMBOLS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_MIRRORED = {"eq": "eq", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_NUMBERS = {"integer", "number"}
_MOST_CHOICES = 100
# SQLite's sum() raises an error past 64 bits, so one record could fail a whole search. Summing the
# high and the low bits apart avoids that.
_SUMS = {"postgres": "sum({0})", "sqlite": "sum({0} >> 27) * (1 << 27) + sum({0} & (1 << 27) - 1)"}

_Rows: TypeAlias = Mapping[str, tuple[Table, str]]  # Each variable's table and alias.


class _NotInSql(Exception):
    """SQL cannot express this part of a condition with the engine's meaning."""


@dataclass(frozen=True)
class _Value:
    """SQL for one value. A record has a `target` table, and an `alias` if its row is joined."""

    sql: str
    column: Column
    target: Table | None = None
    alias: str | None = None


class _Ids:
    """Stands in for the variable RECORD, so that a named record evaluates to its id."""

    def __getitem__(self, named: list[str]) -> str:
        return named[1]


class Filter:
    """A condition as SQL about the row ROOT.

    Attributes:
        sql: The test, for a WHERE clause.
        parameters: The values that `sql` names.
        is_exact: Whether `sql` selects exactly the members, leaving nothing to the engine.
        index: The fields of the index that would serve it best.
    """

    def __init__(
        self, test: Expression, table: Table, tables: Mapping[str, Table], now: str
    ) -> None:
        self.parameters: dict[str, object] = {}
        self._tables, self._dialect, self._now = tables, table.dialect, now
        self._aliases = (f"r{number}" for number in count(1))
        self._root = rows = {SUBJECT: (table, ROOT)}
        self.is_exact = True
        equal, ranged, tests = [], [], []
        for part, truth in conjuncts(test):
            self._compared: list[tuple[str, str]] = []
            tests.append(self._test(part, truth, rows, True))
            if self._compared and part[0] in (*_MIRRORED, "get", "contains"):
                name, operator = self._compared[-1]
                if operator != "eq":
                    ranged.append(name)
                elif truth or part[0] == "get":
                    equal.append(name)
        self.sql = " and ".join(tests)
        self.index = tuple(dict.fromkeys([*equal, *ranged[:1]]))

    def integer(self, value: Expression) -> str | None:
        """SQL for a whole number about the row ROOT, or None. It adds to `parameters`."""
        try:
            return self._whole(value, self._root)
        except _NotInSql:
            return None

    def _test(self, node: Expression, truth: bool, rows: _Rows, unknown: bool | None) -> str:
        """SQL for `node == truth`.

        A part that SQL cannot express is replaced by `unknown`, which the caller chooses so that no
        member is missed. If `unknown` is None, such a part raises.
        """
        try:
            return f"({self._translate(node, truth, rows, unknown)})"
        except _NotInSql:
            if unknown is None:
                raise
            self.is_exact = False
            return str(unknown).lower()

    def _translate(self, node: Expression, truth: bool, rows: _Rows, unknown: bool | None) -> str:
        if _is_constant(node):
            return str(self._evaluate(node) == truth).lower()
        match node:
            case ["not", inner]:
                return self._test(inner, not truth, rows, unknown)
            case ["let", name, ["var", record], body] if record in rows:
                return self._test(body, truth, {**rows, name: rows[record]}, unknown)
            case ["ne", left, right]:
                return self._test(["eq", left, right], not truth, rows, unknown)
            case ["and" | "or" as operator, *operands]:
                joint = " and " if truth == (operator == "and") else " or "
                return joint.join(self._test(each, truth, rows, unknown) for each in operands)
            case ["any" | "all" as operator, name, items, body]:
                # Under `not exists`, what is unknown must be guessed the other way.
                exists = truth == (operator == "any")
                guess = unknown if exists or unknown is None else not unknown
                source, row = self._source(items, rows)
                found = self._test(body, operator == "any", {**rows, name: row}, guess)
                return f"{'' if exists else 'not '}exists (select 1 {source} and {found})"
            case ["contains", choices, item] if _is_constant(choices):
                values = self._evaluate(choices)
                if (
                    not isinstance(values, list)
                    or len(values) > _MOST_CHOICES
                    or bare(item) != item
                ):
                    raise _NotInSql
                tests = [f"({self._compare('eq', item, ['const', v], rows)})" for v in values]
                return f"{'' if truth else 'not '}({' or '.join(tests) or 'false'})"
            case ["eq", left, right]:
                return f"{'' if truth else 'not '}({self._compare('eq', left, right, rows)})"
            case [operator, left, right] if operator in _SYMBOLS:
                return self._compare(operator if truth else _OPPOSITE[operator], left, right, rows)
        return self._compare("eq", node, truth, rows)

    def _compare(self, operator: str, left: Expression, right: Expression, rows: _Rows) -> str:
        left, right = bare(left), bare(right)
        if _is_constant(left) and not _is_constant(right):
            return self._compare(_MIRRORED[operator], right, left, rows)
        if not _is_constant(right):
            return self._between(operator, self._value(left, rows), self._value(right, rows))
        match left:  # An amount of time moves to the other side, so that the column stands alone.
            case ["addDays" | "addSeconds" as move, start, amount] if _is_constant(amount):
                return self._compare(operator, start, [move, right, ["neg", amount]], rows)
            case ["daysBetween", start, end] if _is_constant(start):
                return self._compare(operator, end, ["addDays", start, right], rows)
            case ["daysBetween", start, end] if _is_constant(end):
                earlier = ["addDays", end, ["neg", right]]
                return self._compare(_MIRRORED[operator], start, earlier, rows)
        value, constant = self._value(left, rows), self._evaluate(right)
        if value.column.kind == "json":
            raise _NotInSql
        if constant is None:
            test = f"{value.column.indexed(value.sql)} is null"
        else:
            test = self._between(operator, value, self._parameter(constant, value.column))
        if value.sql == f"{ROOT}.{quoted(value.column.name)}":
            self._compared.append((value.column.name, operator))
        return test

    def _between(self, operator: str, left: _Value, right: _Value) -> str:
        kinds = {left.column.kind, right.column.kind}
        if "json" in kinds or not (len(kinds) == 1 or kinds in (_NUMBERS, {"text", "reference"})):
            raise _NotInSql
        if operator != "eq":
            return f"{left.sql} {_SYMBOLS[operator]} {right.sql}"
        # Never null: absent equals absent, and differs from any value.
        nullable = [side.sql for side in (left, right) if side.column.nullable]
        if len(nullable) == 2:
            same = "is not distinct from" if self._dialect == "postgres" else "is"
            return f"{left.sql} {same} {right.sql}"
        present = (f"{side} is not null" for side in nullable)
        return " and ".join([left.column.equal(left.sql, right.sql), *present])

    def _parameter(self, constant: Json, beside: Column) -> _Value:
        kind = {bool: "boolean", int: "integer", float: "number"}.get(type(constant))
        if isinstance(constant, str) and beside.kind not in ("boolean", *_NUMBERS):
            kind = beside.kind
        if kind is None:
            raise _NotInSql
        column, name = Column("", kind, False, self._dialect), f"p{len(self.parameters)}"
        try:
            self.parameters[name] = column.normal(constant)
        except OverflowError:
            raise _NotInSql from None
        return _Value(column.parameter(name), column)

    def _value(self, node: Expression, rows: _Rows) -> _Value:
        whole = Column("", "integer", False, self._dialect)
        if _is_constant(node):
            return self._parameter(self._evaluate(node), whole)
        match node:
            case ["var", name] if name in rows:
                table, alias = rows[name]
                return _Value(f"{alias}.id", table.columns["id"], table, alias)
            case ["get", owner, name]:
                return self._field(self._value(owner, rows), name)
            case ["add" | "sub" as operator, left, right]:
                a, b = self._value(left, rows).sql, self._value(right, rows).sql
                return _Value(f"({a} {'+' if operator == 'add' else '-'} {b})", whole)
            case ["mul", left, right]:
                # A product of two bigints can overflow, which would fail the whole search.
                factor = f"cast({self._whole(left, rows)} as numeric)"
                return _Value(f"({factor} * {self._whole(right, rows)})", whole)
            case ["if", test, chosen, other]:
                when = f"when {self._test(test, True, rows, None)} then {self._whole(chosen, rows)}"
                either = f"(case {when} else {self._whole(other, rows)} end)"
                return _Value(either, replace(whole, nullable=True))
            case ["len", items]:
                return _Value(f"(select count(*) {self._source(items, rows)[0]})", whole)
            case ["sum", ["map", name, items, each]]:
                source, row = self._source(items, rows)
                # SQL gives an aggregate to the outer query if it names no column of the inner one.
                # Adding 0 times the row's order makes sure that it does.
                term = f"({self._value(each, {**rows, name: row}).sql} + 0 * {row[1]}.{ORDER})"
                total = _SUMS[self._dialect].format(term)
                return _Value(f"(select coalesce({total}, 0) {source})", whole)
        raise _NotInSql

    def _whole(self, node: Expression, rows: _Rows) -> str:
        value = self._value(node, rows)
        if value.column.kind != "integer":
            raise _NotInSql
        return value.sql

    def _field(self, record: _Value, name: str) -> _Value:
        table = record.target
        if table is None or name not in table.columns:
            raise _NotInSql
        if name == "id":
            return _Value(record.sql, record.column)
        column, target = table.columns[name], self._tables.get(table.references.get(name, ""))
        if record.alias:
            return _Value(f"{record.alias}.{quoted(name)}", column, target)
        alias = next(self._aliases)
        read = f"select {alias}.{quoted(name)} from {table.sql} as {alias}"
        column = replace(column, nullable=column.nullable or record.column.nullable)
        return _Value(f"({read} where {alias}.id = {record.sql})", column, target)

    def _source(self, items: Expression, rows: _Rows) -> tuple[str, tuple[Table, str]]:
        """The `from ... where ...` for exactly this list of records, and its table and alias."""
        alias = next(self._aliases)
        match items:
            case ["filter", name, inner, test]:
                source, row = self._source(inner, rows)
                return f"{source} and {self._test(test, True, {**rows, name: row}, None)}", row
            case ["get", ["var", name], shape] if name == EVERY:
                table, where = self._tables[shape], "true"
            case ["get", owner, name]:
                record = self._value(owner, rows)
                if not (record.target and (inverse := record.target.shape.inverses.get(name))):
                    raise _NotInSql
                table = self._tables[inverse.shape]
                where = f"{alias}.{quoted(inverse.field)} = {record.sql}"
            case _:
                raise _NotInSql
        return f"from {table.sql} as {alias} where {where}", (table, alias)

    def _evaluate(self, closed: Expression) -> Json:
        try:
            return Compiler().compile(closed, (NOW, RECORD))(self._now, _Ids())
        except Exception:  # The engine will meet the same fault, if a record leads it there.
            raise _NotInSql from None


def _is_constant(node: Expression) -> bool:
    """Whether the expression reads no row, so that it can be evaluated before the query."""
    return free_variables(node) <= {NOW, RECORD}
