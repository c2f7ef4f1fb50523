"""`trax-sm export`: writes the files that are generated from machines and commit systems."""

from pathlib import Path
from typing import Annotated

import typer

from trax_sm.cli.errors import CommandError
from trax_sm.cli.machine_export import RUNTIME_FOLDER, ExportPlan, plan_machine, plan_runtime
from trax_sm.cli.printing import counted
from trax_sm.cli.settings import read_settings
from trax_sm.cli.system_export import plan_systems
from trax_sm.cli.targets import Targets, load_definitions
from trax_sm.corpus.cases import count_cases
from trax_sm.corpus.warnings import warnings_for
from trax_sm.engine import Machine
from trax_sm.engine.machine import program_of


def export(
    targets: Targets = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write to DIR/<id>/. By default, DIR is machines."),
    ] = None,
    ts_out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the TypeScript to DIR/<id>/ instead."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if any file is stale.")
    ] = False,
    with_runtime: Annotated[
        bool,
        typer.Option("--with-runtime", help="Write the runtime's sources beside the TypeScript."),
    ] = False,
) -> None:
    """Write each machine's IR, goldens and TypeScript types, and each system's IR and verdict."""
    settings = read_settings()
    # --out overrides the project's ts-out too, so that a trial export touches no project file.
    ts_out = ts_out or out or settings.ts_out or settings.out
    out = out or settings.out
    with_runtime = with_runtime or settings.with_runtime

    machines, systems = load_definitions(targets)
    _refuse_shared_folders(machines)
    plans = [plan_machine(machine, out, ts_out, with_runtime) for machine in machines]
    outputs = [output for plan in plans for output in plan.outputs] + plan_systems(systems)
    runtime = plan_runtime(ts_out) if with_runtime else []
    outputs += runtime
    stale = [output for output in outputs if not output.is_current()]
    refusals = [refusal for plan in plans for refusal in plan.refusals]

    for plan in plans:
        _report(plan)
    if check and (stale or refusals):
        for output in stale:
            typer.echo(output.difference())
        raise CommandError("\n".join(refusals) or "Run trax-sm export, and review what it changes.")
    if refusals:
        raise CommandError("\n".join([*refusals, "Nothing was written."]))
    for output in stale:
        output.write()
        if output not in runtime:
            typer.echo(f"Wrote {output.path}")
    if renewed := [output for output in stale if output in runtime]:
        typer.echo(f"Renewed {counted(len(renewed), 'file')} in {ts_out / RUNTIME_FOLDER}")
    if not stale:
        typer.echo(f"All {len(outputs)} files are up to date.")


def _refuse_shared_folders(machines: list[Machine]) -> None:
    ids: dict[str, str] = {}
    for machine in machines:
        if (other := ids.setdefault(machine.id.casefold(), machine.id)) != machine.id:
            raise CommandError(
                f"The ids {other!r} and {machine.id!r} name one folder on macOS and Windows. "
                "Rename one."
            )


def _report(plan: ExportPlan) -> None:
    """Prints how many golden cases a machine has, and any warnings about what they miss."""
    machine, walk = plan.machine, plan.walk
    kept = count_cases(walk.differential)
    thinned = f", thinned from {walk.tried}" if kept < walk.tried else ""
    typer.echo(f"{machine.id}, version {machine.version}: {counted(kept, 'case')}{thinned}.")
    for warning in warnings_for(program_of(machine).document, walk):
        typer.echo(f"  {warning}")
