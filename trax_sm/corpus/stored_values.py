"""Follows a move's reducer, to see which stored values it keeps and which it works out anew.

The engine matches a derived field with its stored value by name, and in a list by position. It
cannot tell a renamed field from a new one, since an old class may write a derived field as plain.
"""

from collections.abc import Iterator
from typing import TypeAlias

from trax_sm.ir.document import Move
from trax_sm.ir.expressions import Expression, children
from trax_sm.ir.schemas import Definitions, Schema, fields_of, resolve

Names: TypeAlias = tuple[str, ...]  # A path of field names, which passes through lists.
_Scope: TypeAlias = dict[str, Names | None]  # Where each variable's value is stored, if it is.


def fields_within(
    schema: Schema, definitions: Definitions, at: Names = ()
) -> Iterator[tuple[Names, Schema]]:
    """The fields at any depth, with their paths. A union may have several at one path."""
    schema = resolve(schema, definitions)
    for name, field in fields_of(schema).items():
        yield (*at, name), field
        yield from fields_within(field, definitions, (*at, name))
    for inner in (
        *schema.get("anyOf", ()),
        schema.get("items"),
        schema.get("additionalProperties"),
    ):
        if isinstance(inner, dict):
            yield from fields_within(inner, definitions, at)


class MoveTrace:
    """What one move does with the stored values, on the way to a state with the schema `target`.

    Attributes:
        worked_out: The derived fields of the target that may have no stored value to take.
    """

    def __init__(self, move: Move, target: Schema, definitions: Definitions) -> None:
        self._stored = {path for path, _ in fields_within(move["schema"], definitions)}
        self._derived = [
            path for path, field in fields_within(target, definitions) if "derived" in field
        ]
        self._kept: set[Names] = set()
        self.worked_out: set[Names] = set()
        self._follow(move["context"], (), {"context": ()}, is_in_place=True)

    def drops(self, path: Names) -> bool:
        """Whether a value that is stored at this path reaches no field of the target."""
        return path in self._stored and not any(
            path[: len(kept)] == kept[: len(path)] for kept in self._kept
        )

    def _follow(self, node: Expression, at: Names, scope: _Scope, is_in_place: bool) -> None:
        """Follows the expression that gives the target's value at `at`.

        `is_in_place` is False within a list whose items may not be where they were stored.
        """
        match node:
            case ["index", ["var", _], 0]:
                pass  # This may be the key of a dict's entry, which keeps nothing of its value.
            case _ if (source := _source_of(node, scope)) is not None:
                self._kept.add(source)
            case ["object", fields]:
                for path in (path for path in self._derived if path[:-1] == at):
                    is_matched = is_in_place and path in self._stored
                    (self._kept if is_matched else self.worked_out).add(path)
                for name, field in fields.items():
                    self._follow(field, (*at, name), scope, is_in_place)
            case ["map" | "let" as operator, name, value, body]:
                is_in_place &= operator == "let" or _source_of(value, scope) == at
                source = _source_of(value, scope, through_filters=True)
                if source is None:
                    # A stored list that is only read here is not kept by that.
                    kept = set(self._kept)
                    self._follow(value, at, scope, is_in_place=False)
                    self._kept = kept
                self._follow(body, at, scope | {name: source}, is_in_place)
            case ["filter", _, items, _]:
                self._follow(items, at, scope, is_in_place=False)
            case ["if", _, *branches]:
                for branch in branches:
                    self._follow(branch, at, scope, is_in_place)
            case ["fromEntries", ["map", pair, ["entries", items], ["list", key, item]]]:
                source = _source_of(items, scope)
                is_in_place &= source == at and key == ["index", ["var", pair], 0]
                self._follow(item, at, scope | {pair: source}, is_in_place)
            case ["get" | "len" | "any" | "all", *_]:
                pass  # These read a model or a list, and do not keep it whole.
            case _:
                for _, child, _ in children(node):
                    self._follow(child, at, scope, is_in_place=False)


def _source_of(node: Expression, scope: _Scope, through_filters: bool = False) -> Names | None:
    """The path of the stored value that an expression gives unchanged, if it gives one."""
    match node:
        case ["filter", _, items, _] if through_filters:
            return _source_of(items, scope, through_filters)
        case ["index", items, _]:
            return _source_of(items, scope)
        case ["var", name]:
            return scope.get(name)
        case ["get", owner, name] if (source := _source_of(owner, scope)) is not None:
            return (*source, name)
    return None
