"""Compiled guards, and how a list of them is evaluated into issues."""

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
    """A guard of an edge, or a check of a page.

    Attributes:
        holds: The test, as a function of the context, the input and the clock.
        issue: What to report when the test is false.
        is_custom: Whether the test calls a function of the application's.
        is_decisive: Whether no later guard is tried once this one is false.
    """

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

    A guard may rely on the guards before it, as `x.n > 0` relies on `x is not None`. So once one is
    false, an exception in a later one is ignored. Later custom guards are not called at all, since
    their Python and TypeScript versions need not fail in the same way.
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
