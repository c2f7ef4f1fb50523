"""A dry run of an effect edge, made before the effect while its result is still unknown.

If the step would fail whatever the result, it is refused now. Otherwise a card could be charged for
a step that can never be stored.
"""

from trax_sm.engine.guards import compile_guard, failures, guard_failed
from trax_sm.engine.partial_values import (
    UNKNOWN,
    Partial,
    PartialCompiler,
    adopt_partial,
    is_known,
)
from trax_sm.engine.validation import (
    CONTEXT_ROOM,
    FullCheck,
    Mode,
    SchemaCompiler,
    ValidationRun,
    validate,
)
from trax_sm.engine.validators import refuse_issues
from trax_sm.ir.committed import target_schema
from trax_sm.ir.document import Document, EdgeIr, guards_of
from trax_sm.ir.expressions import EDGE_VARIABLES
from trax_sm.ir.journeys import pages_of
from trax_sm.ir.schemas import Schema, fields_of
from trax_sm.ir.values import JsonObject, Path


class Rehearsal:
    """One effect edge, compiled to run on values that are partly unknown."""

    def __init__(self, document: Document, edge: EdgeIr, exact: SchemaCompiler) -> None:
        schemas = _PartialSchemaCompiler(exact)
        compiler = schemas.compiler
        self._result = _unknown_result(document["triggers"][edge["trigger"]])
        self._guards = [compile_guard(rule, compiler) for rule in guards_of(edge)[1]]
        self._reduce = compiler.compile(edge["context"], EDGE_VARIABLES)
        self._pages = [page["name"] for _, page in pages_of(document, edge["to"])]
        self._check = schemas.compile(target_schema(document, edge))
        self._times = [
            compiler.compile(later["timer"].get("at"), ("context",))
            for later in document["edges"]
            if "timer" in later and later["from"] == edge["to"]
        ]

    def run(self, context: JsonObject, now: str) -> None:
        """Raises what taking the edge would raise, if it would do so for every possible result."""
        if issues := failures(self._guards, context, self._result, now):
            raise guard_failed(issues)
        reduced = adopt_partial(self._reduce(context, self._result, now), CONTEXT_ROOM)
        if self._pages and isinstance(reduced, dict):
            # Entering a journey may set any of its answers aside.
            reduced |= {page: UNKNOWN for page in self._pages if reduced.get(page) is not None}
        refuse_issues("invalid-context", validate(self._check, reduced, Mode.FRESH, None))
        for time in self._times:
            time(reduced)


def _unknown_result(trigger: Schema) -> Partial:
    """Stands for the effect's result. If its fields are fixed, their names at least are known."""
    fields = fields_of(trigger)
    is_fixed = trigger.get("additionalProperties") is False
    if is_fixed and fields.keys() == set(trigger.get("required", ())):
        return dict.fromkeys(fields, UNKNOWN)
    return UNKNOWN


class _PartialSchemaCompiler(SchemaCompiler):
    """Checks a partial value, and reports only the issues that no unknown part could put right."""

    def __init__(self, exact: SchemaCompiler) -> None:
        super().__init__(exact.definitions, PartialCompiler(exact.compiler))
        self._exact = exact

    def compile(self, schema: Schema) -> FullCheck:
        check_known, check_partial = self._exact.compile(schema), super().compile(schema)
        tag = schema.get("discriminator")

        def check(value: Partial, path: Path, run: ValidationRun) -> None:
            if is_known(value):
                check_known(value, path, run)
            elif value is not UNKNOWN and not (
                isinstance(value, dict) and value.get(tag) is UNKNOWN
            ):
                check_partial(value, path, run)

        return check

    def adopt(self, value: Partial, room: int) -> Partial:
        return adopt_partial(value, room)
