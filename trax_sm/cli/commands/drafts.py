"""`trax-sm drafts`: inspects, upgrades and deletes stored drafts."""

from collections.abc import Iterable
from dataclasses import astuple
from datetime import timedelta
from typing import Annotated

import orjson
import typer

from trax_sm.cli.database import DatabaseUrl, existing_store, parse_duration
from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.cli.printing import AsJson, pointer, print_json, print_table, printable
from trax_sm.cli.targets import Targets, load_machines
from trax_sm.engine import Machine
from trax_sm.persistence import (
    Store,
    UpgradeFailure,
    UpgradeReport,
    draft_history,
    draft_stats,
    erase_owner,
    purge_drafts,
    show_draft,
    upgrade_drafts,
)
from trax_sm.persistence.operations.common import BATCH_SIZE
from trax_sm.persistence.operations.retention import Removed

app = typer.Typer(help="Look at, upgrade and delete stored drafts.", no_args_is_help=True)

OnlyMachine = Annotated[
    str | None, typer.Option(metavar="ID", help="Only the drafts of this machine.")
]
Owner = Annotated[str, typer.Argument(help="The owner of the draft.")]
MachineId = Annotated[str, typer.Argument(help="The machine's id.")]
DraftId = Annotated[str, typer.Argument(help="The draft's id.")]


@app.command()
def stats(database: DatabaseUrl, as_json: AsJson = False) -> None:
    """Count the drafts by machine, version and state."""
    with existing_store(database) as store:
        counts = draft_stats(store)
    if as_json:
        print_json(counts)
    else:
        print_table(["machine", "version", "state", "drafts", "pending"], map(astuple, counts))


@app.command()
def show(owner: Owner, machine: MachineId, id: DraftId, database: DatabaseUrl) -> None:
    """Print one draft as it is stored, as JSON."""
    with existing_store(database) as store:
        draft = show_draft(store, owner, machine, id)
    if draft is None:
        raise CommandError("There is no such draft.")
    print_json(draft)


@app.command()
def history(
    owner: Owner, machine: MachineId, id: DraftId, database: DatabaseUrl, as_json: AsJson = False
) -> None:
    """Print one draft's accepted steps, oldest first."""
    with existing_store(database) as store:
        steps = draft_history(store, owner, machine, id)
        if not steps and show_draft(store, owner, machine, id) is None:
            raise CommandError("There is no such draft.")
    if as_json:
        print_json(list(steps))
        return
    rows = (
        [
            step.at,
            step.actor,
            step.trigger,
            step.before,
            step.after,
            step.version,
            _json(step.input),
        ]
        for step in steps
    )
    print_table(["at", "actor", "trigger", "before", "after", "version", "input"], rows)


def _json(value: object) -> str | None:
    return None if value is None else orjson.dumps(value).decode()


@app.command()
def upgrade(
    database: DatabaseUrl,
    targets: Targets = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Change nothing, and list what would fail or wait.")
    ] = False,
    batch_size: Annotated[int, typer.Option(min=1, help="Drafts per transaction.")] = BATCH_SIZE,
) -> None:
    """Migrate stored drafts to their machine's current version.

    It is safe to interrupt, to repeat, and to run while the application is serving.
    """
    machines = load_machines(targets)
    with existing_store(database) as store:
        upgrade_with_progress(store, machines, dry_run=dry_run, batch_size=batch_size)


def upgrade_with_progress(
    store: Store, machines: Iterable[Machine], *, dry_run: bool, batch_size: int = BATCH_SIZE
) -> None:
    """Upgrades the drafts behind a progress bar, and raises CommandError if any fails."""
    # Only this command needs rich.progress, which is slow to import.
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, disable=not console.is_terminal)
    with bar:
        task = bar.add_task("Checking" if dry_run else "Upgrading", total=None)

        def show_progress(report: UpgradeReport) -> None:
            seen = report.upgraded + report.skipped + report.failed
            bar.update(task, total=report.total, completed=seen)

        report = upgrade_drafts(
            store,
            machines,
            dry_run=dry_run,
            batch_size=batch_size,
            on_progress=show_progress,
            on_failure=_print_failure,
        )
    done = "Would upgrade" if dry_run else "Upgraded"
    typer.echo(f"{done} {report.upgraded:,}; skipped {report.skipped:,} that were in use.")
    for key, why in report.waiting.items():
        typer.echo(f"The effect {key} would be left waiting. {why}")
    if report.failed:
        raise CommandError(
            f"{report.failed:,} cannot be upgraded, and stay as they are.\n"
            "If you changed the machine, raise its version and declare a migration step. For the "
            "lines that the step needs, run `trax-sm export` on the release that stored these "
            "drafts, and then on this one."
        )
    if report.waiting and dry_run:
        raise CommandError("Let the present release finish those effects, or resolve them.")


def _print_failure(failure: UpgradeFailure) -> None:
    rejected = failure.rejected
    paths = (pointer(issue.path) for issue in rejected.issues)
    fields = [failure.owner, failure.machine, failure.id, f"v{failure.version}", rejected.code]
    # The progress bar redirects sys.stdout to stay below the text, and `print` respects that.
    print(*map(printable, [*fields, " ".join(paths), rejected.message]), sep="\t")


@app.command()
def purge(
    database: DatabaseUrl,
    idle: Annotated[
        timedelta | None,
        typer.Option(
            parser=parse_duration,
            metavar="30d",
            help="Delete drafts that have been idle this long.",
        ),
    ] = None,
    settled: Annotated[
        timedelta | None,
        typer.Option(
            parser=parse_duration, metavar="90d", help="Delete effects settled this long ago."
        ),
    ] = None,
    machine: OnlyMachine = None,
) -> None:
    """Delete idle drafts and old settled effects. A draft with a pending effect is kept."""
    if idle is None and settled is None:
        raise UsageError("Say what to purge, with --idle, --settled or both.")
    with existing_store(database) as store:
        removed = purge_drafts(store, idle_for=idle, settled_for=settled, machine=machine)
    _print_removed(removed)


@app.command()
def erase(
    owner: Annotated[str, typer.Argument(help="The owner whose data to delete.")],
    database: DatabaseUrl,
    machine: OnlyMachine = None,
    id: Annotated[str | None, typer.Option(help="Only the drafts with this id.")] = None,
) -> None:
    """Delete one owner's drafts, history and settled effects, and their name as an actor."""
    with existing_store(database) as store:
        removed = erase_owner(store, owner, machine=machine, id=id)
    _print_removed(removed)
    if removed.unsettled:
        keys = " ".join(removed.unsettled)
        raise CommandError(
            f"These effects have no outcome yet, so their drafts stay: {keys}\n"
            "Erase again once they are recovered, or ended with `trax-sm effects resolve`."
        )


def _print_removed(removed: Removed) -> None:
    typer.echo(f"Deleted drafts: {removed.drafts:,}. Deleted claims: {removed.claims:,}.")
