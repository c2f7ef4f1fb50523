"""Helpers for a form's raw contents: nested boxes of text, numbers and ticks, not yet parsed."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from trax_sm.engine.results import Refusal
from trax_sm.ir.values import MAX_DEPTH, Json, JsonObject

BRANCH_MARK = "@"  # In `payment.@card.number`, it keeps one branch's boxes apart from another's.
_BRACKETED = re.compile(r"\[(\w*)\]", re.ASCII)


class UnreadableError(Exception):
    """A box holds nothing that its field can take. `key` names the message that says why."""

    def __init__(self, key: str, **params: Json) -> None:
        super().__init__(key)
        self.key = key
        self.params = params


class _Group(dict[str, Any]):
    """The boxes whose dotted names start alike. Unlike a dict that we are given, it may grow."""


class _Repeated(list[Any]):
    """The values of a name that was posted more than once."""


def nest_form(typed: object) -> JsonObject:
    """Turns a posted form into nested dicts, without parsing or validating its values.

    `{"costs.0.amount": "5"}` becomes `{"costs": {"0": {"amount": "5"}}}`. A name that was posted
    more than once holds a list. Use it to show a refused form again as it was typed.

    Args:
        typed: A mapping, a web framework's form data, or pairs of a name and a value.
    """
    root = _Group()
    for name, value in _pairs(typed):
        *parents, last = dotted(name).split(".", MAX_DEPTH)
        group = root
        for parent in parents:
            if not isinstance(group.get(parent), _Group):
                _check_is_free(group.get(parent))
                group[parent] = _Group()
            group = group[parent]
        _add(group, last, value)
    plain: JsonObject = _plain(root)
    return plain


def dotted(name: str) -> str:
    """Some form libraries write `costs.0.amount` as `costs[0].amount`, and `tags` as `tags[]`."""
    return _BRACKETED.sub(lambda found: found[1] and f".{found[1]}", name)


def _pairs(typed: Any) -> Iterable[tuple[str, Any]]:
    if hasattr(typed, "multi_items"):  # Starlette's, whose getlist searches the whole form.
        return list(typed.multi_items())
    if hasattr(typed, "getlist"):
        return [(name, value) for name in typed for value in typed.getlist(name)]
    if isinstance(typed, Mapping):
        return typed.items()
    pairs = [] if typed is None else list(typed)
    if isinstance(typed, str) or not all(isinstance(pair, list | tuple) for pair in pairs):
        raise TypeError("A form is a mapping, or pairs of a name and a value.")
    return pairs


def _add(group: _Group, name: str, value: object) -> None:
    if name not in group:
        group[name] = value
    elif isinstance(group[name], _Group):
        _check_is_free(value)
    elif isinstance(group[name], _Repeated):
        group[name].append(value)
    else:
        group[name] = _Repeated([group[name], value])


def _check_is_free(value: object) -> None:
    if not is_blank(value):
        raise Refusal("malformed", "The form uses one name for a box and for a group of boxes.")


def _plain(value: object) -> Json:
    if isinstance(value, _Group):
        return {name: _plain(inner) for name, inner in value.items()}
    return list(value) if isinstance(value, _Repeated) else value


def is_blank(typed: object, unticked_too: bool = False) -> bool:
    """Whether nothing was typed in this box or group. With `unticked_too`, False is blank too."""
    if isinstance(typed, dict | list):
        inside = typed.values() if isinstance(typed, dict) else typed
        return all(is_blank(each, unticked_too) for each in inside)
    if isinstance(typed, str):
        return not typed.strip()
    is_nan = typed != typed
    return typed is None or is_nan or (unticked_too and typed is False)


def rows_of(typed: object) -> list[tuple[int, Json]]:
    """A list's rows, each with the number that it has in the form."""
    if isinstance(typed, dict):
        if not all(name.isascii() and name.isdigit() and len(name) < 10 for name in typed):
            raise UnreadableError("type.array")
        return sorted(((int(name), row) for name, row in typed.items()), key=lambda row: row[0])
    return list(enumerate(typed if isinstance(typed, list) else [typed]))


def one_value(typed: object) -> Json:
    """The value of a single box. A form may give it in a list, whose entries must then agree."""
    values = [each for each in typed if not is_blank(each)] if isinstance(typed, list) else [typed]
    if any(isinstance(each, dict | list) or each != values[0] for each in values):
        raise UnreadableError("ambiguous.answers")
    if not isinstance(values[0], str | int | float):
        raise UnreadableError("type")
    return values[0]
