"""Reads the `[tool.trax-sm]` table of the nearest pyproject.toml."""

import os
import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from trax_sm.cli.errors import UsageError
from trax_sm.cli.files import read_text


class _SettingsTable(BaseModel):
    """The table as it is written."""

    model_config = ConfigDict(extra="forbid", strict=True)

    targets: list[str] = []
    out: str = "machines"
    ts_out: str | None = Field(default=None, alias="ts-out")
    with_runtime: bool = Field(default=False, alias="with-runtime")


class ProjectSettings:
    """The settings, with their paths resolved against `root`, the folder of pyproject.toml."""

    def __init__(self, root: Path, table: _SettingsTable) -> None:
        self.root = root
        self.targets = table.targets
        self.out = root / table.out
        self.ts_out = None if table.ts_out is None else root / table.ts_out
        self.with_runtime = table.with_runtime


def read_settings() -> ProjectSettings:
    """Finds pyproject.toml in the current folder or above. With no table, gives the defaults."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        path = Path(os.path.relpath(folder / "pyproject.toml"))
        if path.is_file():
            if (table := _read_table(path)) is not None:
                return ProjectSettings(path.parent, table)
            break
    return ProjectSettings(Path(), _SettingsTable())


def _read_table(path: Path) -> _SettingsTable | None:
    try:
        tools = tomllib.loads(read_text(path)).get("tool")
        table = tools.get("trax-sm") if isinstance(tools, dict) else None
        return None if table is None else _SettingsTable.model_validate(table)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, ("tool.trax-sm", *first["loc"])))
        known = ", ".join(
            field.alias or name for name, field in _SettingsTable.model_fields.items()
        )
        raise UsageError(f"{path}: {key}: {first['msg']}. The settings are {known}.") from None
