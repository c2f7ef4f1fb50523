"""Lets a package export a name without importing its module until the name is first used.

Importing any module runs its packages' `__init__` files. So without this, a program that uses only
commits would also load the machine builders, the engine's forms and all of the code for drafts.
"""

import sys
from collections.abc import Iterable, Mapping
from importlib import import_module


def export_lazily(package: str, names_by_module: Mapping[str, Iterable[str]]) -> None:
    """Gives the package a `__getattr__` and a `__dir__` (PEP 562) that supply these names.

    The package should import the same names under `TYPE_CHECKING`, for type checkers and editors.
    """
    namespace = vars(sys.modules[package])
    modules = {name: module for module, names in names_by_module.items() for name in names}

    def load(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        namespace[name] = getattr(import_module(modules[name]), name)
        return namespace[name]

    namespace["__getattr__"] = load
    namespace["__dir__"] = lambda: sorted({*namespace, *modules})
