"""What `rehydrate` does with a stored snapshot, as a formula. It mirrors `engine.migrations`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from trax_sm.analysis.logic.terms import FALSE, TRUE, SmtTerm
from trax_sm.analysis.machines.schema_fields import fields_in_rules, without_fields
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.objects import object_of
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.analysis.symbolic.values import Value
from trax_sm.corpus.answers.dependencies import Dependencies
from trax_sm.engine import canonical_json
from trax_sm.ir.committed import stored_schema, submitted_schema, with_kept_formulas
from trax_sm.ir.document import (
    Document,
    current_state,
    path_after,
    state_after,
    steps_from,
)
from trax_sm.ir.journeys import journeys_of, pages_held
from trax_sm.ir.paid import converts_nothing, is_protected
from trax_sm.ir.schemas import Definitions, Schema, fields_of, reachable, resolve


def can_migrate(document: Document, version: int) -> bool:
    """Whether the document has a migration for every step from `version` to its own."""
    return len(steps_from(document, version)) == document["version"] - version


def schema_text(schema: Schema, definitions: Definitions) -> str:
    """A schema and the definitions that it uses, as text to compare with another's.

    Comparing the dicts would not do, since Python holds True equal to 1.
    """
    references = (each for each in reachable(schema, definitions) if "$ref" in each)
    return canonical_json(
        [schema, {each["$ref"]: resolve(each, definitions) for each in references}]
    )


@dataclass(frozen=True)
class Rehydration:
    """The opening of one stored state by the `new` document.

    The state was stored at `version` under `schema`, whose definitions are in `old`. The pages in
    `ignored` are left out of the formulas, as they play no part in this question.
    """

    old: Document
    version: int
    state: str
    schema: Schema
    new: Document
    ignored: frozenset[str] = frozenset()

    @property
    def added_names(self) -> tuple[str, ...]:
        """The names of the fields that nested models have gained since the old document."""
        added = {
            name
            for model, schema in self.new["$defs"].items()
            for name in fields_of(schema).keys() - fields_of(self.old["$defs"].get(model, {}))
        }
        return tuple(sorted(added))

    def is_refused(self, context: Value) -> SmtTerm:
        """A formula that is true of every context that `rehydrate` refuses.

        It may be true of some others too. A migration that fails only by an accident, such as a
        number past its range, does not count as a refusal.
        """
        new, state = self.new, self.state
        destination = current_state(new, self.version, state)
        if not can_migrate(new, self.version) or destination not in new["states"]:
            return TRUE
        schemas = SymbolicSchemas(new["$defs"], accidents=False)
        if self.version == new["version"]:
            return ~schemas.verifies(
                without_fields(stored_schema(new, state), self.ignored), context
            )

        must_stay = is_protected(new, self.version, state)
        is_settled = must_stay or destination in new["committed"]
        refused, running = FALSE, TRUE
        before_move: Value | None = None
        must_verify = False
        for step in steps_from(new, self.version):
            if move := step["states"].get(state):
                schema = move["schema"]
                if step["from"] == self.version:
                    stored = with_kept_formulas(schema, new["$defs"]) if is_settled else schema
                    passes = schemas.verifies(stored, context)
                elif is_settled:
                    passes, context = _keeping(schemas, schema, context, before_move, must_verify)
                else:
                    context = schemas.with_defaults(schema, context)
                    passes, context = (
                        schemas.admits(schema, context),
                        schemas.filled(schema, context),
                    )
                moved = translate(move["context"], {"context": context})
                refused |= running & (~passes | moved.mistake)
                running &= ~moved.accident
                before_move, context = context, moved.value
                must_verify = not converts_nothing(move["context"])
            state = state_after(step, state)

        is_moved = before_move is not None
        final = self._final_schema(destination, is_moved)
        if is_moved and is_settled:
            passes, _ = _keeping(schemas, final, context, before_move, must_verify or must_stay)
            return refused | (running & ~passes)
        if (
            not is_moved
            and self.version == self.old["version"]
            and pages_held(self.old, self.state)
        ):
            final, context = self._edited(final, destination, context)
        context = schemas.with_defaults(final, context)
        if must_stay:
            passes = replace(schemas, may_lack_derived=True).verifies(final, context)
        else:
            passes = schemas.admits(final, context)
        return refused | (running & ~passes)

    def _final_schema(self, state: str, is_moved: bool) -> Schema:
        """The schema that the context must pass once every migration has run.

        A committed state keeps its stored derived values, and one that it has only now gained is
        worked out. After a move, `_keeping` sees to that instead.
        """
        worked_out = submitted_schema(self.new, state)
        if is_moved or state not in self.new["committed"]:
            return worked_out
        kept, known = stored_schema(self.new, state), fields_of(self.schema)
        gained = {
            n: f for n, f in fields_of(worked_out).items() if "derived" in f and n not in known
        }
        return {**kept, "properties": fields_of(kept) | gained}

    def _edited(self, final: Schema, destination: str, context: Value) -> tuple[Schema, Value]:
        """The schema and the context after renames and drops, with fewer pages.

        `find_losses` has already compared the pages' questions, so a page matters here only if the
        state's own rules read it. It has its stored answer if nothing about it has changed, and
        otherwise any valid answer.
        """
        new, stored = self.new, fields_of(self.schema)
        edits = [edit for step in steps_from(new, self.version) for edit in step.get("edits", ())]
        pages, needed = pages_held(new, destination), fields_in_rules(final)
        fields, schemas = fields_of(final), SymbolicSchemas(new["$defs"])
        old_pages = set(pages_held(self.old, self.state))
        values = {
            path[0]: context.field(name)
            for name in stored
            if name not in old_pages
            if (path := path_after([name], edits))
        }
        is_waiting = destination not in (*journeys_of(new), *new["committed"])
        if is_waiting:  # Nothing sets its pages aside, so each must pass as it was stored.
            needed |= stored.keys() - self.ignored
        for page in (page for page in pages if page in needed):
            is_stored = page in stored and page not in self.ignored
            if is_stored and (is_waiting or self._is_steady(destination, page)):
                values[page] = context.field(page)
            elif page in stored or any(edit["to"] == page for edit in edits):
                values[page] = schemas.unknown(page, fields[page])()
        return without_fields(final, set(pages) - needed), object_of(values)

    def _is_steady(self, destination: str, page: str) -> bool:
        """Whether a page's answer is kept, as no model or condition behind it changed."""
        before, after = Dependencies(self.old, self.state), Dependencies(self.new, destination)
        return all(
            before.on_path.get(name) == after.on_path.get(name)
            and schema_text(before.fields.get(name, {}), self.old["$defs"])
            == schema_text(after.fields[name], self.new["$defs"])
            for name in after.fields_behind([["get", ["var", "context"], page]])
        )


