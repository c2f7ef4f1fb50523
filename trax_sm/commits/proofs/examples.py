"""Finds an example for a finding: a few records on which the conditions involved really hold.

The solver's own solution may be impossible, since it knows some operators only roughly. So an
example is shown only after the engine has run the conditions on it and found them true.
"""

from collections.abc import Sequence
from dataclasses import replace

from trax_sm.analysis.examples.sketches import Sketcher, texts_for
from trax_sm.analysis.findings import Finding
from trax_sm.analysis.logic.solver import SolverResult, search
from trax_sm.analysis.logic.terms import ZERO, SmtTerm, all_of, literal
from trax_sm.analysis.symbolic.dates import CLOCK_SCHEMA
from trax_sm.commits.proofs.example_records import ExampleRecords, ShownTest
from trax_sm.commits.proofs.fields import schema_of
from trax_sm.commits.proofs.firings import SymbolicFiring, is_due
from trax_sm.commits.proofs.places import read
from trax_sm.commits.proofs.states import SymbolicState
from trax_sm.ir.expressions import free_variables
from trax_sm.ir.values import Json

_SIZES = (1, 2, 4)  # The most records that one shape may have, in each search in turn.


def example(
    state: SymbolicState, claim: SmtTerm, shown: Sequence[ShownTest]
) -> dict[str, Json] | None:
    """Searches for records that make the claim true, and for which each of `shown` holds.

    It returns the values that those tests read, under the author's names, such as `auction.status`.
    It returns None if the engine confirms no such records.
    """
    claim &= state.given
    model, now = state.model, state.now
    places = {p for each in shown for p in read(each.test, each.shape, model)}
    schemas = {
        place: schema_of(shape.fields[place.field], shape)
        for place in sorted(places)
        if place.is_field and not (shape := model.shapes[place.shape]).fields[place.field].target
    }
    valid = (state.origin.schemas.admits(s, state.stored(p, ZERO)) for p, s in schemas.items())
    texts = texts_for(claim & all_of(valid))  # `valid` adds texts that suit each field's format.
    for size in _SIZES:
        sketcher = Sketcher(state.origin.schemas, texts, size, loose=size > 2)
        sketches = {
            (place, number): sketcher.sketch(schema, state.stored(place, literal(number)))
            for place, schema in schemas.items()
            for number in range(size)
        }
        clock = sketcher.sketch(CLOCK_SCHEMA, now)
        bounds = [span.between(0, size) for span in state.origin.spans.values()]
        fits = all_of(each.fits for each in (clock, *sketches.values()))
        if found := search(claim, fits, *bounds, unroll=size):
            records = ExampleRecords(state, found, sketches, size, clock.read(found))
            if all(map(records.confirms, shown)):
                return records.example()
    return None


def example_of(state: SymbolicState, claim: SmtTerm, *firings: SymbolicFiring) -> dict[str, Json]:
    """An example in which these firings are due, or an empty one if none is confirmed."""
    shown: list[ShownTest] = []
    for firing in firings:
        test, shape = firing.rule.condition.test, firing.rule.condition.shape
        if firing.rule.event != "deleted":
            prefix = f"{'another ' * any(each.shape == shape for each in shown)}{shape}."
            due = test if firing.rule.event == "entering" else ["not", test]
            shown.append(ShownTest(due, shape, firing.subject, prefix))
            claim &= is_due(firing.rule, firing.subject, state)
    reads = any(free_variables(each.test) for each in shown)
    return (reads and example(state, claim, shown)) or {}


def with_example(
    finding: Finding,
    result: SolverResult,
    state: SymbolicState,
    claim: SmtTerm,
    *firings: SymbolicFiring,
) -> Finding:
    """Adds an example to a finding, given the solver's `result` for the claim behind it.

    If the solver met its limit, there is no example, and the finding is made to say that it may be
    a false alarm.
    """
    if result.solution:
        return replace(finding, example=example_of(state, claim, *firings))
    return replace(
        finding,
        problem=f"{finding.problem} The solver cannot tell, so this may be a false alarm.",
        remedy=f"{finding.remedy} Simpler conditions help the solver, and after_commit=True "
        "takes a rule on a kept shape out of the transaction, where no other rule can race it.",
    )
