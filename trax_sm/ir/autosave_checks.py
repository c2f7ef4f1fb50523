"""Checks the fields that `autosave` names, so that a client cannot use a save to set a price.

A save writes those fields without taking an edge. So they may hold only what the client could have
sent anyway, and no other field may need to change when they do.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from trax_sm.ir.document import Document, EdgeIr, is_plain, reserved_states
from trax_sm.ir.errors import IrError
from trax_sm.ir.expressions import Expression, children, fields_read
from trax_sm.ir.schemas import Schema, fields_of, reachable
from trax_sm.ir.values import Json, Path

_Source: TypeAlias = tuple[str, str]  # A variable, and one of its fields.


def check_saved_fields(document: Document) -> None:
    """Raises IrError if some edge makes one of the saved fields unsafe to save."""
    if isinstance(document["autosave"], bool):
        return
    for at, name in enumerate(document["autosave"]):
        _check_name(document, name, ("autosave", at))
    saved, still_open = frozenset(document["autosave"]), _states_before_a_save(document)
    routes = [(edge["from"], edge["trigger"]) for edge in document["edges"]]
    for at, edge in enumerate(document["edges"]):
        if edge.get("reset"):
            continue
        reducer = _Reducer(document, edge, saved)
        reducer.check_saved_values(("edges", at))
        if edge["to"] in still_open:
            siblings = [
                e for e, r in zip(document["edges"], routes, strict=True) if r == routes[at]
            ]
            reducer.check_other_values(siblings, ("edges", at))


def _check_name(document: Document, name: str, path: Path) -> None:
    states = map(fields_of, document["states"].values())
    fields = [of_state[name] for of_state in states if name in of_state]
    if not fields:
        raise IrError(path, f"autosave names {name!r}, which is no state's field.")
    if any("derived" in field for field in fields):
        problem = f"autosave names {name!r}, which is derived."
        raise IrError(path, problem, "Leave it out. It is worked out again after each save.")


def _states_before_a_save(document: Document) -> set[str]:
    """The states in which a client can save, and those that can lead to such a state."""
    found = document["states"].keys() - reserved_states(document)
    steps = [(edge["from"], edge["to"]) for edge in document["edges"] if not edge.get("reset")]
    while earlier := {source for source, target in steps if target in found} - found:
        found |= earlier
    return found


@dataclass(frozen=True)
class _Reducer:
    """Traces where one edge takes each field of its target from."""

    document: Document
    edge: EdgeIr
    saved: frozenset[str]

    def check_saved_values(self, path: Path) -> None:
        """Refuses an edge that puts into a saved field anything but the client's own data."""
        variables = {"input": is_plain(self.edge)}
        for name, field, value in self._values(saved=True):
            if not (_is_blank(value, field) or self._is_clients(value, variables)):
                raise IrError(
                    path,
                    f"autosave names {name!r}, but this edge puts into it something other than a "
                    "client's own input and other named fields. A save could replace that.",
                    f"Take {name!r} out of autosave, or hold that part in a @derived field.",
                )

    def check_other_values(self, siblings: list[EdgeIr], path: Path) -> None:
        """Refuses an edge that keeps another field in step with a saved one.

        `siblings` are all the edges for this state and trigger. If there are several, what their
        guards read also decides the other field's value.
        """
        tests = [rule["test"] for edge in siblings for rule in edge["guards"] if len(siblings) > 1]
        for name, _, saved_value in self._values(saved=True):
            sources = {
                (variable, field)
                for variable, field in self._sources(saved_value)
                if variable == "input" or field in self.saved
            }
            is_entered = any(variable == "input" for variable, _ in sources)
            for other, field, value in self._values(saved=False):
                if value == _get("context", other):
                    continue
                is_cleared = other in self._fields("context") and _is_blank(value, field)
                if (is_entered and is_cleared) or sources & self._sources(["list", value, *tests]):
                    raise IrError(
                        path,
                        f"this edge keeps {other!r} in step with {name!r}, which autosave names. "
                        f"A save could change {name!r} and leave {other!r} as it was.",
                        f"Make {other!r} a @derived field, or take {name!r} out of autosave.",
                    )

    def _values(self, *, saved: bool) -> Iterator[tuple[str, Schema, Expression]]:
        """Each field that is saved, or each that is not, with each expression that may fill it."""
        for name, field in fields_of(self.document["states"][self.edge["to"]]).items():
            if (name in self.saved) == saved and "derived" not in field:
                yield from ((name, field, v) for v in _field_values(self.edge["context"], name))

    def _schema(self, variable: str) -> Schema:
        if variable == "input":
            return self.document["triggers"][self.edge["trigger"]]
        return self.document["states"][self.edge["from"]]

    def _fields(self, variable: str) -> dict[str, Schema]:
        return fields_of(self._schema(variable))

    def _sources(self, node: Expression) -> set[_Source]:
        """The fields that an expression reads, directly or through a derived one."""
        sources = set()
        for variable in ("context", "input"):
            fields = self._fields(variable)
            names = _names_read(node, variable, fields)
            formulas = [fields[name].get("derived") for name in names & fields.keys()]
            names |= _names_read(["list", *formulas], "self", fields)
            sources |= {(variable, name) for name in names}
        return sources

    def _is_clients(self, node: Expression, variables: Mapping[str, bool]) -> bool:
        """Whether a value is made only of data that the client supplied.

        `variables` says which variables hold such data. An index or a condition only selects among
        values, so where it comes from does not matter.
        """
        match node:
            case ["var", name]:
                return variables.get(name, False)
            case ["get", ["var", "context"], name] if "context" not in variables:
                return name in self.saved
            case ["get" | "index", _, str(name)] if name in self._derived_names():
                return False
            case ["get" | "index" | "slice" | "step", whole, *_] | ["filter", _, whole, _]:
                return self._is_clients(whole, variables)
            case ["if", _, *branches]:
                return all(self._is_clients(branch, variables) for branch in branches)
            case ["let" | "map" | "any" | "all", name, value, body]:
                inner = {**variables, name: self._is_clients(value, variables)}
                return self._is_clients(body, inner)
            case ["customGuard" | "customReducer", *_]:
                return False
            case [operator, *_] if operator != "const":
                return all(self._is_clients(child, variables) for _, child, _ in children(node))
        return _is_blank(node, {})

    def _derived_names(self) -> set[str]:
        """The names of all derived fields. Even in an input, a formula may look up a price."""
        both = {"anyOf": [self._schema("context"), self._schema("input")]}
        return {
            name
            for schema in reachable(both, self.document["$defs"])
            for name, field in fields_of(schema).items()
            if "derived" in field
        }


def _field_values(context: Expression, name: str) -> list[Expression]:
    """The expressions that may give one field of a new context."""
    match context:
        case ["object", fields]:
            return [fields[name]] if name in fields else []
        case ["const", dict(fields)]:
            return [["const", fields[name]]] if name in fields else []
        case ["merge", _, ["object", fields]] if name in fields:
            return [fields[name]]
        case ["merge", first, second] | ["if", _, first, second]:
            return [*_field_values(first, name), *_field_values(second, name)]
    return [["get", context, name]]


def _names_read(node: Expression, variable: str, fields: Mapping[str, Schema]) -> set[str]:
    names = fields_read(node, variable)
    return set(fields) if names is None else names


def _get(variable: str, name: str) -> Expression:
    return ["get", ["var", variable], name]


def _is_blank(node: Expression, field: Schema) -> bool:
    """Whether it is a constant that is empty, or is the field's default."""
    blanks: list[Json] = [None, "", [], {}, field.get("default")]
    match node:
        case ["const", value]:
            return value in blanks
        case list():
            return node in (["list"], ["object", {}])
    return node in blanks
