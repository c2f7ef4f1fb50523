"""Names the parts of a system in findings, each with its line of source."""

from __future__ import annotations

from collections.abc import Iterator

from trax_sm.analysis.findings import Subject
from trax_sm.commits.model import Frozen, Never, Rule, Step, SystemModel, expressions_of
from trax_sm.ir.expressions import Expression


def cite(what: Rule | Never | Frozen, step: Step | None = None) -> Subject:
    """The subject of a finding. It points at the step if one is given, else the declaration."""
    if isinstance(what, Never):
        return Subject(f"the never {what.message!r}", what.condition.location)
    if isinstance(what, Frozen):
        return Subject(f"the frozen {what.condition.shape}", what.condition.location)
    return Subject(f"the rule {what.name}", step.location if step else what.location)


def daily_schedule(rule: Rule) -> str:
    """The `on=` argument that a remedy suggests, to make the rule fire at a daily tick too."""
    return 'on="daily"' if rule.after_commit else 'on=["commit", "daily"]'


def cited_expressions(model: SystemModel) -> Iterator[tuple[Expression, Subject]]:
    """Every expression in the system, each with the subject that a finding would name."""
    for condition in model.refinements:
        yield condition.test, Subject(f"a refinement of {condition.shape}", condition.location)
    for never in model.nevers:
        yield never.condition.test, cite(never)
    for frozen in model.frozen:
        # A frozen list is left out, so that `order` does not count it as read by position. If it
        # gains two records, then it has changed whichever of them came first.
        lists = model.shapes[frozen.condition.shape].inverses
        values = (value for name, value in frozen.values.items() if name not in lists)
        yield ["list", frozen.condition.test, *values], cite(frozen)
    for rule in model.rules:
        yield rule.condition.test, cite(rule)
        for step in rule.body:
            yield ["list", *expressions_of(step)], cite(rule, step)
