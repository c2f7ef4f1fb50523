"""Refuses a value whose class overrides an operator, since the engines would not run that code."""

import inspect
from collections.abc import Iterable, Iterator
from enum import Enum

from pydantic import BaseModel

from trax_sm.ir.errors import DefinitionError

# No translated operator calls these special methods, so a subclass may define them.
_HARMLESS = {
    *("__new__", "__init__", "__init_subclass__", "__class_getitem__", "__annotate_func__"),
    *("__setattr__", "__delattr__", "__setitem__", "__delitem__", "__dir__", "__repr__"),
    *("__copy__", "__deepcopy__", "__replace__", "__reduce__", "__reduce_ex__", "__getnewargs__"),
    "__get_pydantic_json_schema__",
}
_SPELLING = {"__str__", "__format__"}  # An enum may define these: build() calls them.
_TRUTH = ("__bool__", "__len__")
_EQUALITY = ("__eq__", "__ne__")


def check_subclass(value: object, base: type) -> None:
    """Raises DefinitionError, with no location, unless the value behaves as a plain `base`."""
    names = (name for name in _own_methods(type(value), base) if name not in _HARMLESS)
    if isinstance(value, Enum):  # Its other methods are checked where they are called.
        special = (name for name in names if _is_special(name) and name not in _SPELLING)
        _refuse(type(value), special, "Give the enum a property instead.")
    else:
        shadows = set() if base is tuple else set(dir(base))  # No method of a tuple translates.
        changed = (name for name in names if _is_special(name) or name in shadows)
        _refuse(type(value), changed, f"Make it a plain {base.__name__}.")


def check_choice(value: object) -> None:
    """Like `check_subclass`, for a Literal's value or an enum's member."""
    for base in (bool, int, float, str):
        if isinstance(value, base):
            check_subclass(value, base)
            return
    # Only equality and truth translate for any other member.
    _refuse_own(type(value), Enum, (*_EQUALITY, *_TRUTH), "Give the enum a property instead.")


def check_enum_hooks(cls: type[Enum]) -> None:
    """Refuses an enum field whose class has a hook that makes pydantic accept other values."""
    hooks = ("_missing_", "__get_pydantic_core_schema__", "__get_validators__")
    _refuse_own(cls, Enum, hooks, "Remove it, and give the enum a member for each valid value.")


def check_model_operators(cls: type[BaseModel]) -> None:
    """Refuses a constant model whose class changes equality or truth."""
    _refuse_own(cls, BaseModel, (*_EQUALITY, *_TRUTH), "Give it a method with a name instead.")


def check_dataclass(cls: type) -> None:
    """Refuses a dataclass that changes truth. Comparing dataclasses never translates anyway."""
    _refuse_own(cls, object, _TRUTH, "Give it a field that says so instead.")


def check_method(member: Enum, name: str) -> None:
    """Refuses a call of a `str` method on an enum's member, if the enum overrides the method."""
    _refuse_own(type(member), str, [name], "Rename it, or call it on the member's .value.")


def _refuse_own(cls: type, base: type, names: Iterable[str], remedy: str) -> None:
    own = set(_own_methods(cls, base))
    _refuse(cls, (name for name in names if name in own), remedy)


def _refuse(cls: type, names: Iterable[str], remedy: str) -> None:
    if name := next(iter(names), None):
        problem = f"{cls.__name__} defines {name}, which the browser would not run."
        raise DefinitionError(problem, remedy)


def _own_methods(cls: type, base: type) -> Iterator[str]:
    """The names of the methods that `cls` adds to `base`, apart from the standard enum ones."""
    for owner in cls.__mro__:
        if owner not in base.__mro__ and owner.__module__ not in ("builtins", "enum", "typing"):
            for name, member in vars(owner).items():
                is_method = callable(member) or inspect.isroutine(member)
                is_copied = getattr(member, "__module__", None) == "enum"  # Flag copies in `|`.
                if (is_method or isinstance(member, property)) and not is_copied:
                    yield name


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
