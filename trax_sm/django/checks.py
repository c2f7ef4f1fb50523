"""A Django system check that compares each of the site's machines with its last export."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.core.checks import CheckMessage, Error
from django.core.checks import Warning as CheckWarning
from django.core.exceptions import ImproperlyConfigured

from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.cli.machine_export import export_folder
from trax_sm.cli.settings import read_settings
from trax_sm.cli.targets import load_ir_document
from trax_sm.corpus.cases import DIFFERENTIAL_FILE
from trax_sm.corpus.losses import Loss, find_losses
from trax_sm.corpus.repricing import find_repricings
from trax_sm.django.conf import site_machines
from trax_sm.engine import Machine
from trax_sm.engine.machine import program_of
from trax_sm.ir.document import Document, steps_from
from trax_sm.ir.expressions import nameless
from trax_sm.ir.schemas import Definitions, Schema, fields_of, resolve, tags_of
from trax_sm.ir.values import Json


def check_exports() -> list[CheckMessage]:
    """Report each change that the stored drafts would not survive. It reads no database."""
    try:
        machines = site_machines()
    except (ImproperlyConfigured, ImportError):
        return []  # A site may not need the setting, and whatever does need it reports the fault.
    messages: list[CheckMessage] = []
    for machine in machines:
        try:
            messages += _errors_of(machine)
        except (CommandError, UsageError, OSError) as error:
            problem = f"It could not be compared with its export. {error}"
            messages.append(CheckWarning(problem, obj=machine.id, id="trax_sm.W001"))
    return messages


def _errors_of(machine: Machine) -> Iterator[Error]:
    if (path := _exported_ir(machine)) is None:
        return
    old, new = load_ir_document(path), program_of(machine).document
    escape = (
        f"If no draft was ever stored at version {old['version']}, delete "
        f"{path.with_name(DIFFERENTIAL_FILE)} and run trax-sm export."
    )
    for loss in [*find_losses(old, new), *find_repricings(old, new)] or _unmigrated(old, new):
        yield Error(loss.problem, f"{loss.remedy} {escape}", machine.id, "trax_sm.E001")


def _exported_ir(machine: Machine) -> Path | None:
    out = read_settings().out
    with suppress(CommandError):  # A machine whose id is no valid folder name has no export.
        path = export_folder(machine, out) / f"{machine.id}.ir.json"
        return path if path.is_file() else None
    return None


def _unmigrated(old: Document, new: Document) -> Iterator[Loss]:
    """A missing step, or each state whose fields or formulas have changed with no new version."""
    version = old["version"]
    if len(steps_from(new, version)) < new["version"] - version:
        remedy = (
            f"Declare a flow.migration for each step from version {version}, even an empty one."
        )
        yield Loss(f"Drafts of version {version} would not open.", remedy)
    if version != new["version"]:
        return
    bump = f"Bump the version to {version + 1}, and declare flow.migration(from_version={version})."
    for state, schema in old["states"].items():
        if state not in new["states"]:
            yield Loss(f"{state} is no longer a state, but the version is still {version}.", bump)
            continue
        before = _stored_fields(schema, old["$defs"])
        after = _stored_fields(new["states"][state], new["$defs"])
        # A nested model that is new, such as another branch of a union, has nothing stored.
        added = (path for path in after if any(path[:-1] == other[:-1] for other in before))
        changed = {path for path in (*before, *added) if before.get(path) != after.get(path)}
        if changed or (after and not before):
            names = ", ".join(sorted({path[0] for path in changed or after}))
            yield Loss(f"{state} has changed in {names}, but the version is still {version}.", bump)


def _stored_fields(
    schema: Schema, definitions: Definitions, at: tuple[str, ...] = ()
) -> dict[tuple[str, ...], Json]:
    """The formula and the currency of each field at any depth, by its path."""
    schema = resolve(schema, definitions)
    found: dict[tuple[str, ...], Json] = {}
    for name, field in fields_of(schema).items():
        found[*at, name] = [nameless(field.get("derived"))]  # A list, so that it is never None.
        found |= _stored_fields(field, definitions, (*at, name))
    if "money" in schema:
        found[*at, "$money"] = schema["money"]
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            found |= _stored_fields(schema[keyword], definitions, at)
    for branch in (resolve(each, definitions) for each in schema.get("anyOf", ())):
        for tag in tags_of(branch, schema.get("discriminator")) or [None]:
            found |= _stored_fields(branch, definitions, at if tag is None else (*at, f"@{tag}"))
    return found
