"""A compiled guard: its test, and the issue that is reported when the test is false."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from trax_sm.engine.expressions import Compiler
from trax_sm.engine.results import Issue, Refusal
from trax_sm.engine.validation import MAX_ISSUES
from trax_sm.ir.document import RuleIr
from trax_sm.ir.expressions import EDGE_VARIABLES
from trax_sm.ir.values import Json


@dataclass(frozen=True, slots=True)
class Guard:
    holds: Callable[[Json, Json, str | None], Any]
    issue: Issue
    is_custom: bool
    is_decisive: bool


def compile_guard(rule: RuleIr, compiler: Compiler, is_decisive: bool = False) -> Guard:
    issue = Issue(tuple(rule.get("at", ())), "guard", rule["message"])
    test = rule["test"]
    is_custom = isinstance(test, list) and test[0] == "customGuard"
    holds = compiler.compile(test, EDGE_VARIABLES)
    return Guard(holds, issue, is_custom, rule.get("decisive", is_decisive))


def failures(
    guards: Sequence[Guard], context: Json, input: Json, now: str | None
) -> tuple[Issue, ...]:
    """The issue of each guard that is false.

    A guard may rely on those before it. So once one is false, a fault is passed over, and no custom
    guard is called, since its handlers need not fail alike in every language.
    """
    issues: list[Issue] = []
    for guard in guards:
        try:
            if (issues and guard.is_custom) or guard.holds(context, input, now):
                continue
        except Exception:
            if issues:
                continue
            raise
        issues.append(guard.issue)
        if guard.is_decisive or len(issues) == MAX_ISSUES:
            break
    return tuple(issues)


def guard_failed(issues: tuple[Issue, ...]) -> Refusal:
    return Refusal("guard-failed", issues[0].message, issues)