def _keeping(
    schemas: SymbolicSchemas,
    schema: Schema,
    context: Value,
    before_move: Value | None,
    must_verify: bool,
) -> tuple[SmtTerm, Value]:
    """Whether a context passes with the derived values that it had before its last move.

    It also returns the context with those values. With `must_verify`, the formulas must give them.
    """
    context = schemas.with_defaults(schema, context)
    context = schemas.with_kept(schema, context, before_move or object_of({}))
    checked = schema if must_verify else with_kept_formulas(schema, schemas.definitions)
    return schemas.verifies(checked, context), context


def rehydrations_of(
    old: Document, version: int, state: str, schema: Schema, new: Document
) -> Iterator[Rehydration]:
    """Splits the opening of a state into questions that are small enough for the solver.

    The first is about the state as a whole, without the pages that its rules do not read. Then
    there is one for each changed page whose answer could make the snapshot fail by itself.
    """
    is_moved = any(state in step["states"] for step in steps_from(new, version))
    destination = current_state(new, version, state)
    if is_moved or version != old["version"] or destination not in new["states"]:
        yield Rehydration(old, version, state, schema, new)
        return
    after = stored_schema(new, destination)
    others = frozenset(pages_held(old, state)) - fields_in_rules(schema) - fields_in_rules(after)
    yield Rehydration(old, version, state, schema, new, others)

    # After a migration, a journey asks an invalid page again, and a committed state keeps it.
    # Only a field that the page no longer has is refused, and `find_losses` reports those.
    is_safe = destination in journeys_of(new) or destination in new["committed"]
    if is_safe and version != new["version"]:
        return
    before, now = fields_of(schema), fields_of(after)
    for page in sorted(others & now.keys()):
        if schema_text(before[page], old["$defs"]) != schema_text(now[page], new["$defs"]):
            yield Rehydration(old, version, state, schema, new, others - {page})
