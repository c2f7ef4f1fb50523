"""The checks that a draft must pass before a call may change it. Each raises Refusal."""

from collections.abc import Sequence

from trax_sm.engine import Snapshot
from trax_sm.engine.edges import Edge
from trax_sm.engine.program import Program
from trax_sm.engine.results import Refusal
from trax_sm.ir.document import steps_from
from trax_sm.persistence.drafts.rows import LoadedDraft, not_found
from trax_sm.persistence.drafts.tokens import revision_seen
from trax_sm.persistence.results import in_progress, refusal_with


def check_writable(loaded: LoadedDraft, token: str | None, page: str | None = None) -> None:
    """Refuse a draft that is missing or pending, or a token that is out of date.

    A token of None is not checked. For a step that answers `page`, an older token is accepted as
    long as that page has not changed since.
    """
    content = loaded.content
    if not loaded.row.exists:
        raise not_found()
    if content.pending:
        raise in_progress()
    if token is None or token == content.token:
        return
    seen = revision_seen(token, content.token)
    if page is None or seen is None or content.answers.has_changed_since(page, seen):
        raise conflict(loaded)


def check_form_unchanged(loaded: LoadedDraft, trigger: str, revision: int | None) -> None:
    """Refuse if this form's unfinished typing has changed since `revision`.

    A revision above the draft's own comes from an earlier draft with the same id, and is refused
    too.
    """
    if revision is not None and (
        revision > loaded.row.revision
        or loaded.content.answers.has_form_changed_since(trigger, revision)
    ):
        raise conflict(loaded)


def check_cleared_forms_unchanged(
    program: Program, loaded: LoadedDraft, edge: Edge, revision: int | None
) -> None:
    """Refuse a commit or a reset that would clear unfinished typing newer than `revision`."""
    if edge.resets or edge.target in program.committed:
        check_forms_unchanged(loaded, revision)


def check_forms_unchanged(loaded: LoadedDraft, revision: int | None) -> None:
    """Refuse if the draft holds any unfinished typing that is newer than `revision`."""
    for trigger in loaded.content.answers.forms:
        check_form_unchanged(loaded, trigger, revision)


def check_revision(revision: object) -> None:
    if revision is not None and type(revision) is not int:
        raise Refusal("malformed", "The revision must be an integer, as a draft gives it.")


def check_same_draft(loaded: LoadedDraft, token: str | None) -> None:
    """Refuse the token of an earlier draft with this id, whose revisions this draft repeats."""
    if token is not None and revision_seen(token, loaded.content.token) is None:
        raise conflict(loaded)


def check_same_questions(program: Program, version: int | None) -> None:
    """Refuse a form from a version of the machine whose questions may have other names."""
    if version is None:
        return
    if type(version) is not int:
        raise Refusal("malformed", "The version must be an integer, as a machine gives it.")
    later_steps = steps_from(program.document, version)
    if version > program.version or any(step.get("edits") for step in later_steps):
        raise Refusal("schema-mismatch", "This flow has been updated. Reload to continue.")


def check_open_to(edges: Sequence[Edge], by_server: bool) -> None:
    """Refuse a client's call if all of these edges are server-only."""
    if not by_server and all(edge.server_only for edge in edges):
        raise Refusal("server-only", "Only the server can take this step.")


def check_takes_form(program: Program, snapshot: Snapshot, trigger: str) -> None:
    """Refuse typing for an unknown trigger, or for one that a committed draft cannot take."""
    if not isinstance(trigger, str) or trigger not in program.triggers:
        raise Refusal("no-transition", "This flow has no such trigger.")
    if snapshot.state in program.committed and trigger not in program.routes[snapshot.state]:
        raise committed()


def conflict(loaded: LoadedDraft) -> Refusal:
    return refusal_with(loaded.draft, "conflict", "This draft was changed elsewhere.")


def committed() -> Refusal:
    return Refusal("draft-committed", "This draft has been submitted and can no longer be edited.")
