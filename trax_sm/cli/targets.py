"""Loads the machines, commit systems and other objects that a TARGET argument names."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, TypeAlias

import typer

from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.cli.files import read_text
from trax_sm.cli.importing import import_file, import_module
from trax_sm.cli.settings import read_settings
from trax_sm.commits import System
from trax_sm.engine import Machine
from trax_sm.engine.handlers import MissingHandlerError
from trax_sm.ir.checks import check_document
from trax_sm.ir.document import Document
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expansion import expanded
from trax_sm.ir.loading import load_document

_KINDS_OF_TARGET = "Give module:name, a .py file or an .ir.json file."

Targets: TypeAlias = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="TARGET",
        help="module:name, a .py file or an .ir.json file. "
        "By default, the targets in pyproject.toml.",
    ),
]


def load_object(target: str, root: Path = Path()) -> object:
    """Loads the object that `module:name` or `file.py:name` names. Paths start at `root`."""
    source, _, name = target.rpartition(":")
    if not source or not name:
        raise UsageError(f"{target!r} names no object. Write it as module:name or file.py:name.")
    return _attribute(_load_module(source, root), source, name)


def _attribute(module: ModuleType, source: str, name: str) -> object:
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise UsageError(f"{source} has nothing called {name}.") from None


def load_values(target: str, root: Path = Path()) -> list[object]:
    """Loads the object that a target names, or everything at the top level of a `.py` file."""
    if target.endswith(".json"):
        return [load_ir(root / target)]
    if target.endswith(".py"):
        return list(vars(_load_module(target, root)).values())
    if ":" not in target:
        raise UsageError(f"{target!r} is not a target. {_KINDS_OF_TARGET}")
    return [load_object(target, root)]


def load_target(target: str, root: Path = Path()) -> list[Machine]:
    """Loads a target's machines. It must have at least one."""
    return _machines_in(load_values(target, root), target)


def load_with_globals(target: str) -> tuple[list[Machine], dict[str, Any]]:
    """Loads a target's machines and its module's global names, running the module only once."""
    if not (target.endswith(".py") or ":" in target) or target.endswith(".json"):
        return load_target(target), {}
    source, _, name = (target, "", "") if target.endswith(".py") else target.rpartition(":")
    module = _load_module(source, Path())
    values = [_attribute(module, source, name)] if name else list(vars(module).values())
    return _machines_in(values, target), vars(module)


def _machines_in(values: list[object], target: str) -> list[Machine]:
    if machines := [value for value in values if isinstance(value, Machine)]:
        return machines
    if target.endswith(".py"):
        raise UsageError(f"{target} defines no machine. End it with `name = flow.build()`.")
    kind = type(values[0]).__name__
    raise UsageError(f"{target} is a {kind}, not a Machine. Name what `flow.build()` gives.")


def chosen_targets(targets: Sequence[str] | None) -> tuple[list[str], Path]:
    """Returns the given targets, or else those in pyproject.toml, and their paths' root."""
    if targets:
        return list(targets), Path()
    settings = read_settings()
    if not settings.targets:
        raise UsageError(
            f"No target was given. {_KINDS_OF_TARGET}\n"
            'Or list them in pyproject.toml, as targets = ["flow.py"] under [tool.trax-sm].'
        )
    return settings.targets, settings.root


def load_machines(targets: Sequence[str] | None) -> list[Machine]:
    """Loads the distinct machines of the chosen targets."""
    loaded = _load_all(targets)
    # pyproject.toml may also list commit systems, which are skipped unless there is nothing else.
    return _distinct_machines(_without_systems(loaded) or loaded)


def load_definitions(targets: Sequence[str] | None) -> tuple[list[Machine], list[System]]:
    """Loads the distinct machines and commit systems of the chosen targets."""
    loaded = _load_all(targets)
    systems = (each for values in loaded.values() for each in values if isinstance(each, System))
    return _distinct_machines(_without_systems(loaded)), list(dict.fromkeys(systems))


def _load_all(targets: Sequence[str] | None) -> dict[str, list[object]]:
    targets, root = chosen_targets(targets)
    return {target: load_values(target, root) for target in targets}


def _without_systems(loaded: dict[str, list[object]]) -> dict[str, list[object]]:
    return {target: values for target, values in loaded.items() if not _is_system(values)}


def _distinct_machines(loaded: dict[str, list[object]]) -> list[Machine]:
    found: dict[str, tuple[str, Machine]] = {}
    for target, values in loaded.items():
        for machine in _machines_in(values, target):
            other_target, other = found.setdefault(machine.id, (target, machine))
            if other is not machine and other.ir != machine.ir:
                raise UsageError(
                    f"Two different machines have the id {machine.id!r}, from {other_target} and "
                    f"from {target}. Name just one, as in file.py:name."
                )
    return [machine for _, machine in found.values()]


def _is_system(values: list[object]) -> bool:
    kinds = {type(value) for value in values}
    return System in kinds and Machine not in kinds


def load_ir(path: Path) -> Machine:
    """Loads an `.ir.json` file as a machine that can run."""
    with _errors_naming(path):
        return Machine.from_ir(read_text(_existing(path)))


def load_ir_document(path: Path) -> Document:
    """Loads and checks an `.ir.json` file, without compiling it or needing custom handlers."""
    with _errors_naming(path):
        document = expanded(load_document(read_text(_existing(path))))
        check_document(document)
        return document


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    """Reports a DefinitionError as a problem in the file at `path`."""
    try:
        yield
    except DefinitionError as error:
        remedy = error.remedy
        if isinstance(error, MissingHandlerError):
            remedy = "An IR file holds no code. Give the .py file or module:name as the target."
        raise CommandError(f"{path}: {error.problem}\n{remedy}".rstrip()) from None


def _load_module(source: str, root: Path) -> ModuleType:
    if source.endswith(".py"):
        return import_file(_existing(root / source), root)
    if not all(source.split(".")) or "/" in source:
        raise UsageError(f"{source!r} is neither a module's name nor a .py file.")
    return import_module(source, root)


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    return path
