"""From pydantic models to the IR's schemas, with their formulas and invariants."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import Any, get_args

import pydantic
from pydantic import BaseModel

from trax_sm.authoring import types as t
from trax_sm.authoring.annotations import is_union, type_of, unwrap
from trax_sm.authoring.constraints import constraints_in, keywords_for
from trax_sm.authoring.field_paths import wire_path
from trax_sm.authoring.fields import (
    Field,
    blame_field,
    fields_of,
    invariants_of,
    tag_of,
)
from trax_sm.authoring.model_checks import check_model
from trax_sm.authoring.source import blame, function_location
from trax_sm.authoring.translation import Translation, default_of, translate_test, translate_value
from trax_sm.authoring.translation.scope import FunctionUse
from trax_sm.authoring.translation.terms import variable
from trax_sm.ir.document import Document, Rule
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.schemas import REF_PREFIX, Definitions, Schema, resolve, types_of
from trax_sm.ir.sites import root_schema_sites
from trax_sm.ir.values import TYPE_NAMES, is_type

_PRIMITIVES: dict[t.Type, Schema] = {
    t.NONE: {"type": "null"},
    t.BOOL: {"type": "boolean"},
    t.INT: {"type": "integer"},
    t.FLOAT: {"type": "number"},
    t.STR: {"type": "string"},
    t.DATE: {"type": "string", "format": "date"},
    t.DATETIME: {"type": "string", "format": "date-time"},
    t.UUID: {"type": "string", "format": "uuid"},
    t.JSON: {},
}
_ROTTING = "A stored snapshot must stay valid as time passes."


class Schemas:
    """The schemas of one definition. Nested models gather in `definitions`.

    `uses` gathers the functions that were inlined, in these schemas and in the definition's rules.
    """

    def __init__(self, zone: str | None = None) -> None:
        self.zone = zone
        self.definitions: Definitions = {}
        self.uses: list[FunctionUse] = []
        self._models: dict[type[BaseModel], Schema] = {}
        self._names: dict[type[BaseModel], str] = {}
        self._open: list[type[BaseModel]] = []
        self._clock_reads: dict[type[BaseModel], Location] = {}

    def of_context(self, cls: type[BaseModel]) -> Schema:
        schema = self._model(cls)
        if cls in self._clock_reads:
            raise DefinitionError(
                f"An invariant of the state {cls.__name__} reads the clock. {_ROTTING}",
                "Put the rule on the trigger, in a guard, or in a page's .check().",
                self._clock_reads[cls],
            )
        return schema

    def of_input(self, cls: type[BaseModel]) -> Schema:
        return self._model(cls)

    def share_roots(self, document: Document) -> None:
        """Makes a context or an input a reference, if its model stands in another place too."""
        classes = {id(schema): cls for cls, schema in self._models.items()}
        sites = [site for site in root_schema_sites(document) if "properties" in site.value]
        places = Counter(classes[id(site.value)] for site in sites) + Counter(self._names.keys())
        for site in sites:
            if places[cls := classes[id(site.value)]] > 1:
                site.replace({"$ref": REF_PREFIX + self._define(cls)})

    def _model(self, cls: type[BaseModel]) -> Schema:
        if cls not in self._models:
            fields = fields_of(cls).values()
            check_model(cls)
            self._models[cls] = self.of_fields(cls, fields)
        return self._models[cls]

    def of_fields(self, cls: type[BaseModel], fields: Iterable[Field]) -> Schema:
        """The schema of an object that holds just these fields of the model."""
        self._open.append(cls)
        properties = {field.wire: self._field(cls, field) for field in fields}
        self._open.pop()
        schema: Schema = {"type": "object"}
        if properties:
            schema |= {"properties": properties, "required": list(properties)}
        schema["additionalProperties"] = False
        if invariants := self._invariants(cls):
            schema["invariants"] = invariants
        return schema

    def _field(self, cls: type[BaseModel], field: Field) -> Schema:
        with blame_field(cls, field.name):
            schema = self._annotation(field.info.annotation, [field.info])
            default = default_of(field)
        if field.formula:
            translation = Translation(
                no_clock=f"A derived field may not. {_ROTTING}", uses=self.uses
            )
            arguments = [variable("self", t.Model(cls))]
            subject = f"{cls.__name__}.{field.name}"
            formula = translate_value(field.formula, arguments, field.type, subject, translation)
            return {**schema, "derived": formula}
        return {**schema, "default": default.value} if default else schema

    def _invariants(self, cls: type[BaseModel]) -> list[Rule]:
        rules = []
        for method, mark in invariants_of(cls):
            translation = Translation(complete={"self"}, uses=self.uses, zone=self.zone)
            test = translate_test(method, [variable("self", t.Model(cls))], translation)
            rule: Rule = {"test": test, "message": mark.message}
            if mark.at is not None:
                with blame(lambda: function_location(method)):  # noqa: B023
                    rule["at"] = wire_path(mark.at, cls)
            if translation.clock_read:
                self._clock_reads[cls] = translation.clock_read
            rules.append(rule)
        return rules

    def _annotation(self, annotation: Any, outer_metadata: list[object]) -> Schema:
        annotation, metadata = unwrap(annotation)
        metadata += outer_metadata
        constraints = constraints_in(metadata)
        type_ = type_of(annotation)
        if is_union(annotation) and not _is_choice(type_):
            return self._union(annotation, type_, metadata, constraints.get("discriminator"))
        schema: Schema
        match type_:
            case t.Model(cls):
                schema = {"$ref": REF_PREFIX + self._define(cls)}
            case t.ListOf():
                schema = {"type": "array", "items": self._annotation(get_args(annotation)[0], [])}
            case t.DictOf():
                values = self._annotation(get_args(annotation)[1], [])
                schema = {"type": "object", "additionalProperties": values}
            case t.STR if annotation is pydantic.EmailStr:
                schema = {"type": "string", "format": "email"}
            case t.Primitive():
                schema = _PRIMITIVES[type_]
            case _:
                schema = _choice(type_)
        takes_constraints = type_ in (t.INT, t.FLOAT, t.STR) or isinstance(
            type_, t.ListOf | t.DictOf
        )
        return schema | keywords_for(
            constraints, schema["type"] if takes_constraints else None, type_
        )

    def _union(self, annotation: Any, type_: t.Type, metadata: list[object], tag: object) -> Schema:
        """A constraint on a union is on each of its branches but None."""
        parts = [part for part in get_args(annotation) if type_of(part) != t.NONE]
        branches: list[Schema] = []
        for part in parts:
            schema = self._annotation(part, metadata)
            tag = tag or schema.get("discriminator")
            branches += schema.get("anyOf", [schema])
        if {} in branches:
            return {}
        if {"type": "number"} in branches and {"type": "integer"} in branches:
            branches.remove({"type": "integer"})
        if len(parts) < len(get_args(annotation)):
            branches.append({"type": "null"})
        models = [member for member in t.members(type_) if isinstance(member, t.Model)]
        tag_field = tag_of(models, tag) if len(models) > 1 else None
        kinds = [
            kind.replace("integer", "number")
            for branch in branches
            for kind in types_of(resolve(branch, self.definitions))
        ]
        # Tagged models count as one kind of object between them.
        if len(kinds) - len(set(kinds)) > (len(models) - 1 if tag_field else 0):
            raise DefinitionError(
                f"the parts of {type_} cannot be told apart in JSON.",
                'Make each a model with a field such as kind: Literal["card"], or use two fields.',
            )
        if len(branches) == 1:
            return branches[0]
        return {"anyOf": branches} | ({"discriminator": tag_field.wire} if tag_field else {})

    def _define(self, cls: type[BaseModel]) -> str:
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


def _is_choice(type_: t.Type) -> bool:
    return all(isinstance(member, t.Exactly) for member in t.members(t.without_none(type_)))


def _choice(type_: t.Type) -> Schema:
    values = [t.wire_value(m) if isinstance(m, t.Exactly) else None for m in t.members(type_)]
    kinds = [k for k in TYPE_NAMES if k != "number" and any(is_type(v, k) for v in values)]
    if not kinds:
        raise DefinitionError("the enum has no members.", "Give it at least one.")
    schema: Schema = {"type": kinds[0] if len(kinds) == 1 else kinds}
    return schema | ({"const": values[0]} if len(values) == 1 else {"enum": values})
