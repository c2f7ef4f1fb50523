"""What is read and written, by shape and field alone. It spares the solver most questions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from trax_sm.commits.model import Assign, Condition, Create, Rule, Step, SystemModel, expressions_of
from trax_sm.commits.reads import plan
from trax_sm.ir.expressions import Expression

CREATED, DELETED = "$created", "$deleted"


class Place(NamedTuple):
    """A field of a shape, or with CREATED or DELETED, which of its records there are."""

    shape: str
    field: str

    @property
    def is_field(self) -> bool:
        return self.field not in (CREATED, DELETED)

    def __str__(self) -> str:
        return f"{self.shape}.{self.field}" if self.is_field else f"the records of {self.shape}"


Places: TypeAlias = frozenset[Place]


def place_of(step: Step) -> Place:
    if isinstance(step, Assign):
        return Place(step.shape, step.field)
    return Place(step.shape, CREATED if isinstance(step, Create) else DELETED)


def written(rules: Iterable[Rule]) -> Places:
    return frozenset(place_of(step) for rule in rules for step in rule.body)


def read(
    expression: Expression, shape: str, model: SystemModel, rule: Rule | None = None
) -> Places:
    """Give the `rule` for an expression of its body, which may name the records that it creates."""
    made = {step.name: step.shape for step in rule.body if isinstance(step, Create)} if rule else {}
    places = set()
    for route, fields in plan(expression, shape, model.shapes, made).reads.items():
        places |= {Place(route.shape, field) for field in fields - {"id"}}
        if route.anywhere or route.parent:
            places.add(Place(route.shape, DELETED))
        if route.anywhere or route.fields not in ((), ("id",)):
            places.add(Place(route.shape, CREATED))
    return frozenset(places)


def read_by_body(rule: Rule, model: SystemModel) -> Places:
    expressions = [each for step in rule.body for each in expressions_of(step)]
    return read(["list", *expressions], rule.condition.shape, model, rule)


def watched(condition: Condition, model: SystemModel) -> Places:
    """Where a write can change which records meet the condition."""
    shape = condition.shape
    return read(condition.test, shape, model) | {Place(shape, CREATED), Place(shape, DELETED)}


def unnoticed(model: SystemModel) -> Places:
    """The creations that no firing can be affected by, such as those of a log's entries."""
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


def family(act: str, model: SystemModel) -> list[str]:
    """The act's shape, and then those of its parts at any depth."""
    shapes = [act]
    for shape in shapes:
        shapes += [part for part in dict.fromkeys(_parts(shape, model)) if part not in shapes]
    return shapes


def acts(model: SystemModel) -> list[str]:
    """The shapes that can be committed. A transient part arrives only inside its act."""
    shapes, parts = model.shapes.values(), parts_in(model)
    return [s.name for s in shapes if s.act and not (s.transient and s.name in parts)]


def parts_in(model: SystemModel) -> set[str]:
    """The shapes whose records can arrive inside an act."""
    return {part for shape in model.shapes for part in _parts(shape, model)}


def _parts(shape: str, model: SystemModel) -> Iterator[str]:
    return (each.shape for each in model.shapes[shape].inverses.values() if each.parts)
