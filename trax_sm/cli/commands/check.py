"""`trax-sm check`: runs the solver's checks on machines and commit systems."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.analysis.logic.solver import MissingSolverError, load_z3
from trax_sm.analysis.machines import check_machine
from trax_sm.cli import errors
from trax_sm.cli.machine_export import export_folder
from trax_sm.cli.printing import counted
from trax_sm.cli.settings import read_settings
from trax_sm.cli.targets import Targets, chosen_targets, load_ir_document, load_values
from trax_sm.commits import System
from trax_sm.commits.system import proof_of
from trax_sm.engine import Machine
from trax_sm.ir.errors import DefinitionError


@dataclass(frozen=True, slots=True)
class _CheckReport:
    """The findings for one machine or system, or for a target that does not build."""

    name: str
    findings: list[Finding]
    committed_ir: Path | None = None


def check(
    targets: Targets = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder of the last export.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Look for faults in each machine and commit system, and show an example of each."""
    try:
        load_z3()
    except MissingSolverError as error:
        raise errors.UsageError(error) from None
    # A custom handler that raises is reported as a finding. Without this, the engine would also
    # print its traceback at every attempt.
    logging.getLogger("trax_sm.engine").addHandler(logging.NullHandler())

    targets, root = chosen_targets(targets)
    out = out or read_settings().out
    reports = [each for target in dict.fromkeys(targets) for each in _reports(target, root, out)]
    typer.echo(_as_json(reports) if as_json else _as_text(reports))
    if any(finding.severity == "error" for report in reports for finding in report.findings):
        raise typer.Exit(errors.EXIT_FINDING)


def _reports(target: str, root: Path, out: Path) -> list[_CheckReport]:
    try:
        return list(_checked(target, root, out))
    except DefinitionError as error:
        place = Subject(target, error.location)
        unbuilt = Finding("definition", "error", error.problem, (place,), remedy=error.remedy)
        return [_CheckReport(target, list(error.findings) or [unbuilt])]
    except errors.CommandError as error:
        return [_CheckReport(target, [Finding("definition", "error", str(error))])]


def _checked(target: str, root: Path, out: Path) -> Iterator[_CheckReport]:
    values = load_values(target, root)
    definitions = dict.fromkeys(each for each in values if isinstance(each, Machine | System))
    if not definitions:
        raise errors.UsageError(
            f"{target} is not a machine or a system. Name what `build()` gives."
        )
    for each in definitions:
        if isinstance(each, System):
            yield _CheckReport(each.name, list(proof_of(each)[1].findings))
        else:
            path = _committed_ir(each, (root / target).parent, out)
            committed = load_ir_document(path) if path else None
            yield _CheckReport(each.id, check_machine(each, committed), path)


def _committed_ir(machine: Machine, beside_source: Path, out: Path) -> Path | None:
    """Finds the machine's last exported IR, under `out` or else beside its source file."""
    with suppress(errors.CommandError):  # A machine whose id is no valid folder name has no export.
        for folder in (export_folder(machine, out), beside_source):
            if (path := folder / f"{machine.id}.ir.json").is_file():
                return path
    return None


def _as_text(reports: list[_CheckReport]) -> str:
    findings = [f"{finding}\n" for report in reports for finding in report.findings]
    return "\n".join([*findings, *map(_summary, reports)])


def _summary(report: _CheckReport) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    parts = [
        f"{count} undecided" if severity == "undecided" else counted(count, severity)
        for severity, count in counts.items()
    ]
    compared = f" Compared with {report.committed_ir}." if report.committed_ir else ""
    return f"{report.name}: {', '.join(parts) or 'no findings'}.{compared}"


def _as_json(reports: list[_CheckReport]) -> str:
    checked = [
        {"name": each.name, "committedIr": each.committed_ir and each.committed_ir.as_posix()}
        for each in reports
    ]
    findings = [{"in": each.name, **one.to_json()} for each in reports for one in each.findings]
    return json.dumps({"checked": checked, "findings": findings}, indent=2, ensure_ascii=False)
