"""Writes the schema of one field from its annotation. Each field type has its case here."""

from collections.abc import Callable
from typing import Any, get_args

import pydantic
from pydantic import BaseModel

from trax_sm.authoring.field_schemas.constraints import constrained, constraints_in, text_settings
from trax_sm.authoring.field_schemas.uploads import upload_schema
from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.annotations import is_union, type_of, unwrap
from trax_sm.authoring.models.fields import ModelField, tag_of
from trax_sm.authoring.vocabulary.clock import require_zone
from trax_sm.authoring.vocabulary.field_types import Accept
from trax_sm.engine.uploads import Upload
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.schemas import REF_PREFIX, Schema, types_of
from trax_sm.ir.values import TYPE_NAMES, is_type

_NORMALIZED: Schema = {"input": {"normalize": True}}
_PRIMITIVES: dict[t.Type, Schema] = {
    t.NONE: {"type": "null"},
    t.BOOL: {"type": "boolean"},
    t.INT: {"type": "integer"},
    t.FLOAT: {"type": "number"},
    t.STR: {"type": "string"},
    t.DATE: {"type": "string", "format": "date"},
    t.DATETIME: {"type": "string", "format": "date-time"},
    t.TIME: {"type": "string", "format": "time", **_NORMALIZED},
    t.URL: {"type": "string", "format": "url", **_NORMALIZED},
    t.UUID: {"type": "string", "format": "uuid"},
    t.JSON: {},
}
_RELATIVE_DATES: dict[object, str] = {pydantic.PastDate: "past", pydantic.FutureDate: "future"}


def schema_of(
    field: ModelField, zone: str | None, define: Callable[[type[BaseModel]], str]
) -> Schema:
    """Returns the field's schema, without its default or its formula.

    `define` registers a nested model and returns its name in `$defs`. Raises DefinitionError, with
    no location, for anything that the engines would not apply.
    """
    return _FieldSchemaWriter(field, zone, define).schema(field.info.annotation, [field.info])


class _FieldSchemaWriter:
    """Walks one field's annotation, down through its lists, dicts and unions."""

    def __init__(
        self, field: ModelField, zone: str | None, define: Callable[[type[BaseModel]], str]
    ) -> None:
        # pydantic never validates a derived field, so the model's settings do not apply to it.
        self._config = {} if field.formula else field.config
        self._zone = zone
        self._define = define

    def schema(self, annotation: Any, outer_metadata: list[object]) -> Schema:
        annotation, metadata = unwrap(annotation)
        metadata += outer_metadata
        constraints = constraints_in(metadata)
        type_ = type_of(annotation)
        last = dict(constraints)
        if is_union(annotation) and not _is_choice(type_):
            return self._union(annotation, type_, metadata, last.get("discriminator"))
        if type_ == t.Model(Upload):
            bare = upload_schema(last.pop("Accept", Accept()))
            constraints = list(last.items())
        else:
            bare = self._bare(annotation, type_)
        return constrained(bare, type_, constraints, self._config)

    def _bare(self, annotation: Any, type_: t.Type) -> Schema:
        """The schema of the type itself, before any constraint."""
        if type_ == t.JSON or isinstance(type_, t.DictOf):
            self._refuse_text_settings(type_)
        match type_:
            case t.Model(cls) if issubclass(cls, Upload):
                remedy = "Put an Upload in a model, beside your own fields."
                raise DefinitionError(f"{cls.__name__} extends Upload.", remedy)
            case t.Model(cls):
                return {"$ref": REF_PREFIX + self._define(cls)}
            case t.ListOf():
                return {"type": "array", "items": self.schema(get_args(annotation)[0], [])}
            case t.Items():
                items = self.schema(get_args(annotation)[0], [])
                if "const" in items:
                    items["enum"] = [items.pop("const")]
                return {"type": "array", "items": items, "uniqueItems": True, **_NORMALIZED}
            case t.DictOf():
                values = self.schema(get_args(annotation)[1], [])
                return {"type": "object", "additionalProperties": values}
            case t.STR if annotation is pydantic.EmailStr:
                return {"type": "string", "format": "email", **_NORMALIZED}
            case t.DATE if side := _RELATIVE_DATES.get(annotation):
                zone = require_zone(self._zone, annotation.__name__)
                return {**_PRIMITIVES[type_], "input": {side: zone}}
            case t.Primitive():
                return _PRIMITIVES[type_]
        return _choice(type_)

    def _refuse_text_settings(self, type_: t.Type) -> None:
        for name in (name for name, value in text_settings(self._config).items() if value):
            raise DefinitionError(
                f"str_{name} would apply to the keys of a {type_}, which no engine does.",
                "Remove it from the model, and put StringConstraints on the fields of text.",
            )

    def _union(self, annotation: Any, type_: t.Type, metadata: list[object], tag: object) -> Schema:
        """Writes `anyOf`. The union's constraints apply to each branch but None.

        The engines choose a branch by JSON type or by tag, so branches that look alike are refused.
        """
        parts = [part for part in get_args(annotation) if type_of(part) != t.NONE]
        branches: list[Schema] = []
        for part in parts:
            schema = self.schema(part, metadata)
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
            for kind in (["object"] if "$ref" in branch else types_of(branch))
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


def _is_choice(type_: t.Type) -> bool:
    return all(isinstance(member, t.Exactly) for member in t.members(t.without_none(type_)))


def _choice(type_: t.Type) -> Schema:
    """The schema of a Literal or an Enum, which may also allow None."""
    values = [t.wire_value(m) if isinstance(m, t.Exactly) else None for m in t.members(type_)]
    kinds = [k for k in TYPE_NAMES if k != "number" and any(is_type(v, k) for v in values)]
    if not kinds:
        raise DefinitionError("the enum has no members.", "Give it at least one.")
    schema: Schema = {"type": kinds[0] if len(kinds) == 1 else kinds}
    return schema | ({"const": values[0]} if len(values) == 1 else {"enum": values})
