"""Imports the user's Python, and reports its errors by file and line instead of by traceback."""

import importlib
import linecache
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from trax_sm.cli.errors import UsageError
from trax_sm.ir.errors import DefinitionError, Location

_LIBRARIES = (Path(__file__).parents[1], *map(Path, map(sysconfig.get_path, ("stdlib", "purelib"))))

# For each module that a file target imported from beside itself, the folder that it came from.
_import_roots: dict[str, Path] = {}


def import_module(name: str, root: Path) -> ModuleType:
    """Imports a module as `python -m` would if it were started in `root`."""
    _search_first(root.resolve())
    with _as_definition_error(name):
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            raise UsageError(
                f"There is no module {name} in {root.resolve()} or on the path."
            ) from None


def import_file(path: Path, root: Path) -> ModuleType:
    """Runs a file as a new module. It can import its siblings, its package, and from `root`."""
    path = path.resolve()
    home = next((p for p in path.parents if not (p / "__init__.py").is_file()), path.parent)
    package = ".".join(path.parent.relative_to(home).parts)
    for folder in (root.resolve(), home):
        _search_first(folder)
    if package and str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # Last, since a package's modules may shadow any name.
    _forget_clashing_modules(home)

    # The module gets a unique name, since the file's own may clash with another module's. It must
    # be in sys.modules, where pydantic looks for it.
    module = ModuleType(f"{package}.{path.stem}@{len(sys.modules)}".lstrip("."))
    module.__file__, module.__package__ = str(path), package
    before = set(sys.modules)
    sys.modules[module.__name__] = module
    linecache.checkcache()
    try:
        with _as_definition_error(str(path)):
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    finally:
        _import_roots.update(
            {name: home for name in sys.modules.keys() - before if _was_imported_from(home, name)}
        )
    return module


def _search_first(folder: Path) -> None:
    """Moves a folder to the front of `sys.path`."""
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    importlib.invalidate_caches()


def _was_imported_from(folder: Path, name: str) -> bool:
    """Whether the module `name`, which is loaded, came from `folder`."""
    file = getattr(sys.modules[name], "__file__", None)
    top = folder / name.partition(".")[0]
    return file is not None and (Path(file) == top.with_suffix(".py") or top in Path(file).parents)


def _forget_clashing_modules(home: Path) -> None:
    """Unloads the modules of earlier targets that have the same name as one in `home`.

    Two targets may each have a sibling called `models`, and each must get its own.
    """
    for name, earlier in list(_import_roots.items()):
        top = home / name.partition(".")[0]
        if earlier != home and (top.with_suffix(".py").is_file() or top.is_dir()):
            del _import_roots[name]
            sys.modules.pop(name, None)


@contextmanager
def _as_definition_error(target: str) -> Iterator[None]:
    """Turns any exception from the user's code into a DefinitionError that names its line."""
    try:
        yield
    except (DefinitionError, UsageError):
        raise
    except (Exception, SystemExit) as error:
        text = error.msg if isinstance(error, SyntaxError) else error
        problem, place = f"{type(error).__name__}: {text}", _line_in_users_code(error)
        raise DefinitionError(problem if place else f"{target}: {problem}", "", place) from None


def _line_in_users_code(error: BaseException) -> Location | None:
    """The innermost line of the traceback that is in neither trax-sm nor a library."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return Location(error.filename, error.lineno)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        file = Path(frame.filename)
        if file.is_file() and not any(map(file.is_relative_to, _LIBRARIES)):
            return Location(frame.filename, frame.lineno or 1)
    return None
