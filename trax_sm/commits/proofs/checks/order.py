"""Proves that a transaction leaves the same records in whatever order its siblings fire.

Any order can be reached from any other by swapping neighbouring rivals. So it is enough to prove
that each such swap changes nothing. Given that the two do not write the same thing, which
`one-writer` proves, a swap changes nothing if:

- neither firing changes a value that the other's body works out;
- together they fire each other rule equally often, whichever of them runs first;
- they do not both add a record to a list whose order is read.
"""

from collections.abc import Iterator
from itertools import product

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.analysis.logic.solver import SolverResult
from trax_sm.analysis.logic.terms import SmtTerm, any_of, ite
from trax_sm.analysis.symbolic.comparisons import equal
from trax_sm.commits.model import Create, Rule, expressions_of
from trax_sm.commits.proofs.cascades import Cascades, RivalPair
from trax_sm.commits.proofs.examples import with_example
from trax_sm.commits.proofs.firings import SymbolicFiring, collision, fires
from trax_sm.commits.proofs.later_states import AfterWrites
from trax_sm.commits.proofs.ordered_lists import ordered_lists
from trax_sm.commits.proofs.places import place_of, read, read_by_body, written
from trax_sm.commits.proofs.reporting import cite
from trax_sm.commits.proofs.solving import ask
from trax_sm.commits.proofs.states import SymbolicState, some_record


def check(cascades: Cascades) -> Iterator[Finding]:
    """Yields an error for each pair of rules whose order can matter."""
    model = cascades.model
    writes = {rule.name: written([rule]) for rule in model.rules}
    reads = {rule.name: read_by_body(rule, model) for rule in model.rules}
    lists = list(ordered_lists(model))
    reported: set[frozenset[str]] = set()

    def watchers(one: Rule, other: Rule) -> list[Rule]:
        """The rules whose condition reads something that each of the two writes."""
        return [
            rule
            for rule in model.rules
            if (rule.on_commit or rule.after_commit or rule.event == "leaving")
            and not cascades.is_transient(rule.condition.shape)
            and all(writes[each.name] & cascades.watches[rule.name] for each in (one, other))
        ]

    def findings(swap: _Swap) -> Iterator[Finding]:
        for reader, writer in ((swap.one, swap.other), (swap.other, swap.one)):
            if reads[reader.rule.name] & writes[writer.rule.name]:
                yield from swap.changes_body(reader, writer)
        for rule in watchers(swap.one.rule, swap.other.rule):
            yield from swap.changes_firings(rule)
        for shape, field, subject in lists:
            yield from swap.changes_list(shape, field, subject)

    def matters(one: Rule, other: Rule) -> bool:
        """Whether the two rules touch enough of the same places for the solver to be asked."""
        mine, theirs = writes[one.name], writes[other.name]
        return {one.name, other.name} not in reported and bool(
            mine & reads[other.name]
            or theirs & reads[one.name]
            or watchers(one, other)
            or any(place.shape == each.shape for place in mine & theirs for each in lists)
        )

    for rivals in cascades.rival_pairs(matters):
        rules = rivals.one.rule, rivals.other.rule
        if matters(*rules) and (finding := next(findings(_Swap(rivals)), None)):
            reported.add(frozenset(rule.name for rule in rules))
            yield finding


