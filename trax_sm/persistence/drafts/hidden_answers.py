"""Refuses a draft whose typing or set-aside answers are under a name that the journey has lost.

The engine does the same for a snapshot. Without this, a forgotten rename would show the question as
blank, and the next save of its page would delete what the person had written.
"""

from collections.abc import Collection, Iterator

from trax_sm.engine.forms.fields import FormField
from trax_sm.engine.forms.typed import (
    BRANCH_MARK,
    UnreadableError,
    dotted,
    is_blank,
    nest_form,
    rows_of,
)
from trax_sm.engine.program import Program
from trax_sm.engine.results import Refusal
from trax_sm.engine.unknowns import refuse_unknown_paths, unknown_fields
from trax_sm.engine.wording.locales import as_text
from trax_sm.ir.schemas import Schema
from trax_sm.ir.values import Json, JsonObject, Path


def check_set_aside(program: Program, set_aside: JsonObject) -> None:
    """Refuse a set-aside answer that holds a page or a question which no journey has."""
    if not (set_aside and program.journeys):
        return
    document = program.document
    pages = {page: program.triggers[page] for page in _pages_of(program)}
    schema: Schema = {"properties": pages, "additionalProperties": False}
    # A submission keeps the answer to a dropped question, and reopening it sets that answer aside.
    submissions = document.get("submissions", {}).values()
    dropped = [path for each in submissions for path in each.get("dropped", ())]
    refuse_unknown_paths(
        [
            path
            for path in unknown_fields(set_aside, schema, document["$defs"])
            if [part for part in path if isinstance(part, str)] not in dropped
        ]
    )


def check_typing(program: Program, forms: JsonObject, old_fields: Collection[str]) -> None:
    """Refuse an older version's typing if its page or its question may have a new name.

    `old_fields` names the fields of the stored context. It tells a page that has gone from a
    trigger that has gone, which needs no migration.
    """
    pages = _pages_of(program)
    paths: list[Path] = []
    for name, typed in forms.items():
        if name in pages:
            paths += _without_a_question(program.forms[name].root, typed, (name,))
        elif pages and name in old_fields and name not in program.triggers and not is_blank(typed):
            paths.append((name,))
    refuse_unknown_paths(paths)


def _pages_of(program: Program) -> set[str]:
    return {page for journey in program.journeys.values() for page in journey.pages}


def _without_a_question(field: FormField, typed: Json, at: Path) -> Iterator[Path]:
    """The paths of the filled boxes, at any depth, that no question would show."""
    if field.kind == "list":
        for number, row in _rows(typed):
            yield from _without_a_question(field.item, row, (*at, number))
    elif field.kind == "group":
        yield from _in_group(field, _boxes(typed), at)
    elif field.kind == "union":
        yield from _in_union(field, _boxes(typed), at)


def _in_group(group: FormField, boxes: JsonObject, at: Path) -> Iterator[Path]:
    """Typing is not validated, and a page may keep keys of its own in it.

    So an unknown key counts only if some question has no box, as a renamed question would not.
    """
    other_names = group.schema.get("inputNames", {})
    known, lacks_a_box = set(group.schema.get("properties", ())), False
    for field in group.fields:
        # `nest_form` has split any name that holds a dot.
        names = {
            dotted(name).split(".")[0] for name in (field.name, other_names.get(field.name)) if name
        }
        known |= names
        lacks_a_box |= names.isdisjoint(boxes)
        yield from _without_a_question(field, boxes.get(field.name), (*at, field.name))
    if lacks_a_box:
        yield from _filled_but_unknown(boxes, known, at)


def _in_union(union: FormField, boxes: JsonObject, at: Path) -> Iterator[Path]:
    """A branch's boxes are under its own key, or else beside the tag if it is the chosen one."""
    asked = {field.name for each in union.options if each.branch for field in each.branch.fields}
    if union.tag not in boxes:
        yield from _filled_but_unknown(boxes, asked, at)
    for option in union.options:
        assert option.branch
        if (own := BRANCH_MARK + as_text(option.value)) in boxes:
            yield from _in_group(option.branch, _boxes(boxes[own]), at)
        elif as_text(boxes.get(union.tag)) == as_text(option.value):
            # A form library also keeps the boxes of a branch that was chosen earlier.
            others = asked - {field.name for field in option.branch.fields}
            own_boxes = {name: box for name, box in boxes.items() if name not in others}
            yield from _in_group(option.branch, own_boxes, at)


def _filled_but_unknown(boxes: JsonObject, known: Collection[str], at: Path) -> Iterator[Path]:
    for name, box in boxes.items():
        # A branch's key is no question, so no line of a migration could name it.
        if not (name in known or name.startswith(BRANCH_MARK) or is_blank(box, unticked_too=True)):
            yield (*at, name)


def _boxes(typed: Json) -> JsonObject:
    """A group's boxes by name, or none if no form could have read them."""
    try:
        return nest_form(typed) if isinstance(typed, dict) else {}
    except Refusal:
        return {}


def _rows(typed: Json) -> list[tuple[int, Json]]:
    try:
        return rows_of(typed)
    except UnreadableError:
        return []
