"""Finds kept acts that always get their outcome on arrival, so that none is ever left waiting.

Take a payout that one rule pays and another denies, according to its account's balance. In an
arbitrary state two payouts could still be waiting, and one deposit could fire both, so the checks
would refuse the system. But in truth no payout waits between transactions, and within a transaction
only the payout that began it does.

That holds by induction. Every new act gets its outcome before its transaction closes, and no rule
takes an outcome away. The base case is that the stored records obey it already. So a proof that
relies on a decision adds a never, which `open` checks against the stored records.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from trax_sm.analysis.logic.terms import any_of
from trax_sm.authoring.translation.terms import joined
from trax_sm.commits.model import Condition, Never, Rule
from trax_sm.commits.proofs.acts import part_shapes
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.latches import Latch, lasting_latch
from trax_sm.commits.proofs.solving import possible
from trax_sm.commits.proofs.states import some_record


@dataclass(frozen=True)
class Decision:
    """A kept act meets `undecided` only until one of the `rules` fires, as it does on arrival."""

    undecided: Condition
    rules: tuple[Rule, ...]

    @property
    def never(self) -> Never:
        """The never that states this of the stored records.

        It joins the rules' whole conditions, and does not use `undecided`. That is made of parts of
        a condition, which may have a fault when they are evaluated without the rest.
        """
        shape, names = self.undecided.shape, " or ".join(rule.name for rule in self.rules)
        test = joined("or", [rule.condition.test for rule in self.rules])
        message = f"Each {shape} must have had its outcome from {names}."
        return Never(Condition(shape, test, self.undecided.location), message)


def decisions(cascades: Cascades) -> Iterator[Decision]:
    """The decisions that can be proved of a system. No rule is in more than one."""
    model = cascades.model
    rules = [rule for rule in model.rules if rule.on_commit and rule.event == "entering"]
    taken: list[Rule] = []
    for rule in rules:
        shape = model.shapes[rule.condition.shape]
        arrives_alone = shape.act and not shape.transient and shape.name not in part_shapes(model)
        if arrives_alone and rule not in taken and (found := _decision(rule, rules, cascades)):
            taken += found.rules
            yield found


def _decision(rule: Rule, rules: list[Rule], cascades: Cascades) -> Decision | None:
    """The decision that `rule` is part of, if there is one.

    The rule must close a latch that no rule opens. Whenever that latch is open, the condition of
    some rule that closes it must hold.
    """
    if not Latch(rule.condition).is_closed_by(cascades.commit_of(rule)):
        return None  # Then it closes no part of the condition, which is far slower to find out.
    latch = lasting_latch(rule, cascades)
    if not latch.is_closed_by(cascades.commit_of(rule)):
        return None
    if any(latch.is_opened_by(cascades.commit_of(each)) for each in cascades.model.rules):
        return None
    shape, record = rule.condition.shape, some_record()
    state = cascades.origin.obeying(cascades.checked_on_arrival(shape))
    is_undecided = latch.is_open(record, state)
    deciders = [
        each
        for each in rules
        if each.condition.shape == shape
        and not possible(state, state.member(each.condition, record), ~is_undecided)
        and latch.is_closed_by(cascades.commit_of(each))
    ]
    is_taken_up = any_of(state.member(each.condition, record) for each in deciders)
    if not deciders or possible(state, is_undecided, ~is_taken_up):
        return None
    return Decision(latch.condition, tuple(deciders))
