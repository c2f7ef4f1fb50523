"""Turns a step that the engine has accepted into the `DraftChange` that stores it, with no I/O."""

from datetime import UTC, datetime

from trax_sm.engine import Transitioned
from trax_sm.engine.edges import Edge
from trax_sm.engine.machine import program_of
from trax_sm.engine.transitions import take_timed_edge
from trax_sm.persistence.drafts.address import json_or_none
from trax_sm.persistence.drafts.answers import changed_pages
from trax_sm.persistence.drafts.changes import DraftChange, HistoryRow, rewrite, with_hooks
from trax_sm.persistence.drafts.rows import LoadedDraft
from trax_sm.persistence.drafts.timers import NO_TIMERS, timer_edges
from trax_sm.persistence.drafts.tokens import first_token, next_token
from trax_sm.persistence.results import LastStep


def take_step(
    before: LoadedDraft,
    edge: Edge | None,
    input: object,
    moved: Transitioned,
    actor: str | None,
    *,
    request_id: str | None = None,
    may_refuse: bool = True,
) -> DraftChange:
    """The change that stores a step and its history entry. `with_hooks` adds the hooks.

    `moved` is the engine's result. For a save, `edge` is None.
    """
    assert before.release
    program, old = program_of(before.release.machine), before.content
    revision, now = before.row.revision + 1, before.now.timestamp()
    source, target = old.snapshot.state, moved.snapshot.state

    context, page = moved.snapshot.context, edge.page if edge else None
    changed = changed_pages(program, old.snapshot.context, context)
    if edge is None:
        answered = [name for name in changed if context.get(name) is not None]
    else:
        answered = [page] if page else []
    answers = old.answers.answering(answered, revision).setting_aside(moved.set_aside)
    answers = answers.changing({*changed, *answered}, revision)
    step = HistoryRow(
        now,
        actor,
        edge.trigger if edge else None,
        json_or_none({} if input is None else input) if edge else None,
        source,
        target,
        moved.snapshot.version,
        answers.identity(page) if page else None,
    )

    # A reset starts a new lineage of tokens, so that an old tab cannot write into the fresh draft.
    is_new = not before.row.exists or (edge and edge.resets)
    submitted = None
    if edge and edge.resets:
        submitted, answers = [], answers._replace(pages={})
    elif target in program.committed:
        submitted = answers.kept_pages()
    if submitted is not None:
        answers = answers.clearing_forms(program.triggers, revision)._replace(
            forms={}, set_aside={}
        )
    content = old._replace(
        snapshot=moved.snapshot,
        token=first_token() if is_new else next_token(old.token, revision),
        answers=answers,
        timers=old.timers._replace(stepped_at=now) if source == target else NO_TIMERS,
        last_step=LastStep(step.trigger, old.token, request_id),
    )
    change = rewrite(before, content, may_refuse=may_refuse)
    return change._replace(step=step, submitted=submitted if program.journeys else None)


def fire_timer(loaded: LoadedDraft) -> DraftChange | None:
    """The change that the first overdue timer makes, if there is one.

    It is worked out at the timer's own time, so it is the same however late it is made.
    """
    release, content = loaded.release, loaded.content
    assert release
    snapshot, now = content.snapshot, loaded.now.timestamp()
    if not timer_edges(release, snapshot.state) or content.pending or not loaded.row.exists:
        return None
    timers = content.timers.started(release, snapshot.state, now)
    alarm = timers.first_alarm(release, snapshot)
    if alarm is None or alarm.due > now:
        return None
    edge, then = alarm.edge, datetime.fromtimestamp(alarm.due, UTC)
    moved = take_timed_edge(program_of(release.machine), edge, snapshot, then)
    change = take_step(loaded._replace(now=then), edge, None, moved, None, may_refuse=False)
    known = timers.by_trigger[edge.trigger].hooks.get(edge.target, [])
    change = with_hooks(change, may_refuse=False, known=known)
    return change._replace(after=change.result._replace(now=loaded.now), is_activity=False)
