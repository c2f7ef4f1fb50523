"""No rule is bound to be refused for changing what is frozen.

A commit that changes a frozen value is refused, as one that breaks a never is. That is an answer
to an act. It is none to a tick or to the queue, which would try again for ever.
"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.logic.terms import SmtTerm
from trax_sm.analysis.symbolic.containers import equal
from trax_sm.commits.model import Delete, Frozen
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.examples import illustrated
from trax_sm.commits.proofs.firings import SymbolicFiring, ask, cite
from trax_sm.commits.proofs.places import place_of, read
from trax_sm.commits.proofs.states import SymbolicState, some_record


def check(cascades: Cascades) -> Iterator[Finding]:
    for frozen in cascades.model.frozen:
        for rule in cascades.model.rules:
            firing = cascades.due(rule)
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
                yield illustrated(finding, result, state, claim, firing)


def _changes(firing: SymbolicFiring, frozen: Frozen) -> Iterator[Finding]:
    """The firing begins its transaction, so what is a member as it fires is frozen."""
    rule, shape, record = firing.rule, frozen.condition.shape, some_record()
    before, after = firing.state, firing.state.after(firing.writes)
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
            yield illustrated(finding, result, before, claim, firing)


def _differs(
    frozen: Frozen, name: str, record: SmtTerm, before: SymbolicState, after: SymbolicState
) -> SmtTerm:
    shape = frozen.condition.shape
    old, new = (
        state.evaluate(frozen.values[name], shape, record).value for state in (before, after)
    )
    if name not in before.model.shapes[shape].inverses:
        return ~equal(old, new)
    # The solver knows little of whether two lists are equal, but can compare their members.
    other = some_record()
    was, is_ = (items.some(lambda item: item.identity.eq(other)) for items in (old, new))
    return ~was.eq(is_)
