"""Handles the buttons that change a form's shape: "Add another", and Remove for a row or file."""

from trax_sm.ir.values import JsonObject
from trax_sm.pages.boxes import tidy
from trax_sm.pages.controls import form_control
from trax_sm.pages.posts import Post
from trax_sm.pages.visit import PageVisit


def change_rows(visit: PageVisit, trigger: str, boxes: JsonObject, post: Post) -> str | None:
    """Change tidy boxes in place as the pressed button asks, and return the input to focus.

    Returns None if the pressed button was not one of these.
    """
    if not (name := post.get("add") or post.get("remove")):
        return None
    form = form_control(visit.describe(trigger), boxes, visit.locale)
    control = form.find(name)
    if control and control.is_row and post.get("remove"):
        listed = form.holder_of(name)
        assert listed
        rows = [row.value for row in listed.parts if row is not control]
    elif control and control.field.kind == "list":
        listed, rows = control, [*control.value, None]
    elif control and control.field.kind == "upload":
        form.put(name, "")
        return control.id
    else:
        return None
    form.put(listed.name, tidy(listed.field, rows))
    changed = form_control(form.field, boxes, visit.locale).find(listed.name) or listed
    return changed.parts[-1].first_id
