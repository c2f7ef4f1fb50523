"""Writes the schemas of whole pydantic models, with their derived fields and invariants."""

import re
from collections import Counter
from itertools import count

from pydantic import BaseModel

from trax_sm.authoring.field_schemas.writer import schema_of
from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.checks import check_model
from trax_sm.authoring.models.field_paths import wire_path
from trax_sm.authoring.models.fields import (
    ModelField,
    blame_field,
    fields_of,
    invariants_of,
    keywords_of,
)
from trax_sm.authoring.source.import_time_clock import refuse_import_time_clock
from trax_sm.authoring.source.locations import blame, function_location, member_location
from trax_sm.authoring.translation import Translation, default_of, translate_test, translate_value
from trax_sm.authoring.translation.scope import FunctionUse
from trax_sm.authoring.translation.terms import variable
from trax_sm.ir.document import Document, RuleIr
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.schemas import REF_PREFIX, Definitions, Schema, fields_of_self, subschemas
from trax_sm.ir.sites import root_schema_sites

_BOUNDS = {"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "earliest", "latest"}
_NO_MOVING_BOUND = "Use PastDate or FutureDate, or call today() in a trigger's invariant."
_MUST_STAY_VALID = "A stored snapshot must stay valid as time passes."


class ModelSchemas:
    """Writes and caches the schemas of one machine or commit system.

    Attributes:
        definitions: The schemas of nested models, which become the IR's `$defs`.
        uses: Every function that was inlined, here or in a rule, for `share_functions` to read.
    """

    def __init__(self, zone: str | None = None) -> None:
        self.zone = zone
        self.definitions: Definitions = {}
        self.uses: list[FunctionUse] = []
        self._models: dict[type[BaseModel], Schema] = {}
        self._names: dict[type[BaseModel], str] = {}
        self._open: list[type[BaseModel]] = []  # The models being written, the outermost first.
        self._clock_reads: dict[type[BaseModel], Location] = {}

    def of_context(self, cls: type[BaseModel]) -> Schema:
        """The schema of a state, whose invariants may not read the clock."""
        schema = self._model(cls)
        if cls in self._clock_reads:
            raise DefinitionError(
                f"An invariant of the state {cls.__name__} reads the clock. {_MUST_STAY_VALID}",
                "Put the rule on the trigger, in a guard, or in a page's .check().",
                self._clock_reads[cls],
            )
        return schema

    def of_input(self, cls: type[BaseModel]) -> Schema:
        """The schema of a trigger or of an effect's request."""
        return self._model(cls)

    def share_roots(self, document: Document) -> None:
        """Replaces a context's or an input's schema with a `$ref`, if its model is used twice."""
        classes = {id(schema): cls for cls, schema in self._models.items()}
        sites = [site for site in root_schema_sites(document) if "properties" in site.value]
        places = Counter(classes[id(site.value)] for site in sites) + Counter(self._names.keys())
        for site in sites:
            if places[cls := classes[id(site.value)]] > 1:
                site.replace({"$ref": REF_PREFIX + self._define(cls)})

    def _model(self, cls: type[BaseModel]) -> Schema:
        if cls not in self._models:
            fields = list(fields_of(cls).values())
            check_model(cls)
            self._models[cls] = self.of_fields(cls, fields)
        return self._models[cls]

    def of_fields(self, cls: type[BaseModel], fields: list[ModelField]) -> Schema:
        """The schema of an object that holds just these fields of the model."""
        self._open.append(cls)
        properties = {field.wire: self._field(cls, field) for field in fields}
        self._open.pop()
        schema: Schema = {"type": "object"}
        if properties:
            schema |= {"properties": properties, "required": list(properties)}
        schema["additionalProperties"] = False
        if other_names := _names_also_accepted(cls, fields):
            schema["inputNames"] = other_names
        if invariants := self._invariants(cls):
            schema["invariants"] = invariants
        return schema

    def _field(self, cls: type[BaseModel], field: ModelField) -> Schema:
        with blame_field(cls, field.name):
            schema = schema_of(field, self.zone, self._define)
            default = default_of(field)
        if _has_bounds(schema):
            refuse_import_time_clock(field.name, member_location(cls, field.name), _NO_MOVING_BOUND)
        if field.formula:
            translation = Translation(
                no_clock=f"A derived field may not. {_MUST_STAY_VALID}", uses=self.uses
            )
            arguments = [variable("self", t.Model(cls))]
            subject = f"{cls.__name__}.{field.name}"
            formula = translate_value(field.formula, arguments, field.type, subject, translation)
            return {**schema, "derived": formula}
        return {**schema, "default": default.value} if default else schema

    def _invariants(self, cls: type[BaseModel]) -> list[RuleIr]:
        rules = []
        for method, mark in invariants_of(cls):
            translation = Translation(complete={"self"}, uses=self.uses, zone=self.zone)
            test = translate_test(method, [variable("self", t.Model(cls))], translation)
            rule: RuleIr = {"test": test, "message": mark.message}
            if (reads := fields_of_self(test)) is not None:
                rule["reads"] = reads
            if mark.at is not None:
                with blame(lambda: function_location(method)):  # noqa: B023
                    rule["at"] = wire_path(mark.at, cls)
            if translation.clock_read:
                self._clock_reads[cls] = translation.clock_read
            rules.append(rule)
        return rules

    def _define(self, cls: type[BaseModel]) -> str:
        """Adds a nested model to `definitions`, and returns its name there."""
        if cls in self._open:
            problem = f"{cls.__name__} contains itself."
            raise DefinitionError(problem, "Keep a flat list in which items name their parent.")
        if cls not in self._names:
            schema = self._model(cls)
            stem = re.sub(r"\W", "_", cls.__name__, flags=re.ASCII)
            names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            self._names[cls] = next(name for name in names if name not in self.definitions)
            self.definitions[self._names[cls]] = schema
        if cls in self._clock_reads and self._open:
            self._clock_reads[self._open[-1]] = self._clock_reads[cls]
        return self._names[cls]


def _has_bounds(schema: Schema) -> bool:
    return bool(schema.keys() & _BOUNDS) or any(_has_bounds(sub) for _, sub in subschemas(schema))


def _names_also_accepted(cls: type[BaseModel], fields: list[ModelField]) -> dict[str, str]:
    """Maps each aliased field's wire name to its Python name, if pydantic accepts both."""
    taken = {field.wire for field in fields_of(cls).values()}
    return {
        field.wire: field.name
        for field in fields
        if field.name not in taken and not field.formula and field.name in keywords_of(field)
    }
