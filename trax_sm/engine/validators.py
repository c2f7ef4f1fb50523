"""Validators for inputs and contexts: the fast path first, and then the full check.

`fastpath` accepts a valid value quickly but cannot say what is wrong with any other. Whatever it
does not accept goes to `validation`, which lists the issues.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from trax_sm.engine.fastpath import FastCheck
from trax_sm.engine.results import Issue, Refusal
from trax_sm.engine.validation import CONTEXT_ROOM, FullCheck, Mode, validate
from trax_sm.ir.values import Json, JsonObject, NotJsonError, adopt

# Given an issue and the value that was checked, gives the issue in the wording of its field.
Reword: TypeAlias = Callable[[Issue, Json], Issue]


def _as_it_is(issue: Issue, _: Json) -> Issue:
    return issue


@dataclass(frozen=True, slots=True)
class Validator:
    """One schema, compiled both ways.

    Its methods return a valid copy of the value, which shares nothing with it, or raise Refusal.
    """

    check: FullCheck
    fast_check: FastCheck
    reword: Reword = _as_it_is

    def admit_input(self, input: object, now: str | None) -> JsonObject:
        """Validates what a caller gave, tidying text and filling in defaults. None means {}."""
        if input is None:
            input = {}
        try:
            accepted: JsonObject = self.fast_check(input, now)
        except Exception:
            accepted = adopt_or_refuse("input", input, CONTEXT_ROOM)
            issues = validate(self.check, accepted, Mode.INPUT, now)
            refuse_issues("guard-failed", [self.reword(issue, accepted) for issue in issues])
        return accepted

    def readmit_input(self, input: Json, now: str | None) -> JsonObject:
        """Validates an input that was accepted and stored earlier.

        The rules for entering a value do not apply again: a future date may have passed since.
        """
        accepted: JsonObject = adopt_or_refuse("input", input, CONTEXT_ROOM)
        refuse_issues("guard-failed", validate(self.check, accepted, Mode.MIGRATED, now))
        return accepted

    def admit_context(self, context: Json) -> JsonObject:
        """Validates the context that a reducer gave, and works out its derived fields."""
        try:
            accepted: JsonObject = self.fast_check(context, None)
        except Exception:
            return admit_in_full(self.check, context, Mode.FRESH, self.reword)
        return accepted


def admit_in_full(
    check: FullCheck, context: Json, mode: Mode, reword: Reword = _as_it_is
) -> JsonObject:
    """Validates a copy of a context with the full check alone."""
    accepted: JsonObject = adopt(context, CONTEXT_ROOM)
    issues = validate(check, accepted, mode, None)
    refuse_issues("invalid-context", [reword(issue, accepted) for issue in issues])
    return accepted


def adopt_or_refuse(noun: str, value: object, room: int) -> Json:
    """Normalizes what a caller gave, as `adopt` does. A refusal calls the value `noun`."""
    try:
        return adopt(value, room)
    except NotJsonError as error:
        raise Refusal("malformed", f"The {noun} cannot be stored: {error}.") from None


def refuse_issues(code: str, issues: list[Issue]) -> None:
    if issues:
        raise Refusal(code, issues[0].message, tuple(issues))
