"""Works out the file that `trax-sm export` writes for each commit system."""

import os
from pathlib import Path

from trax_sm.analysis.logic.solver import MissingSolverError
from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.cli.generated_files import GeneratedFile
from trax_sm.codegen.json_text import document_text
from trax_sm.commits import System
from trax_sm.commits.system import proof_of
from trax_sm.commits.verdicts import exported, exported_path


def plan_systems(systems: list[System]) -> list[GeneratedFile]:
    """Proves each system, and plans the file that holds its IR and its verdict."""
    outputs: dict[Path, GeneratedFile] = {}
    for output in map(_plan_system, systems):
        if outputs.setdefault(output.path, output) != output:
            raise CommandError(
                f"Two different systems would be written to {output.path}. Name just one, as in "
                "file.py:name, or move one to another folder."
            )
    return list(outputs.values())


def _plan_system(system: System) -> GeneratedFile:
    try:
        model, verdict = proof_of(system)
    except MissingSolverError as error:
        raise UsageError(error) from None
    if (path := exported_path(model)) is None:
        raise CommandError(f"The system {system.name} has no source file to export it beside.")
    return GeneratedFile(Path(os.path.relpath(path)), document_text(exported(model, verdict)))
