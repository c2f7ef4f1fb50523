"""The buttons that change a form's boxes: adding a row, and removing a row or a file."""

from trax_sm.ir.values import JsonObject
from trax_sm.pages.boxes import tidy
from trax_sm.pages.controls import form_control
from trax_sm.pages.posts import Post
from trax_sm.pages.visit import PageVisit


def change_rows(visit: PageVisit, trigger: str, boxes: JsonObject, post: Post) -> str | None:
    """Changes tidy boxes as the pressed button asks, and gives the id of the input to go on at.

    None if it was no such button.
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
