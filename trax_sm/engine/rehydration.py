"""Reads a stored snapshot back: parses it, migrates it if it is old, and validates it.

Each function raises Refusal, which `Machine` turns into a `Rejected` result.
"""

import orjson

from trax_sm.engine.program import Program
from trax_sm.engine.results import (
    Refusal,
    Rehydrated,
    Snapshot,
    internal_error,
    is_envelope,
    unknown_machine,
    unknown_state,
)
from trax_sm.engine.validation import Mode
from trax_sm.engine.validators import admit_in_full, adopt_or_refuse
from trax_sm.ir.values import MAX_DEPTH, JsonObject, adopt

_BACKSLASH = ord("\\")
_ENVELOPE_KEYS = {"machine", "version", "state", "context"}


def rehydrate(program: Program, text: str | bytes) -> Rehydrated:
    """The snapshot that this JSON text holds. A current and valid one takes the fast path."""
    try:
        stored = orjson.loads(text)
    except orjson.JSONDecodeError:
        raise Refusal("malformed", "The snapshot is not JSON that can be stored.") from None
    try:
        if (
            len(stored) == len(_ENVELOPE_KEYS)
            and stored["machine"] == program.id
            and stored["version"] == program.version
            and stored["version"] is not True
            and not _may_hold_nul(text)
        ):
            state = stored["state"]
            context = program.stored_fast_checks[state](stored["context"], None)
            if state in program.journeys:
                return _pruned(program, state, context)
            return Rehydrated(Snapshot(program.id, program.version, state, context), {})
    except Exception:
        pass  # Whatever was unusual, the full checks will name it.
    return restore(program, stored)


def restore(program: Program, stored: object, *, keeps_formulas: bool = False) -> Rehydrated:
    """Rehydrates a snapshot that is already parsed, with the full checks.

    With `keeps_formulas`, a migration leaves derived fields at their stored values until a step
    names the state. In a committed state it always leaves them.
    """
    fields = adopt_or_refuse("snapshot", stored, MAX_DEPTH)
    if not (isinstance(fields, dict) and fields.keys() == _ENVELOPE_KEYS and is_envelope(**fields)):
        raise Refusal("malformed", "A snapshot has just machine, version, state and context.")
    if fields["machine"] != program.id:
        raise unknown_machine(program.id)
    version, state, context = fields["version"], fields["state"], fields["context"]
    try:
        if version != program.version:
            migrated = program.migrations.migrate(version, state, context, keeps_formulas)
            snapshot = program.snapshot(migrated.state, migrated.context)
            return Rehydrated(snapshot, migrated.set_aside)
        if state not in program.states:
            raise unknown_state(program.id)
        check = program.stored_validator(state).check
        return _pruned(program, state, admit_in_full(check, context, Mode.STORED))
    except Exception as error:
        raise internal_error(error) from None


def migrate_answers(program: Program, version: int, by_page: JsonObject) -> JsonObject:
    """Unfinished typing or set-aside answers that were stored at `version`, under today's names."""
    if version >= program.version:
        return by_page
    return program.migrations.migrate_answers(version, adopt(by_page, MAX_DEPTH))


def _pruned(program: Program, state: str, context: JsonObject) -> Rehydrated:
    """Sets aside any answer in a valid stored context that is off the journey's path."""
    set_aside: JsonObject = {}
    if journey := program.journeys.get(state):
        context, set_aside = journey.prune_stored(context)
    if set_aside:
        context = program.states[state].admit_context(context)
    return Rehydrated(program.snapshot(state, context), set_aside)


def _may_hold_nul(text: str | bytes) -> bool:
    """JSON escapes a NUL. Most text has no backslash, which is far faster to search for."""
    if type(text) is bytes:
        return _BACKSLASH in text and b"\\u0000" in text
    return not isinstance(text, str) or ("\\" in text and "\\u0000" in text)
