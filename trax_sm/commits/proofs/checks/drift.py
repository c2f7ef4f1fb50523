"""Warns of a rule that can fire for a kept act long after the act was dealt with.

A kept act stays in the database, so its rules look at it again whenever something that their
conditions read has changed. A rule is safe if no commit can change its condition for an existing
act. It is also safe if the act's first outcome closes a latch that nothing opens again.
"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.commits.model import Rule
from trax_sm.commits.proofs.cascades import Cascades, CommitKind
from trax_sm.commits.proofs.latches import lasting_latch
from trax_sm.commits.proofs.places import read
from trax_sm.commits.proofs.reporting import cite
from trax_sm.commits.proofs.solving import possible
from trax_sm.commits.proofs.states import some_record


def check(cascades: Cascades) -> Iterator[Finding]:
    """Yields a warning for each rule on a kept act that is safe in neither way."""
    model = cascades.model
    rules = [
        rule
        for rule in model.rules
        if rule.event == "entering"
        and (rule.on_commit or rule.after_commit)
        and model.shapes[rule.condition.shape].act
        and not cascades.is_transient(rule.condition.shape)
    ]
    for rule in rules:
        cause = next((kind for kind in cascades.commit_kinds if _changes(kind, rule)), None)
        if cause is None or _is_limited(rule, rules, cascades):
            continue
        act = rule.condition.shape
        places = cause.places & read(rule.condition.test, act, model)
        if cause.firing:
            changer = cite(cause.firing.rule)
        else:
            changer = Subject(f"the act {cause.name}", model.shapes[cause.name].location)
        yield Finding(
            "drift",
            "warning",
            f"The condition of {rule.name} reads {min(places)}, which {changer.name} can change "
            f"later. So it can fire for some {act} that was dealt with long ago.",
            (cite(rule), changer),
            remedy=f"Declare {act} transient, or limit the rule to those with no outcome yet. If "
            "it is meant to live on, make it a Shape that an act's rule creates.",
        )


def _changes(kind: CommitKind, rule: Rule) -> bool:
    """Whether such a commit may change the rule's condition for an act that already exists."""
    before, after = kind.commit.before, kind.commit.after
    condition, record = rule.condition, some_record()
    if not kind.places & read(condition.test, condition.shape, before.model):
        return False
    lasts = before.alive(condition.shape, record) & after.alive(condition.shape, record)
    return possible(
        after, lasts, ~before.passes(condition, record).eq(after.passes(condition, record))
    )


def _is_limited(rule: Rule, rules: list[Rule], cascades: Cascades) -> bool:
    """Whether the rule's own firing, and each alternative's, stops the rule for good.

    An alternative is a rule on the same act whose condition excludes this one's.
    """
    record, state = some_record(), cascades.origin
    alternatives = [
        other
        for other in rules
        if other.condition.shape == rule.condition.shape
        and not possible(state, *(state.member(each.condition, record) for each in (rule, other)))
    ]
    latch = lasting_latch(rule, cascades)
    return all(latch.is_closed_by(cascades.commit_of(each)) for each in (rule, *alternatives))
