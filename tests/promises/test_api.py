"""The public names, arguments, flags and routes are pinned, so that no change goes unseen."""

import inspect
from pathlib import Path
from typing import get_args, get_origin, get_type_hints

import pytest
from fastapi import APIRouter

from tests.promises.surface import PROTOCOLS, exports, members, surface
from trax_sm.commits import AsyncBooks, Books, RecordCall
from trax_sm.persistence import AsyncStore, Store

PIN = Path(__file__).with_name("public_api.txt")

# Annotations name these, which their modules import only for a type checker.
IMPORTED_LAZILY = {
    cls.__name__: cls for cls in (APIRouter, AsyncBooks, AsyncStore, Books, RecordCall, Store)
}


def test_the_public_api_is_as_pinned():
    assert surface() == PIN.read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("value", [pytest.param(value, id=name) for name, value in exports()])
def test_a_public_name_has_a_docstring(value):
    assert value.__doc__
    assert not value.__doc__.startswith(f"{value.__name__}("), "This one is a dataclass's own."
    if isinstance(value, type):
        bare = [name for name, member in members(value) if not member.__doc__]
        assert set(bare) <= PROTOCOLS


def hints_of(value):
    """The types of what a function returns, or of what a class's fields and members give."""
    functions = [value] if inspect.isfunction(value) else []
    if inspect.isclass(value):
        yield from (hint for name, hint in get_type_hints(value).items() if name[0] != "_")
        functions = [getattr(m, "fget", None) or getattr(m, "func", m) for _, m in members(value)]
    for function in functions:
        yield get_type_hints(function, localns=IMPORTED_LAZILY).get("return")


def classes_in(hint):
    if inspect.isclass(origin := get_origin(hint) or hint):
        yield origin
    for argument in hint if isinstance(hint, list) else get_args(hint):
        yield from classes_in(argument)


def test_every_type_that_a_public_call_returns_can_be_imported():
    public = [value for _, value in exports()]
    hidden = {
        f"{name} gives {cls.__module__}.{cls.__name__}"
        for name, value in exports()
        for cls in classes_in(list(hints_of(value)))
        if cls.__module__.startswith("trax_sm") and cls not in public
    }
    # That one is a plain `property` when the program runs.
    assert hidden == {"trax_sm.derived gives trax_sm.authoring.vocabulary.markers._ReadOnly"}
