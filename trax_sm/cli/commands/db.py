"""`trax-sm db`: creates and updates the store's tables."""

from enum import StrEnum
from typing import Annotated

import typer

from trax_sm.cli.database import DatabaseUrl, database_errors
from trax_sm.persistence import migrate_database, schema_sql

app = typer.Typer(help="Create and update the store's tables.", no_args_is_help=True)


class Dialect(StrEnum):
    POSTGRES = "postgres"
    SQLITE = "sqlite"


@app.command()
def migrate(database: DatabaseUrl) -> None:
    """Create or update the tables. It is safe to run from several processes at once."""
    with database_errors():
        applied = migrate_database(database)
    typer.echo(f"Applied {', '.join(applied)}." if applied else "The database is up to date.")


@app.command()
def sql(
    dialect: Annotated[Dialect, typer.Option(help="The kind of database.")] = Dialect.POSTGRES,
) -> None:
    """Print the SQL that creates the tables, to run with your own migration tool."""
    typer.echo(schema_sql(dialect.value), nl=False)
