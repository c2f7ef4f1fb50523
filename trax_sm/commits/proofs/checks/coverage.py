"""Proves that every transient act is answered, by a rule or by a never, in every state.

A transient act is not stored, so one that met no condition would vanish without a trace. The check
writes "no rule handles the act and no never refuses it" as one expression, and asks the solver
whether it can be true. It assumes only the constraints of fields, and those nevers that the stored
records are certain to obey.
"""

import json
from collections.abc import Iterator, Mapping
from functools import reduce

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.analysis.logic.terms import SmtTerm
from trax_sm.analysis.symbolic.comparisons import equal
from trax_sm.analysis.symbolic.constants import constant
from trax_sm.authoring.translation.terms import joined
from trax_sm.commits.model import NOW, SUBJECT, Never, Rule, SystemModel
from trax_sm.commits.proofs.acts import committable_acts, with_parts
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.example_records import RecordDescription, ShownTest
from trax_sm.commits.proofs.examples import example
from trax_sm.commits.proofs.places import read
from trax_sm.commits.proofs.reporting import cite
from trax_sm.commits.proofs.solving import possible
from trax_sm.commits.proofs.states import SymbolicState, some_record
from trax_sm.ir.expressions import Expression, free_variables
from trax_sm.ir.values import Json


def check(cascades: Cascades) -> Iterator[Finding]:
    """Yields an error for each transient act that can go unanswered."""
    model = cascades.model
    declared: list[Rule | Never] = [*model.rules, *model.nevers]
    for act in filter(cascades.is_transient, committable_acts(model)):
        shapes, record = with_parts(act, model), some_record()
        answers = [each for each in declared if each.condition.shape in shapes]
        test = ["not", ["or", _is_handled(act, model), _is_refused(act, model)]]
        state = cascades.origin.obeying(_invariants(test, act, model))
        state = state.assuming(state.alive(act, record))
        is_ignored = state.evaluate(test, act, record).holds
        if not possible(state, is_ignored):
            continue
        found = example(state, is_ignored, [ShownTest(test, act, record, "")])
        if found is None:
            problem = f"There may be no answer to {act} in some state: the solver cannot tell."
        elif decisive := _decisive(found, state, act, record, is_ignored):
            problem = f"There is no answer to {act} when {_in_words(decisive)}."
        else:
            problem = f"There is no answer to {act}."
        yield Finding(
            "coverage",
            "error",
            problem,
            (Subject(act, model.shapes[act].location), *map(cite, answers)),
            found or {},
            f"Add a rule for that case, or refuse it with never({act}, condition, message). "
            "A condition together with `not` the same condition is always complete.",
        )


def _is_handled(shape: str, model: SystemModel, within: tuple[str, ...] = ()) -> Expression:
    """The test that a rule fires for the subject, or that it has parts and each is handled."""
    if shape in within:  # A shape that nests in itself needs a rule of its own at this depth.
        return _either(*_tests(model.rules, shape))
    some: list[Expression] = []
    each: list[Expression] = []
    for items, part in _parts(shape, model):
        some.append(["any", SUBJECT, items, True])
        each.append(["all", SUBJECT, items, _is_handled(part, model, (*within, shape))])
    return _either(*_tests(model.rules, shape), joined("and", [_either(*some), *each]))


def _is_refused(shape: str, model: SystemModel, within: tuple[str, ...] = ()) -> Expression:
    """The test that a never refuses the subject, or any of its parts."""
    by_parts = (
        ["any", SUBJECT, items, _is_refused(part, model, (*within, shape))]
        for items, part in _parts(shape, model)
        if shape not in within
    )
    return _either(*_tests(model.nevers, shape), *by_parts)


def _either(*tests: Expression) -> Expression:
    return joined("or", [*tests, False])


def _tests(answers: tuple[Rule | Never, ...], shape: str) -> list[Expression]:
    return [each.condition.test for each in answers if each.condition.shape == shape]


def _parts(shape: str, model: SystemModel) -> Iterator[tuple[Expression, str]]:
    """For each list of parts, the expression that reads it and the shape of its items."""
    for each in model.shapes[shape].inverses.values():
        yield ["get", ["var", SUBJECT], each.name], each.shape


def _invariants(test: Expression, act: str, model: SystemModel) -> list[Never]:
    """The nevers that the stored records obey, over the shapes that the test reads.

    A never that reads the clock is left out, since time may have broken it since it was checked.
    """
    shapes = {place.shape for place in read(test, act, model)}
    return [
        never
        for never in model.nevers
        if never.condition.shape in shapes
        and not model.shapes[never.condition.shape].transient
        and NOW not in free_variables(never.condition.test)
    ]


def _decisive(
    values: Mapping[str, Json], state: SymbolicState, act: str, record: SmtTerm, is_ignored: SmtTerm
) -> Mapping[str, Json]:
    """Trims an example to the values that explain why the act is unanswered.

    A field is dropped if the act would stay unanswered whatever value that field had.
    """
    pins = {}
    for path, value in values.items():
        steps = path.split(".")
        if all(map(str.isidentifier, steps)) and not isinstance(value, RecordDescription):
            field = reduce(lambda owner, name: owner.field(name), steps, state.record(act, record))
            pins[path] = equal(field, constant(value))
    needed = dict(values)
    for path in reversed(pins):
        rest = [pins[other] for other in needed if other != path and other in pins]
        if possible(state, *rest) and not possible(state, *rest, ~is_ignored):
            del needed[path]
    return needed


def _in_words(values: Mapping[str, Json]) -> str:
    """An example as part of a sentence, such as `auction.status is "paused" and cents is 0`."""

    def phrase(name: str, value: Json) -> str:
        if value is None or value == []:
            return f"{name} is {'absent' if value is None else 'empty'}"
        words = (
            value if isinstance(value, RecordDescription) else json.dumps(value, ensure_ascii=False)
        )
        return f"{name} is {words}"

    return " and ".join(phrase(*each) for each in values.items())
