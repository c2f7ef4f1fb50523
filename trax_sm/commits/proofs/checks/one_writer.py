"""Proves that no write in a transaction is silently lost to another.

It looks for three things:

- Two rivals that assign one field of one record, or of which one deletes the record that the other
  writes. The result would depend on which ran first.
- A rule that assigns what an earlier rule in its own chain assigned. This is allowed if its
  condition reads a field that the earlier rule assigned. It is then a response to that write, as
  when a status moves through several stages.
- A body that assigns one field twice, where the second value reads that field. A body reads
  everything before it writes, so the second value would not build on the first.

In each case the solver must prove that the two writes never have the same record as their target,
or never both happen.
"""

from collections.abc import Iterator
from itertools import combinations, product

from trax_sm.analysis.findings import Finding
from trax_sm.commits.model import Assign, Rule, Step
from trax_sm.commits.proofs.cascades import Cascades, RivalPair
from trax_sm.commits.proofs.examples import example_of, with_example
from trax_sm.commits.proofs.firings import collision, could_collide
from trax_sm.commits.proofs.places import place_of, read, written
from trax_sm.commits.proofs.reporting import cite
from trax_sm.commits.proofs.solving import ask, possible
from trax_sm.commits.proofs.states import some_record


def check(cascades: Cascades) -> Iterator[Finding]:
    """Yields an error for each pair of rules, and each body, that can lose a write."""
    reported: set[frozenset[str]] = set()

    def matters(one: Rule, other: Rule) -> bool:
        is_new = {one.name, other.name} not in reported
        return is_new and any(could_collide(*steps) for steps in product(one.body, other.body))

    for rivals in cascades.rival_pairs(matters):
        if matters(rivals.one.rule, rivals.other.rule) and (finding := _between_rivals(rivals)):
            reported.add(frozenset({rivals.one.rule.name, rivals.other.rule.name}))
            yield finding
    for rule in cascades.model.rules:
        if finding := _lost_in_body(rule, cascades):
            yield finding
        for later in cascades.cascade(*cascades.children(rule)):
            if matters(rule, later) and (finding := _overwritten(rule, later, cascades)):
                yield finding


def _between_rivals(rivals: RivalPair) -> Finding | None:
    """The finding for the first two writes of these rivals that can collide, if any can."""
    one, other = rivals.one, rivals.other
    for mine, theirs in product(one.writes, other.writes):
        both = collision(mine, theirs)
        if (result := ask(rivals.state, both)).impossible:
            continue
        what = _what(mine.step, theirs.step)
        if one.rule is other.rule:
            problem = f"{one.rule.name} can fire twice after {rivals.cause}, and {what}."
            remedy = (
                "Write it once, in a rule on the act or on the record that is written. "
                "For a total, create a record in each firing and add them up in a property."
            )
        else:
            problem = (
                f"{one.rule.name} and {other.rule.name} can both fire after "
                f"{rivals.cause}, and {what}."
            )
            remedy = "Make their conditions exclude each other, or do both in one rule."
        subjects = dict.fromkeys([cite(one.rule, mine.step), cite(other.rule, theirs.step)])
        finding = Finding("one-writer", "error", problem, tuple(subjects), remedy=remedy)
        return with_example(finding, result, rivals.state, both, one, other)
    return None


def _overwritten(rule: Rule, later: Rule, cascades: Cascades) -> Finding | None:
    """A finding if `rule` leads to `later`, which can blindly assign the same field again."""
    assigned = {place for place in written([rule]) if place.is_field}
    if assigned & cascades.watches[later.name] or not assigned & written([later]):
        return None
    kind = cascades.commit_of(rule)
    assert kind.firing
    for child in cascades.children(rule):
        for firing in cascades.descendants(kind.commit.firing(child, some_record()), later):
            for mine, theirs in product(kind.firing.writes, firing.writes):
                both_assign = mine.values and theirs.values
                if both_assign and possible(firing.state, collision(mine, theirs)):
                    place = place_of(mine.step)
                    return Finding(
                        "one-writer",
                        "error",
                        f"{rule.name} assigns {place} and leads to {later.name}, which assigns it "
                        "again in the same transaction.",
                        (cite(later, theirs.step), cite(rule, mine.step)),
                        remedy=f"Assign it in one of them, or test {place.field} in the "
                        f"condition of {later.name}.",
                    )
    return None


def _lost_in_body(rule: Rule, cascades: Cascades) -> Finding | None:
    """A finding if the body can assign one field twice, and so lose the first value.

    A transfer from an account to itself does that: the credit reads the balance as it was before
    the debit.
    """
    firing, model = cascades.any_firing(rule), cascades.model
    for first, second in combinations(firing.writes, 2):
        step, place = second.step, place_of(second.step)
        if not isinstance(step, Assign) or place_of(first.step) != place:
            continue
        if place not in read(step.value, rule.condition.shape, model, rule):
            continue
        if possible(firing.state, lost := collision(first, second) & ~firing.keeps(first)):
            return Finding(
                "one-writer",
                "error",
                f"{rule.name} can assign {step.field} of the same {step.shape} twice. The second "
                "value is worked out from the old one, so the first is lost.",
                (cite(rule, step), cite(rule, first.step)),
                example_of(firing.state, lost, firing),
                "If two references are meant to differ, say so in the condition, or refuse the "
                "act with a never when they are equal. Otherwise assign the field once.",
            )
    return None


def _what(one: Step, other: Step) -> str:
    """Words for how two steps collide."""
    assigned = [place_of(step) for step in (one, other) if isinstance(step, Assign)]
    if len(assigned) == 1:
        return f"one deletes the {one.shape} whose {assigned[0].field} the other assigns"
    if assigned:
        return f"both assign {assigned[0].field} of the same {one.shape}"
    return f"both delete the same {one.shape}"
