"""Refuses a constant that was read from the clock, as in `CUTOFF = date.today() - MONTH`.

Such a constant would keep the day of the import for as long as the process runs. Its value looks
like any other date, so the source is searched instead: names are followed through assignments,
imports and the helper functions of the same file.
"""

import ast
import dataclasses
import importlib.util
import sys
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from types import FunctionType, ModuleType
from typing import Any, Self, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from trax_sm.authoring.source.files import LOCALS, source_file
from trax_sm.authoring.source.locations import node_location
from trax_sm.ir.errors import DefinitionError, Location

_CLOCKS = ("today", "now", "utcnow", "localdate", "time.time", "time.time_ns")
_DATA_CLASSES = (str, int, float, date, timedelta, list, tuple, set, frozenset, Mapping, BaseModel)
_READ_IT_IN_THE_RULE = (
    "Call today() or now() from trax_sm in the rule, or in a helper that it calls."
)


@dataclasses.dataclass(frozen=True)
class _Namespace:
    """A scope in a source file.

    `prefix` is the start of the qualified names in it: empty for a module, `Shop.` for a class, and
    `f.<locals>.` for a function.
    """

    path: str
    prefix: str
    module: dict[str, Any] = dataclasses.field(compare=False)

    @classmethod
    def of(cls, owner: object) -> list[Self]:
        """The namespaces in which an attribute of this module or class may be defined."""
        if isinstance(owner, ModuleType):
            return [cls(vars(owner).get("__file__") or "", "", vars(owner))]
        return [
            dataclasses.replace(module, prefix=f"{base.__qualname__}.")
            for base in (owner.__mro__ if isinstance(owner, type) else ())
            if base.__module__.partition(".")[0] not in sys.stdlib_module_names
            for module in cls.of(sys.modules.get(base.__module__))
        ]

    @classmethod
    def around(cls, function: FunctionType) -> Self:
        """The namespace in which the function was defined."""
        code = function.__code__
        prefix = code.co_qualname.removesuffix(code.co_name)
        return cls(code.co_filename, prefix, function.__globals__)

    def inside(self, prefix: str) -> Self:
        return dataclasses.replace(self, prefix=prefix)

    def enclosing(self) -> Iterator[Self]:
        """Yields this namespace, then those of the functions around it, and then the module's."""
        yield self
        functions = self.prefix.split(LOCALS)[:-1]
        for depth in reversed(range(len(functions) + 1)):
            yield self.inside("".join(name + LOCALS for name in functions[:depth]))

    def definitions(self, name: str) -> list[ast.expr | ast.ImportFrom] | None:
        """What the name is assigned or imported from here, or None if it is not defined here."""
        if self.path.endswith((".pyc", ".so", ".pyd")):
            return None
        return source_file(self.path, self.module).definitions.get(self.prefix + name)


def refuse_import_time_clock(name: str, location: Location | None, remedy: str) -> None:
    """Checks the keyword argument or the field called `name` on the line at `location`."""
    if location is None:
        return
    for prefix, value in source_file(location.file, {}).values[location.line, name]:
        _ClockSearch(remedy).expression(
            value, _Namespace(location.file, prefix, _module_at(location))
        )


def check_outer_name(function: FunctionType, name: str, value: object) -> None:
    """Checks a name that a function takes from its module, or from a function around it."""
    namespace = _Namespace.around(function)
    if _is_data(value):
        is_global = name not in function.__code__.co_freevars
        _ClockSearch().name(name, namespace.inside("") if is_global else namespace)


def check_default(function: FunctionType, default: ast.expr) -> None:
    """Checks the default value of one of a function's parameters."""
    _ClockSearch().expression(default, _Namespace.around(function))


def check_attribute(owner: object, name: str) -> None:
    """Checks a constant that is an attribute of a module or a class."""
    _ClockSearch().attribute(owner, name)


class _ClockSearch:
    """Follows a value back through the source, and raises at the first call of the clock."""

    def __init__(self, remedy: str = _READ_IT_IN_THE_RULE) -> None:
        self._remedy = remedy
        self._seen: set[tuple[_Namespace, str]] = set()

    def expression(self, node: ast.AST, namespace: _Namespace) -> None:
        match node:
            case ast.Lambda():
                return
            case ast.Call(func) if _is_clock(func):
                problem = f"`{ast.unparse(node)}` is read once, when this file is imported."
                raise DefinitionError(problem, self._remedy, node_location(namespace.path, node))
            case ast.Call(ast.Name(helper)):
                returned = namespace.inside(helper + LOCALS)
                self._follow(returned.definitions("return") or (), "return", returned)
            case ast.Attribute(ast.Name(owner), name):
                self.attribute(namespace.module.get(owner), name)
            case ast.Name(name):
                self.name(name, namespace)
        for child in ast.iter_child_nodes(node):
            self.expression(child, namespace)

    def attribute(self, owner: object, name: str) -> None:
        if (namespaces := _Namespace.of(owner)) and _is_data(getattr(owner, name, None)):
            self._first_of(name, namespaces)

    def name(self, name: str, namespace: _Namespace) -> None:
        self._first_of(name, namespace.enclosing())

    def _first_of(self, name: str, namespaces: Iterable[_Namespace]) -> None:
        for namespace in namespaces:
            definitions = namespace.definitions(name)
            if not namespace.prefix:
                if name in namespace.module and not _is_data(namespace.module[name]):
                    return
                definitions = definitions or namespace.definitions("*")
            if definitions is not None:
                self._follow(definitions, name, namespace)
                return

    def _follow(
        self, definitions: Iterable[ast.expr | ast.ImportFrom], name: str, namespace: _Namespace
    ) -> None:
        if (namespace, name) in self._seen:
            return
        self._seen.add((namespace, name))
        for definition in definitions:
            if isinstance(definition, ast.ImportFrom):
                renamed = (alias.name for alias in definition.names if alias.asname == name)
                self.attribute(_imported(definition, namespace), next(renamed, name))
            else:
                self.expression(definition, namespace)


def _is_clock(func: ast.expr) -> bool:
    match func:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name in _CLOCKS or ast.unparse(func) in _CLOCKS
    return False


def _is_data(value: object) -> bool:
    """Whether a value could hold a reading of the clock, and so is worth following.

    A commit system's record is not followed, since a rule reads its stored values afresh.
    """
    if get_origin(value) or isinstance(value, FieldInfo):  # A field's type, which may have bounds.
        return True
    is_row = dataclasses.is_dataclass(value) and not isinstance(value, type)
    return (isinstance(value, _DATA_CLASSES) or is_row) and not hasattr(type(value), "__identity__")


def _imported(statement: ast.ImportFrom, namespace: _Namespace) -> ModuleType | None:
    name = "." * statement.level + (statement.module or "")
    try:
        return sys.modules.get(
            importlib.util.resolve_name(name, namespace.module.get("__package__"))
        )
    except ImportError:
        return None


def _module_at(location: Location) -> dict[str, Any]:
    # A lazy module has its own class, and reading its names would import it.
    modules = (vars(each) for each in list(sys.modules.values()) if type(each) is ModuleType)
    return next((names for names in modules if names.get("__file__") == location.file), {})