class _Swap:
    """Two rivals to run in both orders. It assumes no collision, as `one-writer` finds those."""

    def __init__(self, rivals: RivalPair) -> None:
        self.one, self.other, self._cause = rivals.one, rivals.other, rivals.cause
        pairs = product(self.one.writes, self.other.writes)
        self._state = rivals.state.assuming(*(~collision(*pair) for pair in pairs))

    def changes_body(self, reader: SymbolicFiring, writer: SymbolicFiring) -> Iterator[Finding]:
        """Finds the steps of `reader` that work out other values once `writer` has run."""
        rule, before = reader.rule, self._state
        after = AfterWrites(before, writer.writes)
        steps = zip(
            rule.body, reader.evaluate_body(before), reader.evaluate_body(after), strict=True
        )
        for step, first, second in steps:
            (guard, *_), pairs = first, list(zip(first, second, strict=True))
            changes = [~a.mistake.eq(b.mistake) | ~equal(a.value, b.value) for a, b in pairs]
            differs = changes[0] | (guard.value.truth & any_of(changes[1:]))
            if (result := ask(after, differs)).impossible:
                continue
            places = read(["list", *expressions_of(step)], rule.condition.shape, before.model, rule)
            cause = next(
                (s for s in writer.rule.body if place_of(s) in places), writer.rule.body[0]
            )
            who = "another of its firings" if writer.rule is rule else writer.rule.name
            yield self._error(
                result,
                f"{rule.name} reads {place_of(cause)}, which {who} can change before or after "
                f"it, since both follow from {self._cause}.",
                (cite(rule, step), cite(writer.rule, cause)),
                after.given & differs,
                "Do both in one rule, whose body reads everything first. To read the settled "
                "value, fire this rule with after_commit=True on a kept record.",
            )

    def changes_firings(self, rule: Rule) -> Iterator[Finding]:
        """Yields a finding if a third rule can fire more often in one order.

        A fault in that rule's condition ends the transaction, so it must also not arise in one
        order only.
        """
        record, start, condition = some_record(), self._state, rule.condition
        ones, others = AfterWrites(start, self.one.writes), AfterWrites(start, self.other.writes)
        end, swapped = AfterWrites(ones, self.other.writes), AfterWrites(others, self.one.writes)

        def count(middle: SymbolicState, end: SymbolicState) -> SmtTerm:
            first, second = fires(rule, record, start, middle), fires(rule, record, middle, end)
            return ite(first, 1, 0) + ite(second, 1, 0)

        def fails(state: SymbolicState) -> SmtTerm:
            evaluation = state.evaluate(condition.test, condition.shape, record)
            return state.alive(condition.shape, record) & evaluation.mistake

        differs = ~count(ones, end).eq(count(others, end))
        differs |= ~fails(start) & ~fails(end) & ~fails(ones).eq(fails(others))
        if not (result := ask(end, swapped.given, differs)).impossible:
            yield self._error(
                result,
                f"Whether {rule.name} fires can depend on {self._which} runs first, since both "
                f"follow from {self._cause} and change what its condition reads.",
                (cite(rule), cite(self.one.rule), cite(self.other.rule)),
                end.given & swapped.given & differs,
                "Make those writes in one rule, so that they happen together. Or let them move the "
                "condition one way only, as with Field(ge=0) on what it adds up.",
            )

    def changes_list(self, shape: str, field: str | None, reader: Subject) -> Iterator[Finding]:
        """Yields a finding if both rivals can add a record to the same ordered list."""
        for mine, theirs in product(self.one.writes, self.other.writes):
            if not all(
                isinstance(w.step, Create) and w.step.shape == shape for w in (mine, theirs)
            ):
                continue
            both = mine.happens & theirs.happens
            if field:
                both &= equal(mine.values[field], theirs.values[field])
            if not (result := ask(self._state, both)).impossible:
                yield self._error(
                    result,
                    f"The order of {shape} records is read, and it can depend on {self._which} "
                    f"runs first, since both follow from {self._cause}.",
                    (reader, cite(self.one.rule, mine.step), cite(self.other.rule, theirs.step)),
                    both,
                    "Pick the record by its fields, not its position, or create both in one rule.",
                )

    @property
    def _which(self) -> str:
        one, other = self.one.rule.name, self.other.rule.name
        return f"which firing of {one}" if one == other else f"which of {one} and {other}"

    def _error(
        self,
        result: SolverResult,
        problem: str,
        subjects: tuple[Subject, ...],
        claim: SmtTerm,
        remedy: str,
    ) -> Finding:
        finding = Finding("order", "error", problem, tuple(dict.fromkeys(subjects)), remedy=remedy)
        return with_example(finding, result, self._state, claim, self.one, self.other)
