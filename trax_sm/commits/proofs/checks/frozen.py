"""Proves that no rule deletes a frozen record, and that no unattended rule's body changes one.

The runtime refuses a commit that changes a frozen value, as it refuses one that breaks a never. For
an act, that refusal is an answer to the caller. A scheduled or after-commit rule has no caller, and
would only be tried again and refused again. So its condition must show that its own writes leave
every frozen value as it was.
"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.logic.terms import SmtTerm
from trax_sm.analysis.symbolic.comparisons import equal
from trax_sm.commits.model import Delete, Frozen
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.examples import with_example
from trax_sm.commits.proofs.firings import SymbolicFiring
from trax_sm.commits.proofs.later_states import AfterWrites
from trax_sm.commits.proofs.places import place_of, read
from trax_sm.commits.proofs.reporting import cite
from trax_sm.commits.proofs.solving import ask
from trax_sm.commits.proofs.states import SymbolicState, some_record


def check(cascades: Cascades) -> Iterator[Finding]:
    """Yields an error for each rule that can delete or change what is frozen in those ways."""
    for frozen in cascades.model.frozen:
        for rule in cascades.model.rules:
            firing = cascades.any_firing(rule)
            yield from _deletions(firing, frozen)
            if rule.after_commit or rule.schedules:
                yield from _changes(firing, frozen)


def _deletions(firing: SymbolicFiring, frozen: Frozen) -> Iterator[Finding]:
    shape, state = frozen.condition.shape, firing.state
    for write in firing.writes:
        if isinstance(write.step, Delete) and write.step.shape == shape:
            claim = write.happens & state.member(frozen.condition, write.target)
            if not (result := ask(state, claim)).impossible:
                finding = Finding(
                    "deletion",
                    "error",
                    f"{firing.rule.name} can delete the {shape} while it is frozen.",
                    (cite(firing.rule, write.step), cite(frozen)),
                    remedy="Rule that case out in this rule's condition, or by a never over its "
                    "act.",
                )
                yield with_example(finding, result, state, claim, firing)


def _changes(firing: SymbolicFiring, frozen: Frozen) -> Iterator[Finding]:
    """Finds the frozen values that the firing can change.

    The firing begins its own transaction, so the frozen records are those that meet the condition
    in the state in which it fires.
    """
    rule, shape, record = firing.rule, frozen.condition.shape, some_record()
    before, after = firing.state, AfterWrites(firing.state, firing.writes)
    is_frozen = before.member(frozen.condition, record) & after.alive(shape, record)
    for name, value in frozen.values.items():
        places = read(value, shape, before.model)
        if not (steps := [step for step in rule.body if place_of(step) in places]):
            continue
        claim = after.given & is_frozen & _differs(frozen, name, record, before, after)
        if not (result := ask(before, claim)).impossible:
            finding = Finding(
                "frozen",
                "error",
                f"{rule.name} can change {shape}.{name} while it is frozen. It would be refused "
                "each time that it was tried.",
                (cite(rule, steps[0]), cite(frozen)),
                remedy="Rule that case out in this rule's condition, or record the change in a "
                "new record, such as a credit note.",
            )
            yield with_example(finding, result, before, claim, firing)


def _differs(
    frozen: Frozen, name: str, record: SmtTerm, before: SymbolicState, after: SymbolicState
) -> SmtTerm:
    """Whether the record's frozen value `name` differs between the two states."""
    shape = frozen.condition.shape
    old, new = (
        state.evaluate(frozen.values[name], shape, record).value for state in (before, after)
    )
    if name not in before.model.shapes[shape].inverses:
        return ~equal(old, new)
    # The solver can seldom prove two lists equal, so look for a record that is in only one.
    other = some_record()
    was, is_now = (items.some(lambda item: item.identity.eq(other)) for items in (old, new))
    return ~was.eq(is_now)
