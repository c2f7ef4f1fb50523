"""`trax-sm diagram`: prints a machine as a Mermaid state diagram."""

from pathlib import Path
from typing import Annotated

import typer

from trax_sm.cli.errors import UsageError
from trax_sm.cli.targets import load_ir_document, load_machines
from trax_sm.codegen.mermaid import mermaid_diagram
from trax_sm.engine.machine import program_of
from trax_sm.ir.document import Document


def diagram(
    target: Annotated[
        str | None,
        typer.Argument(
            metavar="TARGET",
            help="module:name, a .py file or an .ir.json. By default, the one in pyproject.toml.",
        ),
    ] = None,
) -> None:
    """Print a machine as a Mermaid state diagram."""
    typer.echo(mermaid_diagram(_document(target)), nl=False)


def _document(target: str | None) -> Document:
    if target and target.endswith(".json"):
        return load_ir_document(Path(target))  # Drawing needs no custom handlers.
    machines = load_machines([target] if target else None)
    if len(machines) > 1:
        ids = ", ".join(machine.id for machine in machines)
        holder, file = target or "pyproject.toml", target or "file.py"
        raise UsageError(f"{holder} holds several machines: {ids}. Name one as {file}:name.")
    return program_of(machines[0]).document
