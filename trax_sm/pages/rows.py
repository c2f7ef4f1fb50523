"""The buttons that add a row to a list, and remove one."""

from trax_sm.ir.values import JsonObject
from trax_sm.pages.boxes import tidy
from trax_sm.pages.controls import Control, form_control
from trax_sm.pages.posts import Post
from trax_sm.pages.visit import Visit


def change_rows(visit: Visit, page: str, boxes: JsonObject, post: Post) -> str | None:
    """Changes tidy boxes as the pressed button asks, and gives the id of the input to go on at.

    None if it was no such button.
    """
    form = visit.describe(page)
    removed_from, _, number = post.get("remove").rpartition(".")
    name = post.get("add") or removed_from
    listed = _list_named(form_control(form, boxes, visit.locale), name) if name else None
    if listed is None or listed.field.item is None:
        return None
    rows = listed.value
    if post.get("add"):
        rows.append(tidy(listed.field.item, None))
    else:
        rows[:] = [row for at, row in enumerate(rows) if str(at) != number]
    changed = _list_named(form_control(form, boxes, visit.locale), name) or listed
    return changed.parts[-1].first_id


def _list_named(control: Control, name: str) -> Control | None:
    if control.name == name:
        return control
    return next(filter(None, (_list_named(part, name) for part in control.parts)), None)
