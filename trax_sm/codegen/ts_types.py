"""Writes schemas as TypeScript types.

A name from the author's code is never written as it is. It becomes a quoted key, or an identifier
that is made here, so that no name can change the meaning of the module.
"""

import json
import re
from collections.abc import Iterable
from textwrap import indent

from trax_sm.ir.schemas import (
    REF_PREFIX,
    Definitions,
    Schema,
    fields_of,
    reachable,
    resolve,
    types_of,
)
from trax_sm.ir.values import Json

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SCALARS = {
    "null": "null",
    "boolean": "boolean",
    "integer": "number",
    "number": "number",
    "string": "string",
}
_UPLOAD = "{ id: string; name: string; size: number; type: string; sha256: string }"
_INLINE_WIDTH = 60


def literal(value: Json) -> str:
    """A scalar as a literal. It is in ASCII, so that none of its characters can end a line."""
    return json.dumps(value)


def key(name: str) -> str:
    """A property's name, in quotes unless it is a plain identifier."""
    return name if _IDENTIFIER.fullmatch(name) else literal(name)


def union(members: Iterable[str]) -> str:
    """The union of these types, each named once."""
    return " | ".join(dict.fromkeys(members)) or "never"


def object_type(members: Iterable[str]) -> str:
    """An object type with these members, on one line if it is short."""
    lines = list(members)
    if not lines:
        return "Record<never, never>"
    inline = f"{{ {'; '.join(lines)} }}"
    if len(inline) <= _INLINE_WIDTH and "\n" not in inline:
        return inline
    return "{\n" + "".join(indent(f"{line};\n", "  ") for line in lines) + "}"


def table(types: dict[str, str]) -> str:
    """An object type with a property of each name and type."""
    return object_type(f"{key(name)}: {text}" for name, text in types.items())


def type_name(text: str) -> str:
    """An identifier made from any text. It starts with a capital, so it is never a keyword."""
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text))
    return name if name[:1].isalpha() else f"Flow{name}"


class TypeWriter:
    """Writes the types of one module, and collects the aliases and imports that they need."""

    def __init__(self, definitions: Definitions, taken: Iterable[str]) -> None:
        self.aliases: list[str] = []
        self.imports: set[str] = set()
        self._definitions = definitions
        self._taken = {*taken, "Record"}
        self._names: dict[tuple[str, bool], str] = {}

    def imported(self, name: str) -> str:
        """Notes that the module must import this type from the runtime, and returns its name."""
        self.imports.add(name)
        return name

    def context(self, schema: Schema) -> str:
        """The type of a context, which has all of its fields."""
        return self._type(schema, is_input=False)

    def input(self, schema: Schema | None) -> str:
        """The type of an input, which may leave out the fields that the engine fills in."""
        if schema is None or (
            schema.get("additionalProperties") is False and not fields_of(schema)
        ):
            return self.imported("NoInput")
        return self._type(schema, is_input=True)

    def answer(self, page: Schema) -> str:
        """The type of a page's input, from the page's field in the journey's state."""
        model = page["anyOf"][0]
        if not fields_of(resolve(model, self._definitions)):
            return "Record<string, undefined>"  # Unlike NoInput, it may be given as {}.
        return self.input(model)

    def _type(self, schema: Schema, is_input: bool) -> str:
        return union(self._members(schema, is_input))

    def _members(self, schema: Schema, is_input: bool) -> list[str]:
        if "$ref" in schema:
            return [self._reference(schema, is_input)]
        if "anyOf" in schema:
            return [m for branch in schema["anyOf"] for m in self._members(branch, is_input)]
        if "upload" in schema:  # Its `type` stays a string, so that what `upload` gives fits.
            return [_UPLOAD]
        if "const" in schema:
            return [literal(schema["const"])]
        if "enum" in schema:
            return [literal(value) for value in schema["enum"]]
        members = [self._of_type(name, schema, is_input) for name in types_of(schema)]
        return members or [self.imported("Json")]

    def _of_type(self, name: str, schema: Schema, is_input: bool) -> str:
        if name == "object":
            return self._object(schema, is_input)
        if name == "array":
            item = self._type(schema.get("items", {}), is_input)
            return f"({item})[]" if " | " in item or " & " in item else f"{item}[]"
        return _SCALARS[name]

    def _object(self, schema: Schema, is_input: bool) -> str:
        members = []
        required = set(schema.get("required", ()))
        for name, field in fields_of(schema).items():
            optional = name not in required or (is_input and _is_filled_in(field))
            members.append(f"{key(name)}{'?' if optional else ''}: {self._type(field, is_input)}")
        others = schema.get("additionalProperties", {})
        if others is False:
            # An empty context must refuse to be read from, and an empty input to be added to.
            return "Record<string, never>" if is_input and not members else object_type(members)
        if members:  # An index signature covers the named fields too, so it cannot be narrower.
            return f"{object_type(members)} & {{ [key: string]: {self.imported('Json')} }}"
        return object_type([f"[key: string]: {self._type(others, is_input)}"])

    def _reference(self, schema: Schema, is_input: bool) -> str:
        """The alias of a nested model. One whose input differs from its value has two."""
        definition = resolve(schema, self._definitions)
        differs = is_input and any(map(_is_filled_in, reachable(definition, self._definitions)))
        variant = schema["$ref"], differs
        if variant not in self._names:
            wanted = type_name(schema["$ref"].removeprefix(REF_PREFIX)) + (
                "Input" if differs else ""
            )
            name = self._names[variant] = self._claim(wanted)
            self.aliases.append(f"export type {name} = {self._type(definition, differs)};")
        return self._names[variant]

    def _claim(self, wanted: str) -> str:
        """Takes the wanted name, with a number after it if it is taken already."""
        name, number = wanted, 1
        while name in self._taken:
            number += 1
            name = f"{wanted}{number}"
        self._taken.add(name)
        return name


def _is_filled_in(field: Schema) -> bool:
    return "default" in field or "derived" in field
