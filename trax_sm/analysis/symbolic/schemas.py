"""Formulas for when a value is valid under a schema, and for the fields that get filled in.

This follows `engine.validation`, and uses its three modes: input, fresh and stored.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from trax_sm.analysis.logic.terms import (
    FALSE,
    INT,
    TRUE,
    ZERO,
    SmtTerm,
    Symbol,
    all_of,
    any_of,
    ite,
    literal,
)
from trax_sm.analysis.symbolic import dates
from trax_sm.analysis.symbolic.arrays import ComputedArray, MappedArray
from trax_sm.analysis.symbolic.comparisons import equal
from trax_sm.analysis.symbolic.constants import constant
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.keywords import is_among, passes_input_rules, passes_keywords
from trax_sm.analysis.symbolic.objects import MappedObject, MergedObject, object_of
from trax_sm.analysis.symbolic.values import (
    ARRAY,
    KINDS_OF_TYPE,
    OBJECT,
    RECORD,
    Value,
    choose,
    of_kind,
    select,
)
from trax_sm.ir.schemas import (
    Definitions,
    Schema,
    fields_of,
    reachable,
    resolve,
    subschemas,
    types_of,
)

_NO_FIELDS = object_of({})
_INVALID = of_kind(RECORD, ZERO)  # It has no JSON type, and stands for a formula that faults.


def has_type(value: Value, schema: Schema) -> SmtTerm:
    """Whether the value has one of the JSON types that the schema allows."""
    kinds = [kind for name in types_of(schema) for kind in KINDS_OF_TYPE[name]]
    return value.is_a(*kinds) if kinds else TRUE


@dataclass(frozen=True, slots=True)
class SymbolicSchemas:
    """Validates symbolic values against the schemas of one definition.

    `now` is the clock that an input's invariants read. If `accidents` is False, formulas and
    invariants are read as if nothing ever overflowed. If `entered` is True, the values are inputs,
    to which the `input` keyword applies. If `may_lack_derived` is True, `verifies` lets a derived
    field be missing, as one that a new version adds is.

    `later_names` are the names of fields that a later version adds. A closed object is stated to
    lack them, which the solver could not work out from the count of its keys.
    """

    definitions: Definitions
    now: Value | None = None
    accidents: bool = True
    entered: bool = False
    may_lack_derived: bool = False
    later_names: tuple[str, ...] = ()

    def unknown(self, name: str, schema: Schema) -> Callable[..., Value]:
        """A new unknown function, from any terms to a valid value of the schema.

        Some value must pass the schema. Otherwise the function's law is false, and anything can be
        proved.
        """
        symbol = Symbol(name, INT, lambda identity: self.admits(schema, Value(identity)))
        return lambda *arguments: self.filled(schema, Value(symbol(*arguments)))

    def admits(self, schema: Schema, value: Value) -> SmtTerm:
        """Whether the value is valid in fresh mode, which works derived fields out anew."""
        return self._passes(schema, value, stored=False)

    def verifies(self, schema: Schema, value: Value) -> SmtTerm:
        """Whether the value is valid in stored mode, where derived fields must be right."""
        return self._passes(schema, value, stored=True)

    def filled(self, schema: Schema, value: Value) -> Value:
        """A valid value, with its derived fields worked out at every depth."""
        schema = resolve(schema, self.definitions)
        if not self._derives(schema):
            return value
        if "anyOf" in schema:
            return select(
                [(fits, self.filled(b, value)) for fits, b in self.branches(schema, value)]
            )
        result = value
        if "items" in schema:
            items = MappedArray(value, lambda item: self.filled(schema["items"], item))
            result = choose(value.is_a(ARRAY), items, result)
        if _describes_object(schema):
            result = choose(value.is_a(OBJECT), self._filled_object(schema, value), result)
        return result

    def with_kept(self, schema: Schema, value: Value, stored: Value) -> Value:
        """The value with all its derived fields, as a migration that keeps them gives it.

        One that it lacks is taken from the same place in `stored`, or else is worked out.
        """
        schema = resolve(schema, self.definitions)
        if not self._derives(schema):
            return value
        if "anyOf" in schema:
            branches = self.branches(schema, value)
            return select([(fits, self.with_kept(b, value, stored)) for fits, b in branches])
        if "items" in schema:
            is_paired = stored.is_a(ARRAY) & stored.length.eq(value.length)

            def item(at: SmtTerm) -> Value:
                before = choose(is_paired, stored.at(at), _NO_FIELDS)
                return self.with_kept(schema["items"], value.at(at), before)

            return choose(value.is_a(ARRAY), ComputedArray(value.length, item), value)
        fields, extra = fields_of(schema), schema.get("additionalProperties") or {}

        def is_stored(key: SmtTerm) -> SmtTerm:
            return stored.is_a(OBJECT) & stored.has(key)

        def inner(key: SmtTerm, item: Value) -> Value:
            before = choose(is_stored(key), stored.lookup(key), _NO_FIELDS)
            declared = [(key.eq(name), field) for name, field in fields.items()]
            options = [pair for pair in [*declared, (TRUE, extra)] if pair[0] is not FALSE]
            return select([(fits, self.with_kept(field, item, before)) for fits, field in options])

        given, derived = MappedObject(value, inner), {}
        for name, field in fields.items():
            if "derived" in field:
                key, formula = literal(name), translate(field["derived"], {"self": given})
                made = choose(self._completes(formula), self.filled(field, formula.value), _INVALID)
                kept = choose(is_stored(key), stored.field(name), made)
                derived[name] = choose(value.has(key), value.field(name), kept)
        return choose(value.is_a(OBJECT), MergedObject(given, object_of(derived)), value)

    def with_defaults(self, schema: Schema, value: Value) -> Value:
        """The value with a default in place of each missing field, as in input mode."""
        schema = resolve(schema, self.definitions)
        inside = (
            inner for _, each in subschemas(schema) for inner in reachable(each, self.definitions)
        )
        if not any("default" in inner for inner in inside):
            return value
        if "anyOf" in schema:
            branches = self.branches(schema, value)
            return select([(fits, self.with_defaults(b, value)) for fits, b in branches])
        if "items" in schema:
            items = MappedArray(value, lambda item: self.with_defaults(schema["items"], item))
            return choose(value.is_a(ARRAY), items, value)
        fields, extra = fields_of(schema), schema.get("additionalProperties") or {}
        given = _with_each_field(value, fields, extra, self.with_defaults)
        defaults = {
            name: choose(value.has(literal(name)), given.field(name), constant(field["default"]))
            for name, field in fields.items()
            if "default" in field
        }
        return choose(value.is_a(OBJECT), MergedObject(given, object_of(defaults)), value)

    def branches(self, union: Schema, value: Value) -> Iterator[tuple[SmtTerm, Schema]]:
        """Yields each branch of a union, with when the value is checked against it."""
        tag = union.get("discriminator")
        for written in union["anyOf"]:
            branch = resolve(written, self.definitions)
            fits = has_type(value, branch)
            if tag is not None and "object" in types_of(branch):
                field = branch["properties"][tag]
                tags = [field["const"]] if "const" in field else field["enum"]
                tagged = value.has(literal(tag)) & is_among(value.field(tag), tags)
                fits &= value.is_a(OBJECT).implies(tagged)
            yield fits, branch

    def _derives(self, schema: Schema) -> bool:
        """Whether the schema has a derived field at any depth."""
        return any(
            "derived" in field
            for inner in reachable(schema, self.definitions)
            for field in inner.get("properties", {}).values()
        )

    def _given(self, schema: Schema, value: Value) -> Value:
        """The object as its own formulas see it, with only its nested values filled in."""
        fields = fields_of(schema)
        extra = schema.get("additionalProperties")
        extra = extra if isinstance(extra, dict) else {}
        given = {name: {} if "derived" in field else field for name, field in fields.items()}
        if not any(map(self._derives, [*given.values(), extra])):
            return value

        return _with_each_field(value, given, extra, self.filled)

    def _formulas(self, schema: Schema, value: Value) -> dict[str, Evaluation]:
        """The evaluation of each derived field's formula, by the field's name."""
        fields = fields_of(schema).items()
        scope = {"self": self._given(schema, value)}
        return {name: translate(f["derived"], scope) for name, f in fields if "derived" in f}

    def _filled_object(self, schema: Schema, value: Value) -> Value:
        derived = {
            name: self.filled(schema["properties"][name], formula.value)
            for name, formula in self._formulas(schema, value).items()
        }
        given = self._given(schema, value)
        return MergedObject(given, object_of(derived)) if derived else given

    def _passes(self, schema: Schema, value: Value, stored: bool) -> SmtTerm:
        if self.entered and schema.keys() & {"default", "derived"}:  # It may not have been entered.
            return replace(self, entered=False)._passes(schema, value, stored)
        schema = resolve(schema, self.definitions)
        if "anyOf" in schema:
            return any_of(
                fits & self._passes(branch, value, stored)
                for fits, branch in self.branches(schema, value)
                if fits is not FALSE
            )
        checks = [has_type(value, schema)]
        if checks[0] is FALSE:
            return FALSE
        checks += passes_keywords(schema, value)
        if self.entered and self.now:
            checks += passes_input_rules(schema, value, self.now)
        if "items" in schema:
            items = value.every(lambda item: self._passes(schema["items"], item, stored))
            checks.append(value.is_a(ARRAY).implies(items))
        if _describes_object(schema):
            checks.append(value.is_a(OBJECT).implies(all_of(self._object(schema, value, stored))))
        return all_of(checks)

    def _object(self, schema: Schema, value: Value, stored: bool) -> Iterator[SmtTerm]:
        """Yields what an object must meet: its fields, its other keys and its invariants."""
        fields, required = fields_of(schema), schema.get("required", ())
        if self.may_lack_derived:
            required = [name for name in required if "derived" not in fields.get(name, ())]
        for name, field in fields.items():
            if stored or "derived" not in field:
                present, passes = (
                    value.has(literal(name)),
                    self._passes(field, value.field(name), stored),
                )
                yield present & passes if name in required else present.implies(passes)
        for name, formula in self._formulas(schema, value).items():
            yield self._completes(formula) & self.admits(fields[name], formula.value)
            if stored:
                agrees = equal(value.field(name), self.filled(fields[name], formula.value))
                yield value.has(literal(name)).implies(agrees) if self.may_lack_derived else agrees

        extra = schema.get("additionalProperties", True)
        if extra is False:
            yield value.length.eq(sum((ite(value.has(literal(n)), 1, 0) for n in fields), ZERO))
            yield from (~value.has(literal(n)) for n in self.later_names if n not in fields)
        elif extra is not True:
            yield ~value.some_entry(
                lambda key, item: ~any_of(map(key.eq, fields)) & ~self._passes(extra, item, stored)
            )

        if "invariants" in schema:
            scope = {"self": self._filled_object(schema, value), "now": self.now or dates.clock()}
            for rule in schema["invariants"]:
                test = translate(rule["test"], scope)
                yield self._completes(test) & test.value.truth

    def _completes(self, evaluation: Evaluation) -> SmtTerm:
        """Whether an evaluation has no fault of a kind that counts here."""
        return ~evaluation.fault if self.accidents else ~evaluation.mistake


def _with_each_field(
    value: Value, fields: dict[str, Schema], extra: Schema, change: Callable[[Schema, Value], Value]
) -> Value:
    """The object with `change` applied to each value, under that key's schema."""

    def change_item(key: SmtTerm, item: Value) -> Value:
        declared = [(key.eq(name), field) for name, field in fields.items()]
        options = [pair for pair in [*declared, (TRUE, extra)] if pair[0] is not FALSE]
        return select([(fits, change(field, item)) for fits, field in options])

    return MappedObject(value, change_item)


def _describes_object(schema: Schema) -> bool:
    return bool(schema.keys() & {"properties", "required", "additionalProperties", "invariants"})
