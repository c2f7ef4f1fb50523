"""Compiles a system's IR into callable conditions, rule bodies and validators, for one database."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from trax_sm.commits.model import (
    EVERY,
    NOW,
    RECORD,
    SUBJECT,
    Assign,
    Create,
    Delete,
    Frozen,
    Rule,
    Step,
    SystemModel,
    expressions_of,
)
from trax_sm.commits.reads import Index, ReadRoute, plan
from trax_sm.commits.reads.deciding import Deciders, deciders_of
from trax_sm.commits.runtime.changes import ChangeSet
from trax_sm.commits.runtime.world import View
from trax_sm.commits.storage.filters import Filter
from trax_sm.commits.storage.lock import SystemLock
from trax_sm.commits.storage.tables import Table
from trax_sm.engine import Issue
from trax_sm.engine.dates import read_clock
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.results import Refusal
from trax_sm.engine.validation import CONTEXT_ROOM, Mode, SchemaCompiler, validate
from trax_sm.ir.expressions import Expression, rebuild
from trax_sm.ir.schemas import fields_of
from trax_sm.ir.values import Json, JsonObject, Path, adopt
from trax_sm.persistence.database.statements import Dialect

_GUESSES = "$guesses"


class Formula:
    """A compiled expression about a record. Call it with the record's view.

    `made` gives the shapes of the records that earlier steps of a body create, by name.
    """

    def __init__(
        self, expression: Expression, shape: str, model: SystemModel, made: Mapping[str, str] = {}
    ) -> None:
        self.shape = shape
        self.plan = plan(expression, shape, model.shapes, made)
        variables = (SUBJECT, NOW, EVERY, RECORD, _GUESSES, *made)
        self._function = Compiler().compile(_without_early_exits(self.plan.expression), variables)

    def __call__(self, subject: View, *made: View | None) -> Any:
        world = subject.world
        return self._function(subject, world.now, world, world, world.guesses, *made)


def _without_early_exits(node: Expression) -> Expression:
    """Rewrites `any` and `all` so that they do not stop early once a value has been guessed.

    A loop that runs to its end asks for the missing rows of all its items at once. One that stopped
    at the first guess would cost a query for each item.
    """
    match rebuild(node, lambda operand, _: _without_early_exits(operand)):
        case ["any", name, items, test]:
            return ["any", name, items, ["and", test, ["not", ["var", _GUESSES]]]]
        case ["all", name, items, test]:
            return ["all", name, items, ["or", test, ["var", _GUESSES]]]
        case other:
            return other


@dataclass(frozen=True, eq=False)
class WatchedCondition:
    """A condition that is tested again when a commit writes something that it reads.

    `reads` is empty if no later write can matter, as for a transient act.
    """

    what: str  # How an error names it.
    test: Formula
    reads: Mapping[ReadRoute, set[str]]


@dataclass(frozen=True, eq=False)
class CompiledNever:
    message: str
    watch: WatchedCondition
    early: bool  # Whether it is decided at the act's own commit, before any rule runs.


@dataclass(frozen=True, eq=False)
class CompiledFrozen:
    message: str | None
    watch: WatchedCondition  # Its test gives the values of a member, and None for any other record.
    values: Formula


@dataclass(frozen=True, eq=False)
class CompiledRule:
    rule: Rule
    watch: WatchedCondition
    body: Callable[[View], ChangeSet]
    deciders: Deciders

    @property
    def reacts(self) -> bool:
        """Whether commits fire it, and not only ticks."""
        return self.rule.on_commit or self.rule.after_commit

    @property
    def tracks_members(self) -> bool:
        """Whether its members are marked in the database, so that a tick can see who has left."""
        return self.rule.event == "leaving" and bool(self.rule.schedules)


class CompiledSystem:
    """Everything that is compiled once, when a system is opened.

    Attributes:
        referrers: For each shape, the references that can point at its records.
        indexes: The indexes that the system's conditions need.
        awaited: The shapes whose effects may hold up a tick's work for other records, because they
            refer to a record that decides a scheduled or after-commit rule.
    """

    def __init__(self, model: SystemModel, dialect: Dialect) -> None:
        self.model = model
        self.dialect = dialect
        self.has_schedules = any(rule.schedules for rule in model.rules)
        self.lock = SystemLock(model, dialect)
        self.tables = {n: Table(model.name, shape, dialect) for n, shape in model.shapes.items()}
        self.referrers: dict[str, list[Index]] = {name: [] for name in model.shapes}
        for name, table in self.tables.items():
            for field, target in table.references.items():
                # A transient act is not stored, so its references cannot block a deletion.
                if not table.shape.transient or model.shapes[target].transient:
                    self.referrers[target].append(Index(name, (field,)))
        checks = SchemaCompiler(model.definitions, Compiler())
        self._checks = {name: checks.compile(shape.schema) for name, shape in model.shapes.items()}
        self._field_checks = {
            (name, field): checks.compile(schema)
            for name, shape in model.shapes.items()
            for field, schema in fields_of(shape.schema).items()
        }
        self.indexes: set[Index] = set()
        self.nevers = [
            self.compile_never(never.condition.shape, never.condition.test, never.message)
            for never in model.nevers
        ]
        self.frozen = [self._frozen(frozen) for frozen in model.frozen]
        self.rules = {rule.name: self._rule(rule) for rule in model.rules}
        unattended = (r for r in self.rules.values() if r.rule.schedules or r.rule.after_commit)
        deciding = {shape for each in unattended for shape in each.deciders.shapes}
        self.awaited = {
            name
            for name, table in self.tables.items()
            if self.has_schedules and not deciding.isdisjoint(table.references.values())
        }
        for condition in (*model.refinements, *(r.condition for r in model.rules if r.schedules)):
            table = self.tables[condition.shape]
            search = Filter(condition.test, table, self.tables, read_clock(None))
            self.indexes.add(Index(condition.shape, search.index))

    def check(self, shape: str, row: JsonObject, now: str, at: Path) -> list[Issue]:
        """Validates an arriving row. If it has no issues, it gains its defaults in place."""
        references = self.tables[shape].references
        values = {k: v for k, v in row.items() if k != "id" and k not in references}
        if issues := validate(self._checks[shape], values, Mode.INPUT, now, at):
            return issues
        row.update(values)
        return [issue for name in values for issue in self._make_normal(shape, row, name, at)]

    def check_field(self, shape: str, row: JsonObject, name: str, now: str) -> list[Issue]:
        """As `check`, for the value that a record migration computed for one field."""
        issues = validate(self._field_checks[shape, name], row[name], Mode.MIGRATED, now, (name,))
        return issues or self._make_normal(shape, row, name)

    def _make_normal(self, shape: str, row: JsonObject, name: str, at: Path = ()) -> list[Issue]:
        try:
            row[name] = self.tables[shape].columns[name].normal(row[name])
        except OverflowError:
            return [Issue((*at, name), "format", "Enter a time within the years 1 to 9999 in UTC.")]
        return []

    def _written(self, rule: Rule, shape: str, values: Mapping[str, Json], now: str) -> JsonObject:
        """Validates the values that a rule writes, and returns them as they are stored."""
        row = {}
        for name, value in values.items():
            if name in self.tables[shape].references:
                row[name] = value and value.id
                continue
            row[name] = adopt(value, CONTEXT_ROOM - 1)
            issues = validate(self._field_checks[shape, name], row[name], Mode.FRESH, now, (name,))
            if issues := issues or self._make_normal(shape, row, name):
                field = ".".join(map(str, [shape, *issues[0].path]))
                message = f"The rule {rule.name} gave {field} a value that it cannot hold."
                raise Refusal("internal-error", message, tuple(issues))
        return row

    def _formula(self, expression: Expression, shape: str, made: Mapping[str, str] = {}) -> Formula:
        formula = Formula(expression, shape, self.model, made)
        self.indexes |= formula.plan.indexes
        return formula

    def _watch(
        self, what: str, shape: str, condition: Expression, *, compared: bool
    ) -> WatchedCondition:
        test = self._formula(condition, shape)
        reads = test.plan.reads if compared and not self.model.shapes[test.shape].transient else {}
        self.indexes |= {Index(r.parent.shape, r.parent_fields) for r in reads if r.parent}
        return WatchedCondition(what, test, reads)

    def compile_never(self, shape: str, test: Expression, message: str) -> CompiledNever:
        """Compiles a never of this release, or one that another release has stored."""
        watch = self._watch(f"The never {message!r}", shape, test, compared=True)
        reads = {ReadRoute(watch.test.shape): set[str]()} | watch.test.plan.reads
        steps = (step for rule in self.model.rules if rule.on_commit for step in rule.body)
        affected = any(_affects(step, *read) for step in steps for read in reads.items())
        early = self.model.shapes[watch.test.shape].transient or not affected
        return CompiledNever(message, watch, early)

    def _frozen(self, frozen: Frozen) -> CompiledFrozen:
        condition, values = frozen.condition, ["object", dict(frozen.values)]
        of_members = ["if", condition.test, values, None]
        watch = self._watch(
            f"The frozen {condition.shape}", condition.shape, of_members, compared=True
        )
        deletions = {ReadRoute(condition.shape): set[str]()}
        watch = replace(watch, reads=deletions | dict(watch.reads))
        return CompiledFrozen(frozen.message, watch, self._formula(values, condition.shape))

    def _rule(self, rule: Rule) -> CompiledRule:
        fires_on_commits = rule.event == "entering" and (rule.on_commit or rule.after_commit)
        compared = fires_on_commits or rule.event == "leaving"
        shape, test = rule.condition.shape, rule.condition.test
        watch = self._watch(f"The condition of {rule.name}", shape, test, compared=compared)
        return CompiledRule(rule, watch, self._body(rule), deciders_of(rule, self.model))

    def _body(self, rule: Rule) -> Callable[[View], ChangeSet]:
        made = {step.name: step.shape for step in rule.body if isinstance(step, Create)}
        steps = [
            (step, [self._formula(e, rule.condition.shape, made) for e in expressions_of(step)])
            for step in rule.body
        ]

        def body(subject: View) -> ChangeSet:
            world, change = subject.world, ChangeSet()
            new: dict[str, View | None] = dict.fromkeys(made)
            for step, (guard, *formulas) in steps:
                if not guard(subject, *new.values()):
                    continue
                values = [formula(subject, *new.values()) for formula in formulas]
                match step:
                    case Create():
                        given = dict(zip(step.values, values, strict=True))
                        row = self._written(rule, step.shape, given, world.now)
                        view = world.stage(step.shape, {"id": new_id(), **row})
                        change.created.append(view)
                        new[step.name] = view
                    case Assign():
                        target, value = values
                        row = self._written(rule, step.shape, {step.field: value}, world.now)
                        change.assigned.setdefault(target, {}).update(row)
                    case Delete():
                        change.deleted[values[0]] = None
            return change

        return body


def new_id() -> str:
    """A record's id. It is random, so it reveals nothing and inserts seldom share an index page."""
    return uuid4().hex


def _affects(step: Step, route: ReadRoute, fields: set[str]) -> bool:
    """Whether a rule's step could change what a condition reads on this route."""
    if step.shape != route.shape:
        return False
    if isinstance(step, Assign):
        return step.field in fields
    return isinstance(step, Delete) or route.anywhere or route.fields not in ((), ("id",))
