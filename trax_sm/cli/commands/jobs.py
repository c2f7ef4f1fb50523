"""`trax-sm jobs`: lists and dismisses the jobs in the store's queue."""

from dataclasses import astuple, fields
from typing import Annotated

import typer

from trax_sm.cli.database import DatabaseUrl, existing_store
from trax_sm.cli.errors import CommandError
from trax_sm.cli.printing import AsJson, print_json, print_table
from trax_sm.persistence import dismiss_job, list_jobs
from trax_sm.persistence.operations.jobs import LISTED_JOBS, ListedJob

app = typer.Typer(help="Look at the work that is waiting, failing or stuck.", no_args_is_help=True)


@app.command("list")
def list_(
    database: DatabaseUrl,
    limit: Annotated[int, typer.Option(min=1, help="The most jobs to list.")] = LISTED_JOBS,
    as_json: AsJson = False,
) -> None:
    """List effects, timers, hooks and the work of commits. What needs attention comes first."""
    with existing_store(database) as store:
        jobs = list_jobs(store, limit=limit)
    if as_json:
        print_json(jobs)
    elif jobs:
        print_table([field.name for field in fields(ListedJob)], map(astuple, jobs))
    else:
        typer.echo("There is nothing to do.")


@app.command()
def dismiss(
    id: Annotated[str, typer.Argument(help="The job's id, from `trax-sm jobs list`.")],
    database: DatabaseUrl,
) -> None:
    """Give up on a failing hook, or on failing work of a commit."""
    with existing_store(database) as store:
        if not dismiss_job(store, id):
            raise CommandError("No failing hook or work of a commit has that id.")
    typer.echo("Dismissed.")
