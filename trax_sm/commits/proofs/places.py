"""Which fields of which shapes a rule reads and writes, whatever the records.

This needs no solver. If one rule writes nothing that another reads, the two cannot affect each
other, and that settles most of the questions that a check would have to ask.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from trax_sm.commits.model import Assign, Condition, Create, Rule, Step, SystemModel, expressions_of
from trax_sm.commits.reads import plan
from trax_sm.ir.expressions import Expression

CREATED, DELETED = "$created", "$deleted"


class Place(NamedTuple):
    """Something that can be read or written: one field of a shape, in any of its records.

    In place of a field's name, CREATED stands for creating a record of the shape, and DELETED for
    deleting one. A search reads those places, since its result depends on which records exist.
    """

    shape: str
    field: str

    @property
    def is_field(self) -> bool:
        return self.field not in (CREATED, DELETED)

    def __str__(self) -> str:
        return f"{self.shape}.{self.field}" if self.is_field else f"the records of {self.shape}"


Places: TypeAlias = frozenset[Place]


def place_of(step: Step) -> Place:
    """The place that a step of a rule's body writes."""
    if isinstance(step, Assign):
        return Place(step.shape, step.field)
    return Place(step.shape, CREATED if isinstance(step, Create) else DELETED)


def written(rules: Iterable[Rule]) -> Places:
    """The places that any of these rules write."""
    return frozenset(place_of(step) for rule in rules for step in rule.body)


def read(
    expression: Expression, shape: str, model: SystemModel, rule: Rule | None = None
) -> Places:
    """The places that an expression reads, when its subject is a record of `shape`.

    For an expression in a rule's body, give the `rule`, since the expression may name the records
    that the body creates.
    """
    made = {step.name: step.shape for step in rule.body if isinstance(step, Create)} if rule else {}
    places = set()
    for route, fields in plan(expression, shape, model.shapes, made).reads.items():
        places |= {Place(route.shape, field) for field in fields - {"id"}}
        if route.anywhere or route.parent:
            places.add(Place(route.shape, DELETED))
        if route.reaches_new_records:
            places.add(Place(route.shape, CREATED))
    return frozenset(places)


def read_by_body(rule: Rule, model: SystemModel) -> Places:
    """The places that any step of the rule's body reads."""
    expressions = [each for step in rule.body for each in expressions_of(step)]
    return read(["list", *expressions], rule.condition.shape, model, rule)


def watched(condition: Condition, model: SystemModel) -> Places:
    """The places at which a write can change which records meet the condition."""
    shape = condition.shape
    return read(condition.test, shape, model) | {Place(shape, CREATED), Place(shape, DELETED)}


def unread_creations(model: SystemModel) -> Places:
    """The CREATED places that no firing can be affected by, such as a log's entries.

    A shape is left out if any rule reads or watches its records, if a reference can point to it, or
    if a deletion could leave one of its required references dangling.
    """
    noticed: set[Place] = set()
    for rule in model.rules:
        noticed |= watched(rule.condition, model) | read_by_body(rule, model)
    writes = written(model.rules)
    for shape in model.shapes.values():
        for field in shape.fields.values():
            if field.target:
                noticed.add(Place(field.target, CREATED))
                if not field.optional and Place(field.target, DELETED) in writes:
                    noticed.add(Place(shape.name, CREATED))
    return frozenset(Place(shape, CREATED) for shape in model.shapes) - noticed
