"""Finds the shapes of the records whose changing state decides what a rule does.

A rule on `Seat` that tests `not seat.contract.paid` is decided by a `Contract`. Other seats share
that contract, so the outcome of a charge for one of them may decide whether the next is charged.
"""

from collections.abc import Iterator
from typing import NamedTuple

from trax_sm.commits.model import Assign, Create, Delete, Rule, SystemModel
from trax_sm.commits.reads.planner import plan
from trax_sm.commits.reads.routes import ReadRoute


class Deciders(NamedTuple):
    """What a rule's condition and its `if` tests read, of the things that a commit can change.

    Attributes:
        subject: Whether they read any such thing, whether it is in the subject or beyond it.
        shapes: The shapes of the further records that have such a thing, or that lead to one.
    """

    subject: bool
    shapes: frozenset[str]


def deciders_of(rule: Rule, model: SystemModel) -> Deciders:
    made = {step.name: step.shape for step in rule.body if isinstance(step, Create)}
    tests = ["list", rule.condition.test, *(step.guard for step in rule.body)]
    reads = plan(tests, rule.condition.shape, model.shapes, made).reads
    changing = [route for route, fields in reads.items() if _can_change(route, fields, model)]
    shapes = {shape for route in changing for shape in _shapes_on(route, model)}
    for route in changing:
        if route.anywhere:  # A search with no key may be tied to a record by any reference.
            shapes.update(_targets(route.shape, tuple(reads[route]), model))
    return Deciders(bool(changing), frozenset(shapes))


def _can_change(route: ReadRoute, fields: set[str], model: SystemModel) -> bool:
    steps = (step for rule in model.rules for step in rule.body if step.shape == route.shape)
    return route.reaches_new_records or any(
        isinstance(step, Delete) or (isinstance(step, Assign) and step.field in fields)
        for step in steps
    )


def _shapes_on(route: ReadRoute, model: SystemModel) -> Iterator[str]:
    """The shapes that a route passes after its subject, and those of the records it joins on."""
    if route.parent or route.anywhere:
        yield route.shape
    if route.parent:
        yield from _targets(route.parent.shape, route.parent_fields, model)
        yield from _shapes_on(route.parent, model)


def _targets(shape: str, names: tuple[str, ...], model: SystemModel) -> list[str]:
    fields = model.shapes[shape].fields.values()
    return [field.target for field in fields if field.target and field.name in names]
