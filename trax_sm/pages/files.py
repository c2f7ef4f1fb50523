"""Stores the files that are posted with a form, and serves them back to their owner."""

import orjson

from trax_sm.engine import Issue, Rejected
from trax_sm.engine.results import Refusal
from trax_sm.http.files import download
from trax_sm.http.messages import Reply
from trax_sm.ir.values import JsonObject
from trax_sm.pages.controls import form_control
from trax_sm.pages.posts import Post
from trax_sm.pages.visit import PageVisit, accepted
from trax_sm.persistence.drafts.uploading import UploadBox


async def store_files(visit: PageVisit, trigger: str, boxes: JsonObject, post: Post) -> list[Issue]:
    """Upload each posted file into its box, and return the issues of those that are refused."""
    issues: list[Issue] = []
    if not post.files:
        return issues
    form = form_control(visit.describe(trigger), boxes, visit.locale)
    for name, incoming in post.files:
        if not ((control := form.find(name)) and control.field.kind == "upload"):
            continue
        box = UploadBox.of(visit.machine, trigger, name)
        # The post's files were too large together, or this one alone was.
        if incoming.file is None:
            again = [Issue(box.path, "guard", visit.say("upload.again"))]
            is_too_large = incoming.size > box.field.max_bytes
            issues += box.too_large().rejected.issues if is_too_large else again
            continue
        result = await visit.handle().upload(trigger, name, incoming.name, incoming.file)
        if not isinstance(result, Rejected):
            form.put(name, orjson.dumps(result.reference).decode())
        elif result.issues:
            issues += result.issues
        elif result.code == "unavailable":  # The typing may still be saved, but the file is gone.
            message = f"{visit.explain(result)} {visit.say('upload.again')}"
            issues.append(Issue(box.path, "guard", message))
        else:
            raise Refusal(result.code, result.message)
    return issues


async def show_file(visit: PageVisit) -> Reply:
    """The view that downloads one of the draft's files."""
    return accepted(await download(visit.handle(), visit.request.params["file"]))
