"""Works out the files that exporting a machine would write, and any reason to refuse the export."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from trax_sm.authoring.languages.page_texts import built_in_texts
from trax_sm.cli.errors import CommandError
from trax_sm.cli.files import read_golden
from trax_sm.cli.generated_files import GeneratedFile
from trax_sm.cli.printing import pointer
from trax_sm.cli.targets import load_ir_document
from trax_sm.codegen.browser_ir import public_texts, server_texts, without_texts
from trax_sm.codegen.json_text import golden_text, ir_text, locale_text
from trax_sm.codegen.runtime_sources import runtime_sources
from trax_sm.codegen.typescript import HEADER, RUNTIME_PACKAGE, typescript_module
from trax_sm.corpus.cases import DIFFERENTIAL_FILE, MIGRATION_FILE, Differential, MigrationGolden
from trax_sm.corpus.history import (
    Stranded,
    answered_pages,
    find_stranded,
    pin_migrations,
    snapshots_of,
)
from trax_sm.corpus.losses import find_losses
from trax_sm.corpus.repricing import find_repricings
from trax_sm.corpus.walk import Walk, walk
from trax_sm.engine import Machine
from trax_sm.engine.machine import program_of
from trax_sm.ir.document import Document
from trax_sm.ir.wording import Locale

RUNTIME_FOLDER = "_runtime"  # No machine's id starts with an underscore.
_SAFE_ID = re.compile(r"[^\W_]([\w.-]{0,58}[\w-])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_STRANDED_SHOWN = 3
_LONGEST_SHOWN = 400


@dataclass(frozen=True, slots=True)
class ExportPlan:
    """The export of one machine. If `refusals` has any message, no file may be written."""

    machine: Machine
    walk: Walk
    outputs: list[GeneratedFile]
    refusals: list[str]


def export_folder(machine: Machine, out: Path) -> Path:
    """The machine's folder under `out`. Refuses an id that is not a portable folder name."""
    if not _SAFE_ID.fullmatch(machine.id) or _WINDOWS_DEVICE.fullmatch(machine.id):
        raise CommandError(
            f"The machine's id {machine.id!r} cannot name a folder on every system.\n"
            "Use up to 60 letters, digits, '-', '_' and '.', with a letter or digit first, no '.' "
            "last, and no device name of Windows, such as 'con'."
        )
    return out / machine.id


def plan_machine(machine: Machine, out: Path, ts_out: Path, with_runtime: bool) -> ExportPlan:
    """Generates a machine's files in memory, and compares it with its last export."""
    folder = export_folder(machine, out)
    corpus = walk(machine)
    ir = GeneratedFile(folder / f"{machine.id}.ir.json", ir_text(cast(Document, machine.ir)))
    migrations, refusals = _plan_history(machine, folder, ir)
    # A harmful change also strands snapshots. Its own message is better: it names the line to add.
    refusals = _harmful_changes(machine, folder, ir) or refusals
    runtime = f"../{RUNTIME_FOLDER}/index.js" if with_runtime else RUNTIME_PACKAGE
    outputs = [
        # migration.json is written first. It keeps the old version's snapshots, which would be
        # lost if the export were interrupted after replacing differential.json.
        GeneratedFile(folder / MIGRATION_FILE, golden_text(migrations)),
        GeneratedFile(folder / DIFFERENTIAL_FILE, golden_text(corpus.differential)),
        ir,
        GeneratedFile(
            ts_out / machine.id / f"{machine.id}.g.ts", typescript_module(machine, runtime)
        ),
        *_plan_locales(machine, ts_out / machine.id / "locales"),
    ]
    return ExportPlan(machine, corpus, outputs, refusals)


def _plan_locales(machine: Machine, folder: Path) -> list[GeneratedFile]:
    """Plans a file for each translation, and the removal of any whose catalogue is gone.

    The files hold no text that only the server shows. The source language needs no file, since its
    locale is in the IR.
    """
    document = program_of(machine).document
    only_in_pages = {text.key for text in built_in_texts()} - public_texts(document)
    withheld = server_texts(document) | only_in_pages
    texts = {
        folder / f"{name}.json": locale_text(without_texts(machine.locale(name), withheld))
        for name in machine.locales[1:]
    }
    leftovers = (path for path in sorted(folder.glob("*.json")) if _is_locale_file(path))
    return [GeneratedFile(path, texts.get(path)) for path in dict.fromkeys([*texts, *leftovers])]


def _is_locale_file(path: Path) -> bool:
    return all(f'"{key}":'.encode() in path.read_bytes() for key in Locale.__required_keys__)


