"""Compiles a schema to straight-line Python that accepts valid values quickly.

A generated function either returns what the full validator would, or raises. If it raises, the full
validator in `validation` decides. So the generated code needs no paths or messages, and may give up
on anything unusual, even if that is valid.
"""

from collections.abc import Callable
from typing import TypeAlias

import orjson

from trax_sm.engine.inputs import broken_rules, in_case, tidied
from trax_sm.engine.keywords import constraints_of
from trax_sm.engine.source import indent, number_literal
from trax_sm.engine.validation import CONTEXT_ROOM, Mode, SchemaCompiler, has_formula
from trax_sm.ir.schemas import Schema, fields_of, resolve, tags_of, types_of
from trax_sm.ir.values import MAX_INTEGER, TYPE_NAMES, Json, adopt, adopt_number

FastCheck: TypeAlias = Callable[[Json, str | None], Json]

GIVE_UP = "raise ValueError"
# Stands for the schema of a field whose value is known to be valid. It is not checked or copied.
ALREADY_VALID: Schema = {}
_TYPE_TESTS = {
    "null": "{0} is None",
    "boolean": "type({0}) is bool",
    "integer": "type({0}) is int",
    "number": "type({0}) is int or type({0}) is float",
    "string": "type({0}) is str",
    "array": "type({0}) is list",
    "object": "type({0}) is dict",
}
_LIMIT_TESTS = {
    "minimum": "{0} >= {1}",
    "exclusiveMinimum": "{0} > {1}",
    "maximum": "{0} <= {1}",
    "exclusiveMaximum": "{0} < {1}",
    "minLength": "len({0}) >= {1}",
    "maxLength": "len({0}) <= {1}",
    # Words have spaces between them, so short text cannot hold too many.
    "maxWords": "len({0}) <= 2 * {1} or len({0}.split()) <= {1}",
    "minItems": "len({0}) >= {1}",
    "maxItems": "len({0}) <= {1}",
}
_CONTAINERS = frozenset({"array", "object"})
# A small object is checked inline, since a call costs about as much as checking two fields. A
# larger one gets a function, so that the source stays small when a model is used in many places.
_MOST_INLINED_FIELDS = 8


