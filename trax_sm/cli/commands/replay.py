"""`trax-sm replay`: runs the goldens through the Python engine, and reports any difference."""

from pathlib import Path
from typing import Annotated

import typer

from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.cli.files import read_golden
from trax_sm.cli.machine_export import export_folder
from trax_sm.cli.printing import counted
from trax_sm.cli.settings import read_settings
from trax_sm.cli.targets import load_ir, load_machines, load_target
from trax_sm.corpus.cases import (
    DIFFERENTIAL_FILE,
    MIGRATION_FILE,
    Differential,
    MigrationGolden,
    count_cases,
)
from trax_sm.corpus.replay import Mismatch, replay_differential, replay_migrations
from trax_sm.engine import Machine, canonical_json

_MISMATCHES_SHOWN = 10


def replay(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="DIR|TARGET",
            help="A machine's folder, a folder of those, or a target. "
            "By default, the targets in pyproject.toml.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder of the last export."),
    ] = None,
) -> None:
    """Run the goldens through the Python engine, and report each case that differs."""
    failures = sum(_replay(*pair) for pair in _machines_and_folders(sources or [], out))
    if failures:
        raise CommandError(
            f"The goldens do not hold: {failures} of their cases gave another result."
        )


def _machines_and_folders(sources: list[str], out: Path | None) -> list[tuple[Machine, Path]]:
    """Pairs each machine that the arguments name with the folder that holds its goldens."""
    settings = read_settings()
    out = out or settings.out
    if not sources and settings.targets:
        return [(machine, export_folder(machine, out)) for machine in load_machines(None)]
    if not sources and not out.is_dir():
        raise UsageError("There is nothing to replay. Give an exported folder, or a target.")

    ir_files = []
    in_python: dict[str, tuple[Machine, Path]] = {}
    for source in sources or [str(out)]:
        if Path(source).is_dir():
            ir_files += _ir_files(Path(source))
        elif source.endswith(".json"):
            ir_files.append(Path(source))
        elif source.endswith(".py") or ":" in source:
            for machine in load_target(source):
                in_python[machine.id] = machine, _goldens_of(machine, Path(source).parent, out)
        else:
            raise UsageError(f"There is no folder {source}, and it is not a target either.")

    # A machine that is also given in Python runs in its IR's place, with its custom handlers.
    ids = {path: path.name.removesuffix(".ir.json") for path in ir_files}
    return [
        *(
            (in_python[id][0] if id in in_python else load_ir(path), path.parent)
            for path, id in ids.items()
        ),
        *(pair for id, pair in in_python.items() if id not in ids.values()),
    ]


def _ir_files(folder: Path) -> list[Path]:
    if files := sorted(folder.glob("*.ir.json")) or sorted(folder.glob("*/*.ir.json")):
        return files
    raise UsageError(f"There is no .ir.json in {folder}, or in the folders directly under it.")


def _goldens_of(machine: Machine, beside_source: Path, out: Path) -> Path:
    """The machine's folder under `out`, or else its source's folder if it was exported there."""
    folder = export_folder(machine, out)
    exported_beside = (beside_source / f"{machine.id}.ir.json").is_file()
    return beside_source if exported_beside and not folder.is_dir() else folder


def _replay(machine: Machine, folder: Path) -> int:
    """Prints the result for one machine, and gives the number of mismatches."""
    corpus_path, pinned_path = folder / DIFFERENTIAL_FILE, folder / MIGRATION_FILE
    if not corpus_path.is_file():
        raise UsageError(f"There is no file {corpus_path}. Run trax-sm export, or give its folder.")
    corpus = read_golden(corpus_path, Differential)
    if machine.triggers(machine.initial()) and not count_cases(corpus):
        raise CommandError(f"{corpus_path} has no cases, so it proves nothing. Run trax-sm export.")
    pinned: MigrationGolden = {"cases": []}  # The C# project's folders may have no such file.
    if pinned_path.exists():
        pinned = read_golden(pinned_path, MigrationGolden)

    mismatches = [
        *((corpus_path, mismatch) for mismatch in replay_differential(machine, corpus)),
        *((pinned_path, mismatch) for mismatch in replay_migrations(machine, pinned)),
    ]
    for path, mismatch in mismatches[:_MISMATCHES_SHOWN]:
        typer.echo(_describe(path, mismatch))
    verdict = f"{len(mismatches)} differing" if mismatches else "all match"
    cases = counted(count_cases(corpus), "case")
    migrations = counted(len(pinned["cases"]), "migration")
    typer.echo(f"{machine.id}: {cases} and {migrations}, {verdict}.")
    return len(mismatches)


def _describe(path: Path, mismatch: Mismatch) -> str:
    rows = {**mismatch.facts, "expected": mismatch.expected, "actual": mismatch.actual}
    lines = (
        f"  {label:<9} {value if isinstance(value, str) else canonical_json(value)}"
        for label, value in rows.items()
    )
    return "\n".join([f"{path}, {mismatch.case}:", *lines])
