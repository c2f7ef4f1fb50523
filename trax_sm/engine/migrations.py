"""Runs machine migrations, which bring an older snapshot up to the current version."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, lru_cache, partial

from trax_sm.engine.journeys import Journey, revalidated
from trax_sm.engine.paid import refuse_repricing, with_stored_derived
from trax_sm.engine.renames import rename, rename_box
from trax_sm.engine.results import Refusal, unknown_state
from trax_sm.engine.unknowns import refuse_unknown_fields
from trax_sm.engine.validation import Mode, SchemaCompiler, has_formula
from trax_sm.engine.validators import admit_in_full
from trax_sm.ir.committed import submitted_schema, with_kept_formulas
from trax_sm.ir.document import Document, MigrationIr, Move, current_state, state_after, steps_from
from trax_sm.ir.paid import converts_nothing, is_protected
from trax_sm.ir.schemas import Schema, fields_of
from trax_sm.ir.values import Json, JsonObject


@dataclass(slots=True)
class Migrated:
    """A snapshot on its way to the current version, with the answers set aside so far.

    Attributes:
        before_move: The context that the last move read, if its derived values are to be kept.
        must_verify: Whether the next check must also find that the formulas give those values.
    """

    state: str
    context: JsonObject
    set_aside: JsonObject
    before_move: JsonObject | None = None
    must_verify: bool = False


class Migrations:
    """All the migration steps of one machine. docs/ir.md specifies what a step does.

    Schemas that only old snapshots need are compiled when the first such snapshot arrives.
    """

    def __init__(
        self, document: Document, schemas: SchemaCompiler, journeys: Mapping[str, Journey]
    ) -> None:
        self._document, self._schemas, self._journeys = document, schemas, journeys
        self._reducers: dict[tuple[int, str], Callable[[Json], Json]] = {}
        for step in document["migrations"]:
            for name, move in step["states"].items():
                schemas.compile(move["schema"])  # A missing custom handler is reported now.
                reducer = schemas.compiler.compile(move["context"], ("context",))
                self._reducers[step["from"], name] = reducer
        declared = {step["from"] for step in document["migrations"]}
        self._oldest = document["version"]
        while self._oldest - 1 in declared:
            self._oldest -= 1
        self._is_protected = lru_cache(partial(is_protected, document))
        self._kept_old_schema = cache(self._keep_old_schema)
        self._final_schema = cache(self._choose_final_schema)
        self._given_fields = cache(self._leave_out_pages_and_rules)

    def migrate(
        self, version: int, state: str, context: JsonObject, keeps_formulas: bool = False
    ) -> Migrated:
        """Takes an old state and context through every later step, and validates the result.

        The given context may be changed. With `keeps_formulas`, derived fields keep their stored
        values until a step names the state. In a committed state they always keep them.
        """
        document = self._document
        if not self._oldest <= version < document["version"]:
            message = f"Version {version} cannot be brought to version {document['version']}."
            raise Refusal("version-mismatch", message)
        destination = current_state(document, version, state)
        journey = self._journeys.get(destination)
        may_be_paid = self._is_protected(version, state)
        is_settled = may_be_paid or destination in document["committed"]
        verifies_formulas = may_be_paid and not keeps_formulas
        keeps_formulas |= is_settled

        migrated = Migrated(state, context, {})
        for step in steps_from(document, version):
            if move := step["states"].get(migrated.state):
                is_first = step["from"] == version
                if journey and not is_first:
                    self._set_aside_refused(move, journey, migrated)
                mode = Mode.STORED if is_first else Mode.MIGRATED
                self._move(step, migrated, mode, keeps_formulas, is_settled)
                keeps_formulas = is_settled
            else:
                migrated.state = state_after(step, migrated.state)
                _edit(step, migrated.context, migrated.state)
                _edit(step, migrated.before_move or {}, migrated.state)
            _edit(step, migrated.set_aside)
        if destination not in document["states"]:
            raise unknown_state(document["id"])

        if journey:
            # A condition may read a field that is new, so the defaults come before the path.
            context = self._admit(self._given_fields(destination), migrated.context, Mode.MIGRATED)
            migrated.context, set_aside = journey.prune_stored(context, revalidate=True)
            migrated.set_aside |= set_aside
            declared = document["states"][destination]
            refuse_unknown_fields(migrated.set_aside, declared, document["$defs"])
        migrated.must_verify |= verifies_formulas
        schema = self._final_schema(destination, keeps_formulas)
        strict = self._final_schema(destination, False)
        migrated.context = self._admit_moved(migrated, schema, strict, Mode.MIGRATED)
        return migrated

    def migrate_answers(self, version: int, by_page: JsonObject) -> JsonObject:
        """Applies later renames and drops, in place, to answers that are kept beside a snapshot."""
        for step in steps_from(self._document, version):
            for edit in step.get("edits", ()):
                rename_box(by_page, edit["path"], edit["to"])
        return by_page

    def _move(
        self,
        step: MigrationIr,
        migrated: Migrated,
        mode: Mode,
        keeps_formulas: bool,
        is_settled: bool,
    ) -> None:
        """Validates the context against the step's old schema, and applies the step's reducer."""
        key, move = (step["from"], migrated.state), step["states"][migrated.state]
        schema = self._kept_old_schema(*key) if keeps_formulas else move["schema"]
        context = self._admit_moved(migrated, schema, move["schema"], mode)
        if is_settled:
            migrated.before_move = deepcopy(context)
            migrated.must_verify = not converts_nothing(move["context"])
        migrated.state, migrated.context = move["to"], self._reducers[key](context)

    def _admit_moved(
        self, migrated: Migrated, schema: Schema, strict: Schema, mode: Mode
    ) -> JsonObject:
        """Validates the context, with the derived values that it had before its last move.

        `strict` is the same schema with none of its formulas kept.
        """
        context = migrated.context
        if migrated.before_move is not None:
            context = with_stored_derived(context, migrated.before_move, schema)
        context = self._admit(schema, context, mode)
        if migrated.must_verify:
            refuse_repricing(self._schemas.compile(strict), context)
        return context

    def _set_aside_refused(self, move: Move, journey: Journey, migrated: Migrated) -> None:
        """Sets aside each answer that an earlier step made invalid, so the rest can move on."""
        for name, field in fields_of(move["schema"]).items():
            answer = migrated.context.get(name) if name in journey.pages else None
            if answer is not None and revalidated(self._schemas.compile(field), answer) is None:
                migrated.set_aside[name], migrated.context[name] = answer, None

    def _admit(self, schema: Schema, context: Json, mode: Mode) -> JsonObject:
        return admit_in_full(self._schemas.compile(schema), context, mode)

    def _keep_old_schema(self, version: int, state: str) -> Schema:
        move = steps_from(self._document, version)[0]["states"][state]
        return with_kept_formulas(move["schema"], self._document["$defs"])

    def _choose_final_schema(self, state: str, keeps_formulas: bool) -> Schema:
        schema = submitted_schema(self._document, state)
        return with_kept_formulas(schema, self._document["$defs"]) if keeps_formulas else schema

    def _leave_out_pages_and_rules(self, state: str) -> Schema:
        """A schema for a journey's other fields, which also makes each missing page unanswered."""
        fields = fields_of(self._document["states"][state])
        required = self._document["states"][state]["required"]
        given = {name: field for name, field in fields.items() if not has_formula(field)}
        given |= {page: {"default": None} for page in self._journeys[state].pages}
        return {"properties": given, "required": [name for name in required if name in given]}


def _edit(step: MigrationIr, value: JsonObject, state: str | None = None) -> None:
    """Applies a step's renames and drops: those for this state, or all if no state is given."""
    for edit in step.get("edits", ()):
        if state is None or state in edit["states"]:
            rename(value, edit["path"], edit["to"])
