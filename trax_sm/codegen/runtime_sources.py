"""Finds the TypeScript sources of @trax-sm/runtime, which `export --with-runtime` copies."""

from pathlib import Path

from trax_sm.codegen.typescript import HEADER

_PACKAGED = Path(__file__).parent / "runtime"  # The wheel's copy of the checkout's folder.
_CHECKOUT = Path(__file__).parents[2] / "ts-runtime" / "src"


def runtime_sources() -> dict[Path, str]:
    """Each file's text, by its path in the runtime's folder."""
    folder = _PACKAGED if _PACKAGED.is_dir() else _CHECKOUT
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".ts", ".tsx"))
    if not paths:
        raise FileNotFoundError("This copy of trax-sm lacks the runtime's sources. Reinstall it.")
    return {path.relative_to(folder): HEADER + path.read_text("utf-8") for path in paths}
