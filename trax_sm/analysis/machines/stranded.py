"""Finds a snapshot that was valid when it was stored, and that `rehydrate` would now refuse.

For each state at each known version, the solver is asked for a context that passes the old schema
and that `rehydration` refuses. If there is none, every such snapshot still opens.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from trax_sm.analysis.examples.decider import Decider, Unknown
from trax_sm.analysis.findings import Finding, Severity, Subject
from trax_sm.analysis.logic.terms import TooLargeError, bounded
from trax_sm.analysis.machines.rehydration import (
    Rehydration,
    can_migrate,
    rehydrations_of,
    schema_text,
)
from trax_sm.analysis.machines.reporting import reason, state_subject, subject, too_large, undecided
from trax_sm.analysis.machines.schema_fields import without_fields
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.corpus.answers.values import ValueMaker
from trax_sm.engine import Machine, Rejected, canonical_json
from trax_sm.engine.machine import program_of
from trax_sm.engine.paid import MAY_HAVE_BEEN_PAID
from trax_sm.engine.validation import Mode, SchemaCompiler
from trax_sm.engine.validators import admit_in_full
from trax_sm.ir.committed import stored_schema, submitted_schema
from trax_sm.ir.document import Document, current_state, steps_from
from trax_sm.ir.journeys import journeys_of, pages_held
from trax_sm.ir.paid import states_after_effects
from trax_sm.ir.schemas import Schema, fields_of
from trax_sm.ir.values import JsonObject

_KEEP_WHAT_WAS_PAID = (
    "If a draft may hold such a value, declare that field as a plain one in this state, and copy "
    "the stored value to it in the step."
)


@dataclass(frozen=True, slots=True)
class _StoredState:
    """The snapshots of one state at one version, as `document` describes them."""

    version: int
    state: str
    schema: Schema
    document: Document
    severity: Severity


def check_stranded(
    machine: Machine, exported: Document | None, *, skip_pages: bool, skip_paid: bool
) -> Iterator[Finding]:
    """Yields a finding for each stored state that may no longer open.

    With `skip_pages`, the exported states that hold a journey's answers are not checked. With
    `skip_paid`, nor are those that follow an effect.
    """
    document, lost_versions = program_of(machine).document, set()
    skipped = states_after_effects(exported) if exported and skip_paid else set()
    for stored in _all_stored(document, exported):
        if stored.version in lost_versions or _is_unchanged(stored, document):
            continue
        if skip_pages and stored.document is exported and _holds_pages(stored):
            continue
        if stored.document is exported and stored.state in skipped:
            continue
        try:
            with bounded():
                finding = _find(machine, stored)
        except TooLargeError:
            finding = too_large(_subject(machine, stored))
        if finding:
            yield finding
            if not can_migrate(document, stored.version):  # One finding covers all of its states.
                lost_versions.add(stored.version)


def _all_stored(document: Document, exported: Document | None) -> list[_StoredState]:
    """Every state that may be stored, at the exported version and at earlier ones.

    An earlier version is known only by the classes in its migration. Such a class may allow more
    than is still stored, so its findings are only warnings.
    """
    older = {
        (step["from"], state): _StoredState(step["from"], state, move["schema"], source, "warning")
        for source in filter(None, (document, exported))
        for step in source["migrations"]
        if can_migrate(source, step["from"])
        for state, move in step["states"].items()
    }
    if not exported:
        return list(older.values())
    version, states = exported["version"], exported["states"]
    found = [
        *(
            _StoredState(version, state, stored_schema(exported, state), exported, "error")
            for state in states
        ),
        *(stored for stored in older.values() if stored.version != version),
    ]
    for step in sorted(exported["migrations"], key=lambda step: -step["from"]):
        # This version no longer opens, but its migration named no state to report. So borrow
        # one from the nearest later version.
        if not step["states"] and not can_migrate(document, step["from"]):
            later = (each for each in found if each.version > step["from"])
            alike = min(later, key=lambda each: each.version)
            found.append(replace(alike, version=step["from"], severity="warning"))
    return found


def _is_unchanged(stored: _StoredState, document: Document) -> bool:
    """Whether a snapshot meets the very schema that it was stored under, unmigrated."""
    steps = steps_from(document, stored.version)
    if (
        stored.state not in document["states"]
        or not can_migrate(document, stored.version)
        or any(stored.state in step["states"] or "edits" in step for step in steps)
        or current_state(document, stored.version, stored.state) != stored.state
        or (steps and stored.state in journeys_of(document))
    ):
        return False
    after = schema_text(stored_schema(document, stored.state), document["$defs"])
    return schema_text(stored.schema, stored.document["$defs"]) == after


def _holds_pages(stored: _StoredState) -> bool:
    return stored.version == stored.document["version"] and bool(
        pages_held(stored.document, stored.state)
    )


def _find(machine: Machine, stored: _StoredState) -> Finding | None:
    """The first finding about one stored state.

    A committed state may hold the prices of any earlier version, but most never had others. So if
    only such a snapshot is refused, and for its price, the finding is a warning.
    """
    old, new = stored.document, program_of(machine).document
    rehydrations = rehydrations_of(old, stored.version, stored.state, stored.schema, new)
    finding = next(filter(None, (_check(machine, stored, each) for each in rehydrations)), None)
    if finding and finding.severity == "error" and finding.remedy == _KEEP_WHAT_WAS_PAID:
        as_priced = submitted_schema(old, stored.state)
        if stored.state in old["committed"] and as_priced != stored.schema:
            priced = _find(machine, replace(stored, schema=as_priced))
            return priced or replace(finding, severity="warning")
    return finding


def _check(machine: Machine, stored: _StoredState, rehydration: Rehydration) -> Finding | None:
    """Asks whether any valid snapshot is refused on this way to the present version."""
    program, old = program_of(machine), stored.document
    check = SchemaCompiler(old["$defs"], program.compiler).compile(stored.schema)
    values = ValueMaker(old["$defs"], old["corpus"]["now"])
    fields = fields_of(stored.schema)
    ignored_answers = {
        name: None if "anyOf" in fields[name] else values.plain(fields[name])
        for name in rehydration.ignored
    }

    def snapshot(example: JsonObject) -> JsonObject:
        context = admit_in_full(check, ignored_answers | example["context"], Mode.FRESH)
        return {
            "machine": machine.id,
            "version": stored.version,
            "state": stored.state,
            "context": context,
        }

    def refusal(example: JsonObject) -> Rejected | None:
        try:
            wire = canonical_json(snapshot(example))
        except Exception:
            return None  # It could not have been stored.
        result = machine.rehydrate(wire)
        return None if result.ok else result

    schemas = SymbolicSchemas(old["$defs"], later_names=rehydration.added_names)
    context = Unknown(schemas, without_fields(stored.schema, rehydration.ignored))
    samples = [{"context": each["context"]} for each in (old["initial"], *old["corpus"]["seeds"])]
    conclusion = Decider({"context": context}, samples, samples[0]).counterexample(
        rehydration.is_refused(context.value), lambda example: refusal(example) is not None
    )
    what = f"a {stored.state} that was stored at version {stored.version}"
    if conclusion.impossible:
        return None
    if not conclusion.example or not (rejected := refusal(conclusion.example)):
        return undecided("stranded", f"{what} can always be opened", _subject(machine, stored))
    return Finding(
        "stranded",
        stored.severity,
        f"Version {machine.version} can refuse {what} ({reason(rejected)})",
        (_subject(machine, stored),),
        {"snapshot": snapshot(conclusion.example)},
        _KEEP_WHAT_WAS_PAID if _is_repricing(rejected) else _remedy(program.document, stored),
    )


def _is_repricing(rejected: Rejected) -> bool:
    return rejected.message.endswith(MAY_HAVE_BEEN_PAID)


def _subject(machine: Machine, stored: _StoredState) -> Subject:
    for at, step in enumerate(program_of(machine).document["migrations"]):
        if step["from"] == stored.version:
            name = f"the migration from version {stored.version}"
            return subject(machine, name, ("migrations", at, "states", stored.state))
    return state_subject(machine, stored.state)


def _remedy(document: Document, stored: _StoredState) -> str:
    version = stored.version
    if version == document["version"]:
        return (
            f"Go to version {version + 1}, with a flow.migration(from_version={version}) that "
            f"gives this case a valid result. If nothing was stored yet, export again instead."
        )
    if version > document["version"]:
        return f"Version {version} was exported already, and a version cannot go back."
    if not can_migrate(document, version):
        return f"Declare a flow.migration for each step from version {version}, even an empty one."
    return (
        f"Name {stored.state} in a migration, as it was stored, and give this case a valid result."
    )
