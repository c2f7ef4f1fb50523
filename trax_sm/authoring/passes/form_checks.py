"""Refuses a form that a person could not fill in correctly."""

from collections.abc import Iterator, Mapping
from copy import deepcopy

from pydantic import BaseModel

from trax_sm.authoring.models.fields import blame_field, given_fields
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.forms.fields import FormField
from trax_sm.engine.forms.form import forms_of, server_only_triggers
from trax_sm.engine.validation import Mode, SchemaCompiler, validate
from trax_sm.ir.document import Document
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.schemas import reachable


def check_forms(
    document: Document, models: Mapping[str, type[BaseModel] | None], compiler: Compiler
) -> None:
    """Checks each form's defaults and amounts of money. `models` has each trigger's model."""
    checks = SchemaCompiler(document["$defs"], compiler)
    server_only = server_only_triggers(document)
    for trigger, form in forms_of(document).items():
        if not (cls := models.get(trigger)):
            continue
        names = {field.wire: field.name for field in given_fields(cls)}
        for question in form.root.fields:
            with blame_field(cls, names[question.name]):
                for field, subject in _fields_in(question, "it"):
                    _check_default(field, subject, checks)
                    if trigger not in server_only:
                        _check_money(field, subject, checks)


def _fields_in(field: FormField, subject: str) -> Iterator[tuple[FormField, str]]:
    """Yields the field and every field inside it, each with the words that an error uses for it."""
    yield field, subject
    if field.kind == "list":
        yield from _fields_in(field.item, subject)
    groups = [field] if field.kind == "group" else [each.branch for each in field.options]
    for inner in (inner for group in groups if group for inner in group.fields):
        yield from _fields_in(inner, f"its field {inner.name}")


def _check_default(field: FormField, subject: str, checks: SchemaCompiler) -> None:
    """Refuses a default that breaks its field's own limits.

    pydantic never tests a default, but both engines do, so they would refuse an empty box.
    """
    if "default" not in field.written or field.kind in ("group", "union"):
        return
    default = deepcopy(field.written["default"])
    issues = validate(checks.compile(field.written), default, Mode.MIGRATED, None)
    if broken := [issue.code for issue in issues if not issue.path]:
        raise DefinitionError(
            f"{subject} has the default {default!r}, which fails its own {broken[0]}.",
            "Remove the default if an answer is needed. If not, add `| None` and default to None.",
        )


def _check_money(field: FormField, subject: str, checks: SchemaCompiler) -> None:
    """Refuses Money in a field that a form takes as raw JSON, where 12 would be twelve pence."""
    if field.kind == "json" and any(
        "money" in schema for schema in reachable(field.schema, checks.definitions)
    ):
        raise DefinitionError(
            f"{subject} has Money in a dict or a mix of types, where a form cannot read it.",
            "Use a list of models in place of a dict, or a field of its own for the amount.",
        )
