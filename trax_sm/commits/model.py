"""A commit system's IR, as frozen dataclasses. The proofs reason about it and the runtime runs it.

Its expressions are those of a machine's IR, with properties, refinements, helper functions and
local names inlined. A record is a value that equals only itself. `["get", record, name]` gives its
`id`, a stored field or an inverse. A reference gives a record or null, and an inverse gives a list
of records, oldest first.

The free variables are SUBJECT, NOW, EVERY, and in a rule's body the `name` of each earlier Create.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as defaulted
from typing import Any, Literal, TypeAlias

from trax_sm.analysis.findings import Finding
from trax_sm.authoring.models import types as t
from trax_sm.commits.migrations import MigrationStep
from trax_sm.commits.timetables import Timetable
from trax_sm.ir.errors import Location
from trax_sm.ir.expressions import Expression
from trax_sm.ir.schemas import Definitions, Schema

SUBJECT = "self"  # The record that a condition tests, or that a rule fired for.
NOW = "now"  # The transaction's clock.
EVERY = "$every"  # `["get", ["var", EVERY], shape]` is all of a shape's records, oldest first.
RECORD = "$record"  # Only in `find`: `["index", ["var", RECORD], ["list", shape, id]]`.

_KINDS: dict[t.Type, str] = {
    t.STR: "text",
    t.INT: "integer",
    t.FLOAT: "number",
    t.BOOL: "boolean",
    t.DATE: "date",
    t.DATETIME: "datetime",
    t.TIME: "text",
    t.URL: "text",
    t.UUID: "uuid",
}


@dataclass(frozen=True)
class Field:
    """A stored field of a shape. If it has a `target`, it refers to a record of that shape."""

    name: str
    type: t.Type
    target: str | None
    location: Location | None

    @property
    def optional(self) -> bool:
        return t.NONE in t.members(self.type)

    @property
    def kind(self) -> str:
        """The kind of column that holds it: "reference", a kind of scalar, or "json"."""
        present = t.widen(t.on_wire(t.without_none(self.type)))
        return "reference" if self.target else _KINDS.get(present, "json")


@dataclass(frozen=True)
class Inverse:
    """A list of the records of `shape` whose reference `field` points at the list's owner.

    With `parts`, those records arrive inside the owner's act.
    """

    name: str
    shape: str
    field: str
    parts: bool
    location: Location | None


@dataclass(frozen=True)
class ShapeModel:
    """One shape. `schema` has the constraints and defaults of its fields, except references."""

    name: str
    cls: type[Any]
    act: bool
    transient: bool
    fields: Mapping[str, Field]
    inverses: Mapping[str, Inverse]
    schema: Schema
    location: Location | None


@dataclass(frozen=True)
class Condition:
    """The records of `shape` for which `test` holds. For a bare shape, `test` is True."""

    shape: str
    test: Expression
    location: Location


@dataclass(frozen=True)
class Never:
    """Refuses, with `message`, a commit that would leave a record meeting the condition."""

    condition: Condition
    message: str


@dataclass(frozen=True)
class Frozen:
    """Protects the records that met the condition when a transaction began.

    The transaction may not delete one, or change its `values`, which are fields, lists and
    properties by name.
    """

    condition: Condition
    values: Mapping[str, Expression]
    message: str | None


@dataclass(frozen=True)
class Create:
    """Creates a record, which later steps see as `name`. `values` has every stored field."""

    guard: Expression
    shape: str
    values: Mapping[str, Expression]
    name: str
    location: Location


@dataclass(frozen=True)
class Assign:
    """Sets `field` of `target`, a record of `shape`. If a body does so twice, the later wins."""

    guard: Expression
    shape: str
    target: Expression
    field: str
    value: Expression
    location: Location


@dataclass(frozen=True)
class Delete:
    """Deletes `target`, a record of `shape`."""

    guard: Expression
    shape: str
    target: Expression
    location: Location


# A step happens if its guard holds: the `if` tests on the way to it, or True. Every expression of
# a body reads the state as it was before the body, and then all of the steps land as one commit.
Step: TypeAlias = Create | Assign | Delete
Event: TypeAlias = Literal["entering", "leaving", "deleted"]


@dataclass(frozen=True)
class Rule:
    """A body to run when a record enters or leaves a condition, or is deleted.

    `name` is unique in its system. At most one of `on_commit` and `after_commit` is set. The
    condition of a rule on deletion is tested in the state just before the deletion.
    """

    name: str
    event: Event
    condition: Condition
    on_commit: bool
    after_commit: bool
    schedules: tuple[str, ...]
    body: tuple[Step, ...]
    location: Location


@dataclass(frozen=True)
class SystemModel:
    """A whole system, in declared order. The shapes' schemas refer to `definitions`."""

    name: str
    shapes: Mapping[str, ShapeModel]
    definitions: Definitions
    refinements: tuple[Condition, ...]
    nevers: tuple[Never, ...]
    rules: tuple[Rule, ...]
    zone: str | None
    frozen: tuple[Frozen, ...]
    version: int = 1
    migrations: tuple[MigrationStep, ...] = ()
    effects: tuple[str, ...] = ()
    timetables: Mapping[str, Timetable] = defaulted(default_factory=dict)
    location: Location | None = None


@dataclass(frozen=True)
class Verdict:
    """What the proofs found. They hold only if the runtime also enforces these extra `nevers`."""

    findings: tuple[Finding, ...]
    nevers: tuple[Never, ...] = ()

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity != "warning"]


def expressions_of(step: Step) -> list[Expression]:
    """Every expression of a step, starting with its guard."""
    match step:
        case Create():
            return [step.guard, *step.values.values()]
        case Assign():
            return [step.guard, step.target, step.value]
        case Delete():
            return [step.guard, step.target]
