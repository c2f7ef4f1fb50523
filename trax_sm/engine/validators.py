"""Validators compiled from a schema, for inputs and contexts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from trax_sm.engine.fastpath import FastCheck
from trax_sm.engine.results import Issue, Refusal
from trax_sm.engine.validation import CONTEXT_ROOM, Check, Mode, validate
from trax_sm.ir.values import Json, JsonObject, NotJsonError, adopt

Reword: TypeAlias = Callable[[Issue, Json], Issue]  # Puts an issue of a value in its field's words.


def _as_it_is(issue: Issue, _: Json) -> Issue:
    return issue


@dataclass(frozen=True, slots=True)
class Validator:
    """One schema, compiled. Gives a valid value that shares nothing, or raises Refusal."""

    check: Check
    accept: FastCheck
    reword: Reword = _as_it_is

    def admit_input(self, input: object, now: str | None) -> JsonObject:
        if input is None:
            input = {}
        try:
            accepted: JsonObject = self.accept(input, now)
        except Exception:
            accepted = adopt_or_refuse("input", input, CONTEXT_ROOM)
            issues = validate(self.check, accepted, Mode.INPUT, now)
            refuse_issues("guard-failed", [self.reword(issue, accepted) for issue in issues])
        return accepted

    def readmit_input(self, input: Json, now: str | None) -> JsonObject:
        """For an input that was admitted and stored earlier, so that `input` rules are past."""
        accepted: JsonObject = adopt_or_refuse("input", input, CONTEXT_ROOM)
        refuse_issues("guard-failed", validate(self.check, accepted, Mode.MIGRATED, now))
        return accepted

    def admit_context(self, context: Json) -> JsonObject:
        try:
            accepted: JsonObject = self.accept(context, None)
        except Exception:
            return admit_in_full(self.check, context, Mode.FRESH, self.reword)
        return accepted


def admit_in_full(
    check: Check, context: Json, mode: Mode, reword: Reword = _as_it_is
) -> JsonObject:
    accepted: JsonObject = adopt(context, CONTEXT_ROOM)
    issues = validate(check, accepted, mode, None)
    refuse_issues("invalid-context", [reword(issue, accepted) for issue in issues])
    return accepted


def adopt_or_refuse(noun: str, value: object, room: int) -> Json:
    """A normal copy of what a caller gave."""
    try:
        return adopt(value, room)
    except NotJsonError as error:
        raise Refusal("malformed", f"The {noun} cannot be stored: {error}.") from None


def refuse_issues(code: str, issues: list[Issue]) -> None:
    if issues:
        raise Refusal(code, issues[0].message, tuple(issues))
