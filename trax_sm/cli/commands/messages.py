"""`trax-sm messages`: updates a machine's gettext catalogues from its texts."""

from pathlib import Path
from typing import Annotated

import typer

from trax_sm.authoring.languages.page_texts import built_in_texts
from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.cli.generated_files import GeneratedFile
from trax_sm.cli.printing import counted
from trax_sm.cli.targets import Targets, load_machines
from trax_sm.engine import Machine
from trax_sm.engine.forms.texts import SourceText, machine_texts
from trax_sm.engine.machine import authored_of, program_of

_MISSING_SHOWN = 10


def messages(
    targets: Targets = None,
    add: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LOCALE",
            help="Start a catalogue for this locale. It may be given several times.",
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if a translation is missing.")
    ] = False,
) -> None:
    """Put each machine's text into its gettext catalogues, and list what is not translated."""
    folders = [(each, authored_of(each).translations) for each in load_machines(targets)]
    if not any(folder for _, folder in folders):
        raise UsageError(
            'No machine has a folder for its catalogues. Give MachineBuilder translations="locale".'
        )
    missing = sum(_update(each, folder, add or [], check) for each, folder in folders if folder)
    if check and missing:
        raise CommandError(
            "Run trax-sm messages, and translate the entries that are empty or fuzzy."
        )


def _update(machine: Machine, folder: Path, added: list[str], check: bool) -> int:
    """Updates each catalogue of one machine, and returns the number of missing translations."""
    # This import needs Babel, which must be installed, since the machine was built with catalogues.
    from trax_sm.authoring.languages import catalogues

    paths = catalogues.catalogue_paths(folder, machine.id)
    paths |= {name: catalogues.catalogue_path(folder, name, machine.id) for name in added}
    if not paths:
        typer.echo(f"{machine.id} has no catalogue. Start one, as with --add cy.")
    own_texts, built_in = machine_texts(program_of(machine).document), built_in_texts()
    source_language = catalogues.cldr_locale(machine.locales[0]).language
    total = 0
    for name, path in paths.items():
        language = catalogues.cldr_locale(name).language
        shipped = catalogues.translations_in(catalogues.built_in_catalogue(name))
        wanted = [] if language == source_language else [*own_texts]
        wanted += [each for each in built_in if language != "en" and each.key not in shipped]
        catalogue = catalogues.read_catalogue(path, name)
        done = catalogues.translations_in(catalogue).keys() | shipped.keys()
        missing = [*{each.key: each for each in wanted if each.key not in done}.values()]
        _report(f"{machine.id}, {name}", len({each.key for each in wanted}), missing)
        total += len(missing)
        if not path.exists():
            catalogue.project = machine.id
        usable = {each.key for each in (*own_texts, *built_in)}
        output = GeneratedFile(path, catalogues.updated_text(catalogue, wanted, usable))
        if not check and not output.is_current():
            output.write()
            typer.echo(f"Wrote {path}")
    return total


def _report(subject: str, wanted: int, missing: list[SourceText]) -> None:
    typer.echo(f"{subject}: {counted(wanted, 'text')}, {len(missing)} not translated.")
    for source in missing[:_MISSING_SHOWN]:
        typer.echo(f"  {source.note}: {source.key}")
    if len(missing) > _MISSING_SHOWN:
        typer.echo(f"  And {len(missing) - _MISSING_SHOWN} more.")
