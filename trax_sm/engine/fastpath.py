"""Straight-line Python that accepts the values that are plainly valid.

It is only ever a shortcut. It gives what `validation` would give, or it raises, and then
`validation` decides. So it knows no paths or messages, and may give up on anything unusual.
"""

from collections.abc import Callable
from typing import TypeAlias

import orjson

from trax_sm.engine.keywords import constraints_of
from trax_sm.engine.source import indent
from trax_sm.engine.validation import CONTEXT_ROOM, Checks, Mode, Run
from trax_sm.ir.schemas import Schema, fields_of, has_input_rules, resolve
from trax_sm.ir.values import MAX_INTEGER, Json, Path, adopt, adopt_number, adopt_text

Accept: TypeAlias = Callable[[Json, str | None], Json]

GIVE_UP = "raise ValueError"
_SCALAR_TESTS = {
    "null": "{0} is None",
    "boolean": "type({0}) is bool",
    "integer": "type({0}) is int",
    "string": "type({0}) is str",
}
_INLINE_TESTS = {
    "minimum": "{0} >= {1}",
    "exclusiveMinimum": "{0} > {1}",
    "maximum": "{0} <= {1}",
    "exclusiveMaximum": "{0} < {1}",
    "minLength": "len({0}) >= {1}",
    "maxLength": "len({0}) <= {1}",
    "minItems": "len({0}) >= {1}",
    "maxItems": "len({0}) <= {1}",
}


