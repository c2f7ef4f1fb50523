"""A compiled guard: its test, and the issue that is reported when the test is false."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from trax_sm.engine.expressions import Compiler
from trax_sm.engine.results import Issue, Refusal
from trax_sm.ir.document import Rule
from trax_sm.ir.expressions import EDGE_VARIABLES
from trax_sm.ir.values import Json


@dataclass(frozen=True, slots=True)
class Guard:
    holds: Callable[[Json, Json, str | None], Any]
    issue: Issue


def compile_guard(rule: Rule, compiler: Compiler) -> Guard:
    issue = Issue(tuple(rule.get("at", ())), "guard", rule["message"])
    return Guard(compiler.compile(rule["test"], EDGE_VARIABLES), issue)


def guard_failed(issues: tuple[Issue, ...]) -> Refusal:
    return Refusal("guard-failed", issues[0].message, issues)