def plan_runtime(ts_out: Path) -> list[GeneratedFile]:
    """Plans a copy of the runtime's sources, and the removal of those that are now obsolete."""
    folder = ts_out / RUNTIME_FOLDER
    sources = {folder / path: text for path, text in runtime_sources().items()}
    leftovers = [
        GeneratedFile(path, None)
        for path in sorted(folder.rglob("*.ts*"))
        if path not in sources and path.is_file() and HEADER.strip().encode() in path.read_bytes()
    ]
    return [*(GeneratedFile(path, text) for path, text in sources.items()), *leftovers]


def _plan_history(
    machine: Machine, folder: Path, ir: GeneratedFile
) -> tuple[MigrationGolden, list[str]]:
    """Checks that the machine opens every snapshot in its goldens.

    Returns the new content of migration.json, and a refusal for each file with snapshots that no
    longer open.
    """
    pinned_path, corpus_path = folder / MIGRATION_FILE, folder / DIFFERENTIAL_FILE
    pinned: MigrationGolden = {"cases": []}
    refusals = []
    if pinned_path.exists():
        pinned = read_golden(pinned_path, MigrationGolden)
    if stranded := find_stranded(machine, [case["stored"] for case in pinned["cases"]]):
        remedy = "Keep a migration for each. If no such draft is left anywhere, delete its case."
        refusals.append(_stranding_message(machine, pinned_path, stranded, remedy))

    retired: list[str] = []
    if corpus_path.exists():
        old = read_golden(corpus_path, Differential)
        # If the IR is unchanged, an expected result that does not open means a damaged file, and
        # exporting repairs it. So results count as stored snapshots only when the IR has changed.
        is_changed = not ir.is_current()
        wires = snapshots_of(machine, old, with_results=is_changed)
        pages = answered_pages(machine, old) if is_changed else []
        if stranded := find_stranded(machine, [*wires, *pages]):
            remedy = _version_remedy(machine.version, old["version"], corpus_path)
            refusals.append(_stranding_message(machine, corpus_path, stranded, remedy))
        if old["version"] < machine.version:
            retired = wires
    return pin_migrations(machine, pinned, retired), refusals


def _harmful_changes(machine: Machine, folder: Path, ir: GeneratedFile) -> list[str]:
    """Compares the machine with its last export, for lost answers and rewritten amounts.

    A machine with no goldens counts as never released, and may change freely.
    """
    corpus_path = folder / DIFFERENTIAL_FILE
    if not (corpus_path.exists() and ir.path.exists()) or ir.is_current():
        return []
    goldens = read_golden(corpus_path, Differential)
    if "tours" not in goldens and goldens["version"] == machine.version:
        return []  # There is nothing to compare, so even a damaged IR is simply replaced.
    old, new = load_ir_document(ir.path), program_of(machine).document
    harms = {
        "lose stored answers": find_losses(old, new),
        "rewrite an amount that may have been paid": find_repricings(old, new),
    }
    escape = f"If no draft was ever stored at version {old['version']}, delete {corpus_path}."
    return [
        f"{machine.id}: this change would {harm}.\n"
        + "".join(f"  {loss.problem}\n    {loss.remedy}\n" for loss in losses)
        + escape
        for harm, losses in harms.items()
        if losses
    ]


def _version_remedy(version: int, old_version: int, corpus_path: Path) -> str:
    if version == old_version:
        advice = f"Bump the version to {version + 1}, and declare"
        advice += f" flow.migration(from_version={version})."
    elif version > old_version:
        advice = f"Declare a flow.migration for each step from version {old_version}, even an"
        advice += " empty one, and name in it each state that changed."
    else:
        advice = f"Version {old_version} was exported already, and a version cannot go back."
    return f"{advice}\nIf no draft was ever stored at version {old_version}, delete {corpus_path}."


def _stranding_message(machine: Machine, path: Path, stranded: list[Stranded], remedy: str) -> str:
    lines = [
        f"{machine.id}: this change would strand stored drafts. "
        f"Version {machine.version} cannot open {len(stranded)} of the snapshots in {path}:"
    ]
    for one in stranded[:_STRANDED_SHOWN]:
        issues = one.rejected.issues
        where = f" at {pointer(issues[0].path)}" if issues and issues[0].path else ""
        lines.append(f"  {_clipped(one.stored)}")
        lines.append(f"    {one.rejected.code}{where}: {one.rejected.message}")
    return "\n".join([*lines, remedy])


def _clipped(wire: str) -> str:
    return wire if len(wire) <= _LONGEST_SHOWN else f"{wire[:_LONGEST_SHOWN]}..."
