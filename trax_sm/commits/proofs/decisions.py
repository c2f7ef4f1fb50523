"""Kept acts that get an outcome as they arrive, so that no later commit finds one without.

Take a payout that is paid or denied by its account's balance. Of any state, one would have to fear
that two payouts still wait, and that a deposit pays both. But none waits between transactions, and
within one only the payout that began it does. That holds by induction if it holds of the stored
records, so a proof that relies on it adds a never that says so.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from trax_sm.analysis.logic.terms import any_of
from trax_sm.authoring.translation.terms import joined
from trax_sm.commits.model import Condition, Never, Rule
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.firings import possible
from trax_sm.commits.proofs.latches import Latch, lasting_latch
from trax_sm.commits.proofs.places import parts_in
from trax_sm.commits.proofs.states import some_record


@dataclass(frozen=True)
class Decision:
    """An act is `undecided` until one of the `rules` fires for it, which it does on arrival."""

    undecided: Condition
    rules: tuple[Rule, ...]

    @property
    def never(self) -> Never:
        """In the rules' own words, since a part of a condition may fail without the rest."""
        shape, names = self.undecided.shape, " or ".join(rule.name for rule in self.rules)
        test = joined("or", [rule.condition.test for rule in self.rules])
        message = f"Each {shape} must have had its outcome from {names}."
        return Never(Condition(shape, test, self.undecided.location), message)


def decisions(cascades: Cascades) -> Iterator[Decision]:
    model = cascades.model
    rules = [rule for rule in model.rules if rule.on_commit and rule.event == "entering"]
    taken: list[Rule] = []
    for rule in rules:
        shape = model.shapes[rule.condition.shape]
        arrives_alone = shape.act and not shape.transient and shape.name not in parts_in(model)
        if arrives_alone and rule not in taken and (found := _decision(rule, rules, cascades)):
            taken += found.rules
            yield found


def _decision(rule: Rule, rules: list[Rule], cascades: Cascades) -> Decision | None:
    if not Latch(rule.condition).is_closed_by(cascades.of(rule)):
        return None  # Nor is any part of it, and that is far slower to find.
    latch = lasting_latch(rule, cascades)
    if not latch.is_closed_by(cascades.of(rule)):
        return None
    if any(latch.is_opened_by(cascades.of(each)) for each in cascades.model.rules):
        return None
    shape, record = rule.condition.shape, some_record()
    state = cascades.start.obeying(cascades.checked_on_arrival(shape))
    is_undecided = latch.is_open(record, state)
    deciders = [
        each
        for each in rules
        if each.condition.shape == shape
        and not possible(state, state.member(each.condition, record), ~is_undecided)
        and latch.is_closed_by(cascades.of(each))
    ]
    is_taken_up = any_of(state.member(each.condition, record) for each in deciders)
    if not deciders or possible(state, is_undecided, ~is_taken_up):
        return None
    return Decision(latch.condition, tuple(deciders))