class FastPath:
    """Acceptors for one mode.

    STORED takes a value just parsed from text with no NUL in it, and works in place.
    FRESH and INPUT take any object at all, and give a copy.
    """

    def __init__(self, checks: Checks, mode: Mode) -> None:
        self._checks = checks
        self._mode = mode
        self._copies = mode is not Mode.STORED
        self._constant = checks.compiler.source.constant
        self._local = checks.compiler.source.local
        self._compiled: dict[tuple[int, int], tuple[Schema, Accept]] = {}

    def compile(self, schema: Schema, depth: int = 0) -> Accept:
        key = id(schema), depth
        if key not in self._compiled:
            body = [*self.write(schema, "value", depth), "return value"]
            function = self._checks.compiler.source.function(("value", "now"), body)
            self._compiled[key] = schema, function
        return self._compiled[key][1]

    def write(self, schema: Schema, name: str, depth: int = 0, is_new: bool = False) -> list[str]:
        """Statements that leave the accepted value in the local `name`.

        `is_new` says that it already is a plain dict that nothing else holds.
        """
        schema = resolve(schema, self._checks.definitions)
        match schema:
            case {"input": _} if self._mode is Mode.INPUT:
                pass
            case {"anyOf": [inner, nothing]} if _is_optional(schema, nothing):
                return [f"if {name} is not None:", *indent(self._nested(inner, name, depth))]
            case {"type": "null" | "boolean" | "integer" | "string" as kind}:
                return self._scalar(kind, name) + self._constraints(schema, name)
            case {"type": "number"}:
                return self._number(name) + self._constraints(schema, name)
            case {"type": "array", "items": item} if depth < CONTEXT_ROOM:
                return self._array(schema, item, name, depth)
            case {"type": "object"} if depth < CONTEXT_ROOM and is_record(schema):
                return self._record(schema, name, depth, is_new)
        return [f"{name} = {self._constant(self._in_full(schema, depth))}({name}, now)"]

    def _nested(self, schema: Schema, name: str, depth: int) -> list[str]:
        """As `write`, but most containers are calls, which keeps each function small."""
        schema = resolve(schema, self._checks.definitions)
        is_flat_list = schema.get("items", {}).get("type") in tuple(_SCALAR_TESTS)
        if schema.get("type") in ("array", "object") and not is_flat_list:
            return [f"{name} = {self._constant(self.compile(schema, depth))}({name}, now)"]
        return self.write(schema, name, depth)

    def _scalar(self, kind: str, name: str) -> list[str]:
        lines = [_unless(_SCALAR_TESTS[kind].format(name))]
        if kind == "integer":
            lines.append(_unless(_is_safe(name)))
        if kind == "string" and self._copies:
            lines.append(f"if not {name}.isprintable(): {self._constant(adopt_text)}({name})")
        return lines

    def _number(self, name: str, slot: str | None = None) -> list[str]:
        """A float that is not yet normal is replaced, in its object's `slot` too."""
        unusual = f"{name}.is_integer()"
        if self._copies:  # What was parsed is finite.
            unusual += f" or not ({name} > -1e300 and {name} < 1e300)"
        targets = f"{slot} = {name}" if slot else name
        return [
            f"if type({name}) is float:",
            f"    if {unusual}: {targets} = {self._constant(adopt_number)}({name})",
            f"elif not (type({name}) is int and {_is_safe(name)}): {GIVE_UP}",
        ]

    def _constraints(self, schema: Schema, name: str) -> list[str]:
        kind = "number" if schema["type"] == "integer" else schema["type"]
        tests = []
        for keyword, applies_to, holds in constraints_of(schema):
            if applies_to not in (None, kind):
                continue
            if keyword in _INLINE_TESTS:
                # CPython compares a float fastest with another float.
                bound = float(schema[keyword]) if schema["type"] == "number" else schema[keyword]
                tests.append(_INLINE_TESTS[keyword].format(name, self._constant(bound)))
            elif keyword == "enum" and kind == "string":
                tests.append(f"{name} in {self._constant(frozenset(schema['enum']))}")
            else:
                tests.append(f"{self._constant(holds)}({name})")
        return [_unless(test) for test in tests]

    def _array(self, schema: Schema, item: Schema, name: str, depth: int) -> list[str]:
        element, position = self._local(), self._local()
        item = resolve(item, self._checks.definitions)
        are_records = item.get("type") == "object" and is_record(item) and depth + 1 < CONTEXT_ROOM
        lines = [_unless(f"type({name}) is list"), *self._constraints(schema, name)]
        if self._copies:
            lines.append(f"{name} = [*{f'map(dict.copy, {name})' if are_records else name}]")
        if are_records or not self._replaces(item):
            each = self.write(item, element, depth + 1, is_new=self._copies)
            return [*lines, f"for {element} in {name}:", *indent(each)]
        each = [*self._nested(item, element, depth + 1), f"{name}[{position}] = {element}"]
        return [*lines, f"for {position}, {element} in enumerate({name}):", *indent(each)]

    def _record(self, schema: Schema, name: str, depth: int, is_new: bool) -> list[str]:
        fields = fields_of(schema)
        lines = []
        if self._copies and not is_new:
            lines.append(f"{name} = dict.copy({name})")  # Raises for anything but a dict.
        elif not fields:  # Otherwise reading a field raises for any other JSON value.
            lines.append(_unless(f"type({name}) is dict"))
        for key, field in sorted(fields.items(), key=lambda pair: "derived" in pair[1]):
            lines += self._field(name, self._constant(as_parsed(key)), field, depth + 1)
        lines.append(_unless(f"len({name}) == {len(fields)}"))
        scope = {"self": name, "now": "now"}
        tests = [rule["test"] for rule in schema.get("invariants", ())]
        return lines + [_unless(self._checks.compiler.write(test, scope)) for test in tests]

    def _field(self, owner: str, key: str, field: Schema, depth: int) -> list[str]:
        value, slot = self._local(), f"{owner}[{key}]"
        if field.get("type") == "number" and "derived" not in field:
            return [
                f"{value} = {slot}",
                *self._number(value, slot),
                *self._constraints(field, value),
            ]
        accept = self._nested(field, value, depth)
        if "derived" not in field:
            store = [f"{slot} = {value}"] if self._replaces(field) else []
            return [f"{value} = {slot}", *accept, *store]
        if self._mode is Mode.INPUT and has_input_rules(field, self._checks.definitions):
            return [GIVE_UP]  # They are not for a formula's value.
        formula = self._checks.compiler.write(field["derived"], {"self": owner})
        if self._copies:
            # What is about to be replaced must still be a value, or an input is malformed.
            check = f"{self._constant(adopt)}({slot}, {CONTEXT_ROOM - depth})"
            replaced = f"if {key} in {owner}: {check}"
            return [replaced, f"{value} = {formula}", *accept, f"{slot} = {value}"]
        return [f"{value} = {slot}", *accept, _unless(f"{value} == {formula}"), f"{slot} = {value}"]

    def _replaces(self, schema: Schema) -> bool:
        """Whether the accepted value can be another object than the given one."""
        schema = resolve(schema, self._checks.definitions)
        is_tidied = self._mode is Mode.INPUT and "input" in schema
        return is_tidied or schema.get("type") not in tuple(_SCALAR_TESTS)

    def _in_full(self, schema: Schema, depth: int) -> Accept:
        check, mode = self._checks.compile(schema), self._mode
        at: Path = (0,) * depth  # Only its length matters, to the limit on nesting.

        def accept(value: Json, now: str | None) -> Json:
            value = adopt(value, CONTEXT_ROOM - depth)
            run = Run(mode, now)
            tidy = check(value, at, run)
            if run.issues:
                raise ValueError
            return value if tidy is None else tidy

        return accept


def _unless(test: str) -> str:
    return f"if not ({test}): {GIVE_UP}"


def _is_safe(name: str) -> str:
    """CPython compares small ints fastest, and nearly all are small."""
    small = 2**30 - 1
    return f"({name} >= -{small} and {name} <= {small} or abs({name}) <= {MAX_INTEGER})"


def as_parsed(key: str) -> object:
    """The very object that orjson caches for this key, which a dict then finds by identity."""
    [parsed] = orjson.loads(orjson.dumps({key: None}))
    return parsed


def _is_optional(union: Schema, last_branch: Schema) -> bool:
    return last_branch == {"type": "null"} and "discriminator" not in union


def is_record(schema: Schema) -> bool:
    """Whether an object has just its required fields, and no other constraint."""
    return (
        schema.get("additionalProperties") is False
        and set(schema.get("required", ())) >= schema.get("properties", {}).keys()
        and not any(constraints_of(schema))
    )
