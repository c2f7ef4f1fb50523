"""`trax-sm effects`: lists and settles the effects whose outcome is not yet recorded."""

from typing import Annotated

import orjson
import typer

from trax_sm.cli.database import DatabaseUrl, existing_store
from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.cli.printing import AsJson, pointer, print_json, print_table
from trax_sm.cli.targets import Targets, load_machines
from trax_sm.persistence import Declined, list_effects, resolve_effect, sweep_claims

app = typer.Typer(help="Look at and settle unfinished effects.", no_args_is_help=True)

_COLUMNS = ["key", "status", "attempts", "effect", "owner", "machine", "id", "reason", "result"]


@app.command("list")
def list_(database: DatabaseUrl, as_json: AsJson = False) -> None:
    """List the effects that are running, waiting, awaiting or stuck. Oldest first."""
    with existing_store(database) as store:
        effects = list_effects(store)
    if as_json:
        print_json(effects)
    elif effects:
        rows = ([effect.created_at, *(getattr(effect, c) for c in _COLUMNS)] for effect in effects)
        print_table(["claimed", *_COLUMNS], rows)
    else:
        typer.echo("Every effect is settled.")


@app.command()
def resolve(
    key: Annotated[str, typer.Argument(help="The effect's key, from `trax-sm effects list`.")],
    database: DatabaseUrl,
    targets: Targets = None,
    result: Annotated[
        str | None, typer.Option(metavar="JSON", help="The effect happened, with this result.")
    ] = None,
    declined: Annotated[
        str | None,
        typer.Option(metavar="MESSAGE", help="The effect did not happen. The client is told this."),
    ] = None,
) -> None:
    """Settle an effect by hand, once you have asked the provider what became of its key."""
    outcome = _outcome(result, declined)
    with existing_store(database) as store:
        refused = resolve_effect(store, key, outcome, load_machines(targets) if targets else [])
        if refused and refused.code == "unknown-machine" and not targets:
            # The IR that is stored with the claim cannot run by itself, as when it needs custom
            # handlers. So try again with the machines in pyproject.toml.
            refused = resolve_effect(store, key, outcome, load_machines(targets))
    if refused:
        paths = (f"\n  {pointer(issue.path)}: {issue.message}" for issue in refused.issues)
        raise CommandError(f"{refused.code}: {refused.message}{''.join(paths)}")
    typer.echo("Recorded the result." if declined is None else "Recorded it as declined.")


def _outcome(result: str | None, declined: str | None) -> object:
    if declined is not None and result is None:
        return Declined(declined)
    if result is None or declined is not None:
        raise UsageError("Give either --result or --declined.")
    try:
        return orjson.loads(result)
    except orjson.JSONDecodeError as error:
        raise UsageError(f"--result is not JSON: {error}") from None


@app.command()
def sweep(database: DatabaseUrl) -> None:
    """Release expired leases. Their effects keep their idempotency keys, and can be retried."""
    with existing_store(database) as store:
        typer.echo(f"Freed leases: {sweep_claims(store):,}.")