class FastPath:
    """Compiles the schemas of one document, for one mode.

    In STORED mode a generated function works in place. It relies on its value having just been
    parsed from JSON text with no NUL in it. In the other modes it takes any object at all, and
    returns a copy.

    Most methods return lines of source. The value at each depth of nesting is in a local variable,
    `_value(depth)`, and the lines leave the accepted value in that variable.
    """

    def __init__(self, schemas: SchemaCompiler, mode: Mode) -> None:
        self._definitions = schemas.definitions
        self._compiler = schemas.compiler
        self._constant = schemas.compiler.source.constant
        self._mode = mode
        self._copies = mode is not Mode.STORED
        # Nobody entered a default or a formula's value, so the rules for input do not apply to it.
        self._made = FastPath(schemas, Mode.MIGRATED) if mode is Mode.INPUT else self
        # By the schema's id and depth. The schema is kept alive too, so its id is never reused.
        self._compiled: dict[tuple[int, int], tuple[Schema, FastCheck]] = {}

    def compile(self, schema: Schema, depth: int = 0) -> FastCheck:
        """A function of a value and the clock, which returns the accepted value or raises."""
        schema = resolve(schema, self._definitions)
        key = id(schema), depth
        if key not in self._compiled:
            body = [*self.write(schema, depth), f"return {_value(depth)}"]
            function = self._compiler.source.function((_value(depth), "now"), body)
            self._compiled[key] = schema, function
        return self._compiled[key][1]

    def write(self, schema: Schema, depth: int) -> list[str]:
        """The lines that check the value at this depth against the schema."""
        if "input" in schema and self._mode is Mode.INPUT:
            return self._entered(schema, depth)
        if "anyOf" in schema:
            return self._union(schema, depth)
        match types_of(schema):
            case ["array" | "object"] if depth == CONTEXT_ROOM:
                return [GIVE_UP]
            case ["array"]:
                return self._array(schema, depth)
            case ["object"]:
                return self._object(schema, depth)
            case [_]:
                return self._scalar(schema, _value(depth)) + self._constraints(schema, depth)
            case [] if not schema:
                return [self._adopt(depth)]
            case kinds:
                branches = [{**schema, "type": kind} for kind in kinds or TYPE_NAMES]
                return [self._adopt(depth), *self._union({"anyOf": branches}, depth)]

    def _nested(self, schema: Schema, depth: int) -> list[str]:
        """As `write`, but a large container is a call to a function of its own."""
        schema, value = resolve(schema, self._definitions), _value(depth)
        inner = [*fields_of(schema).values(), schema.get("items"), _extra_of(schema)]
        parts = [part for part in inner if part]
        if len(parts) <= _MOST_INLINED_FIELDS and all(map(self._is_scalar, parts)):
            return self.write(schema, depth)
        return [f"{value} = {self._constant(self.compile(schema, depth))}({value}, now)"]

    def _child(self, schema: Schema, slot: str, depth: int) -> list[str]:
        """Accepts a value that was read from `slot`, and stores it there if it may have changed."""
        value, schema = _value(depth), resolve(schema, self._definitions)
        if schema.get("type") == "number":
            return self._number(value, f"{slot} = {value}") + self._constraints(schema, depth)
        store = [f"{slot} = {value}"] if self._may_replace(schema) else []
        return [*self._nested(schema, depth), *store]

    def _adopt(self, depth: int) -> str:
        return f"{_value(depth)} = {self._constant(adopt)}({_value(depth)}, {CONTEXT_ROOM - depth})"

    def _scalar(self, schema: Schema, value: str) -> list[str]:
        [kind] = types_of(schema)
        if kind == "number":
            return self._number(value, value)
        if kind == "integer":
            return [_unless(_is_plain_int(value))]
        lines = [_unless(_TYPE_TESTS[kind].format(value))]
        # Text that passes one of these keywords cannot hold a NUL or a lone surrogate.
        if kind == "string" and self._copies and not schema.keys() & {"const", "enum", "format"}:
            lines.append(_unless(f"'\\0' not in {value}"))
            lines.append(f"{value}.isascii() or {value}.encode()")  # Raises for a lone surrogate.
        return lines

    def _number(self, value: str, targets: str) -> list[str]:
        """Checks a number. A float such as 2.0 is normalized, and assigned to `targets`."""
        unusual = f"{value}.is_integer()"
        if self._copies:  # What was parsed is finite.
            unusual += f" or not ({value} > -1e300 and {value} < 1e300)"
        return [
            f"if type({value}) is float:",
            f"    if {unusual}: {targets} = {self._constant(adopt_number)}({value})",
            f"elif not ({_is_plain_int(value)}): {GIVE_UP}",
        ]

    def _constraints(self, schema: Schema, depth: int) -> list[str]:
        [kind], value = types_of(schema), _value(depth)
        tests = []
        for constraint in constraints_of(schema):
            keyword, operand = constraint.keyword, schema[constraint.keyword]
            if constraint.applies_to not in (None, "number" if kind == "integer" else kind):
                continue
            if keyword in ("minLength", "minItems") and operand == 1:
                tests.append(value)
            elif keyword in _LIMIT_TESTS:
                # CPython compares a float fastest with another float.
                limit = float(operand) if kind == "number" else operand
                tests.append(_LIMIT_TESTS[keyword].format(value, number_literal(limit)))
            elif keyword in ("const", "enum") and kind == "string":
                choices = frozenset([operand] if keyword == "const" else operand)
                tests.append(f"{value} in {self._constant(choices)}")
            else:
                tests.append(f"{self._constant(constraint.holds)}({value})")
        return [_unless(test) for test in tests]

    def _entered(self, schema: Schema, depth: int) -> list[str]:
        """The lines for a value that has the `input` keyword, which tidy it before checking it."""
        value, constant = _value(depth), self._constant
        arguments = f"{constant(schema)}, {value}"
        lines = [self._adopt(depth), f"{value} = {constant(tidied)}({arguments})"]
        lines += self._made.write(schema, depth)
        if schema["type"] == "string":
            lines.append(_unless(f"not any({constant(broken_rules)}({arguments}, now))"))
        if "case" in schema["input"]:  # The text may grow too long to store: ß becomes SS.
            lines.append(f"{value} = {constant(in_case)}({arguments})")
            lines += self._constraints(schema, depth)
        return lines

    def _union(self, schema: Schema, depth: int) -> list[str]:
        value, tag = _value(depth), schema.get("discriminator")
        branches = [resolve(branch, self._definitions) for branch in schema["anyOf"]]
        if len(branches) == 2 and branches[1] == {"type": "null"} and tag is None:
            return [f"if {value} is not None:", *indent(self._nested(branches[0], depth))]
        lines: list[str] = []
        for branch in branches:
            test = " or ".join(_TYPE_TESTS[kind].format(value) for kind in types_of(branch))
            if tag is not None and branch["type"] == "object":
                tags = self._constant(tags_of(branch, tag))
                test += f" and {value}[{self._constant(tag)}] in {tags}"
            lines += [f"{'elif' if lines else 'if'} {test}:", *indent(self._nested(branch, depth))]
        return [*lines, f"else: {GIVE_UP}"]

    def _array(self, schema: Schema, depth: int) -> list[str]:
        value, item, position = _value(depth), _value(depth + 1), f"position{depth}"
        items = resolve(schema.get("items", {}), self._definitions)
        lines = [_unless(_TYPE_TESTS["array"].format(value))]
        if self._copies:
            lines.append(f"{value} = {value}.copy()")
        if self._may_replace(items):
            lines.append(f"for {position}, {item} in enumerate({value}):")
        else:
            lines.append(f"for {item} in {value}:")
        lines += indent(self._child(items, f"{value}[{position}]", depth + 1))
        return lines + self._constraints(schema, depth)

    def _object(self, schema: Schema, depth: int) -> list[str]:
        value, fields, required = _value(depth), fields_of(schema), schema.get("required", ())
        lines = []
        # In parsed JSON, reading a required field raises for anything but an object.
        if self._copies or not required:
            lines.append(_unless(_TYPE_TESTS["object"].format(value)))
        if self._copies:
            lines.append(f"{value} = {value}.copy()")
        lines += self._constraints(schema, depth)
        if self._mode is Mode.INPUT:
            # A StrEnum's member finds its field, but must not stay in the snapshot as a key.
            is_text = _TYPE_TESTS["string"].format(f"key{depth}")
            lines += [f"for key{depth} in {value}:", *indent([_unless(is_text)])]
            for name, other in schema.get("inputNames", {}).items():
                key, other = self._constant(name), self._constant(other)
                is_renamed = f"{key} not in {value} and {other} in {value}"
                lines.append(f"if {is_renamed}: {value}[{key}] = {value}.pop({other})")
        for name, field in sorted(fields.items(), key=lambda pair: has_formula(pair[1])):
            if field is not ALREADY_VALID:
                key = self._constant(as_parsed(name))
                lines += self._field(key, field, name in required, depth)
        lines += self._other_keys(schema, depth)
        scope = {"self": value, "now": "now"}
        tests = [rule["test"] for rule in schema.get("invariants", ())]
        return lines + [_unless(self._compiler.write(test, scope)) for test in tests]

    def _field(self, key: str, field: Schema, is_required: bool, depth: int) -> list[str]:
        owner, value = _value(depth), _value(depth + 1)
        slot = f"{owner}[{key}]"
        if "derived" in field:
            return self._derived(key, field, depth)
        if has_formula(field):  # A committed state keeps this formula's stored value.
            return [f"{value} = {slot}", *self._made._child(field, slot, depth + 1)]
        given = [f"{value} = {slot}", *self._child(field, slot, depth + 1)]
        if "default" in field and self._mode in (Mode.MIGRATED, Mode.INPUT):
            accept = self._constant(self._made.compile(field, depth + 1))
            default = f"{slot} = {accept}({self._constant(field['default'])}, now)"
            return [f"if {key} in {owner}:", *indent(given), f"else: {default}"]
        return given if is_required else [f"if {key} in {owner}:", *indent(given)]

    def _derived(self, key: str, field: Schema, depth: int) -> list[str]:
        owner, value = _value(depth), _value(depth + 1)
        slot = f"{owner}[{key}]"
        formula = self._compiler.write(field["derived"], {"self": owner})
        if not self._copies:
            accept = self._child(field, slot, depth + 1)
            return [f"{value} = {slot}", *accept, _unless(f"{value} == {formula}")]
        # The old value is about to be replaced, but an input that holds non-JSON is malformed.
        check_old = f"{self._constant(adopt)}({value}, {CONTEXT_ROOM - depth - 1})"
        return [
            f"{value} = {owner}.get({key})",
            f"if {value} is not None and not ({_is_plain_int(value)}): {check_old}",
            f"{value} = {formula}",
            *self._made._nested(field, depth + 1),
            f"{slot} = {value}",
        ]

    def _other_keys(self, schema: Schema, depth: int) -> list[str]:
        """The lines for the keys of an object that its schema does not name."""
        owner, key, value = _value(depth), f"key{depth}", _value(depth + 1)
        names, extra = frozenset(fields_of(schema)), _extra_of(schema)
        if extra is None and len(names) == len(schema.get("required", ())):
            return [_unless(f"len({owner}) == {len(names)}")]
        if extra is None:
            return [_unless(f"{self._constant(names)}.issuperset({owner})")]
        each = [
            f"if {key} in {self._constant(names)}: continue",
            *self._scalar({"type": "string"}, key),
            *self._child(extra, f"{owner}[{key}]", depth + 1),
        ]
        return [f"for {key}, {value} in {owner}.items():", *indent(each)]

    def _branches(self, schema: Schema) -> list[Schema]:
        schema = resolve(schema, self._definitions)
        return [resolve(branch, self._definitions) for branch in schema.get("anyOf", [schema])]

    def _is_scalar(self, schema: Schema) -> bool:
        kinds = (types_of(branch) for branch in self._branches(schema))
        return all(each and _CONTAINERS.isdisjoint(each) for each in kinds)

    def _may_replace(self, schema: Schema) -> bool:
        """Whether the accepted value can be another object than the given one."""
        kept = {"null", "boolean", "integer", "string", *(() if self._copies else _CONTAINERS)}
        return any(
            branch.get("type") not in tuple(kept)
            or ("input" in branch and self._mode is Mode.INPUT)
            for branch in self._branches(schema)
        )


def _value(depth: int) -> str:
    return f"value{depth}"


def _unless(test: str) -> str:
    return f"if not ({test}): {GIVE_UP}"


def _is_plain_int(value: str) -> str:
    return f"type({value}) is int and {value}.bit_length() <= {MAX_INTEGER.bit_length()}"


def _extra_of(schema: Schema) -> Schema | None:
    """The schema of the keys that an object does not name, or None if it may have none."""
    extra = schema.get("additionalProperties", {})
    return None if extra is False else extra


def as_parsed(key: str) -> object:
    """The very string object that orjson's cache gives for this key.

    A parsed dict then finds the key by identity, without comparing characters.
    """
    [parsed] = orjson.loads(orjson.dumps({key: None}))
    return parsed
