"""Checking answers and submitting them, and the pages of the states outside a journey."""

from collections.abc import Sequence
from typing import NamedTuple

from trax_sm.engine import Issue, Rejected
from trax_sm.engine.results import Refusal
from trax_sm.http.messages import Reply
from trax_sm.ir.values import JsonObject
from trax_sm.pages.answers import answers_given, answers_on_path
from trax_sm.pages.controls import Control, Problem, form_control, place_issues
from trax_sm.pages.filling import boxes_of, issues_of, parse, tidied
from trax_sm.pages.obstacles import Obstacle, obstacle_to, refused
from trax_sm.pages.outline import Step
from trax_sm.pages.posts import Post
from trax_sm.pages.visit import Visit, redirect
from trax_sm.persistence import Draft


class Attempt(NamedTuple):
    """A step that was not taken, with what was typed for it, and why not."""

    trigger: str
    boxes: JsonObject
    issues: Sequence[Issue] = ()
    obstacle: Obstacle | None = None


async def show_check(visit: Visit) -> Reply:
    draft = await visit.load()
    return show_state(visit, draft) if visit.is_open(draft) else redirect(visit.tasks_url())


def show_state(visit: Visit, draft: Draft, attempt: Attempt | None = None) -> Reply:
    """The draft's answers, with a form for each step that the person can take from here."""
    state = draft.snapshot.state
    if draft.pending:
        return visit.render("pending.html", draft=draft)
    own_template = f"states/{state}.html"
    given = {} if visit.is_open(draft) else answers_given(visit, draft)
    if state in visit.outline.submitted:
        return visit.render(own_template, "confirmation.html", draft=draft, sections=given)
    progress = visit.progress(draft) if visit.is_open(draft) else None
    steps = visit.outline.steps[state] if progress is None or progress.complete else {}
    attempt = attempt or _kept_attempt(visit, draft)
    forms: dict[str, Control] = {}
    status, problems = attempt.obstacle if attempt and attempt.obstacle else (200, [])
    for trigger in steps:
        own = attempt if attempt and attempt.trigger == trigger else None
        boxes = own.boxes if own else boxes_of(visit, trigger, None)
        forms[trigger] = form_control(visit.describe(trigger), boxes, visit.locale)
        problems += place_issues(forms[trigger], own.issues if own else (), visit.locale)
    return visit.render(
        own_template,
        "check.html" if progress else "state.html",
        status=status,
        draft=draft,
        sections=answers_on_path(visit, draft, progress) if progress else given,
        progress=progress,
        forms=forms,
        problems=problems,
    )


def _kept_attempt(visit: Visit, draft: Draft) -> Attempt | None:
    trigger = visit.request.query.get("errors", "")
    if trigger not in draft.forms or trigger not in visit.outline.steps[draft.snapshot.state]:
        return None
    boxes = tidied(visit, trigger, draft.forms[trigger])
    return Attempt(trigger, boxes, issues_of(visit, draft, trigger, boxes))


async def take_step(visit: Visit, post: Post) -> Reply:
    """The posted token and schema hash make sure that it acts on just what the page showed."""
    draft = await visit.load()
    step = visit.outline.steps[draft.snapshot.state].get(post.get("step"))
    if step is None or draft.pending:  # An earlier press has taken it.
        return redirect(visit.tasks_url())
    attempt = Attempt(step.trigger, tidied(visit, step.trigger, post.boxes))
    if obstacle := obstacle_to(visit, post):
        return show_state(visit, draft, attempt._replace(obstacle=obstacle))
    result = await _fire(visit, step, attempt.boxes, post.get("token"))
    if isinstance(result, Draft):
        return redirect(visit.tasks_url())
    current = await visit.load()
    if current.pending or current.snapshot.state != draft.snapshot.state:
        return redirect(visit.tasks_url())
    if result.code == "conflict" or (result.issues and current.token != post.get("token")):
        obstacle = Obstacle(409, [Problem(visit.say("check.changed"))])
    elif not result.issues:
        obstacle = refused(visit, result)
    elif step.has_effect:  # An effect's request, such as a card's token, is never stored.
        attempt, obstacle = attempt._replace(issues=result.issues), Obstacle(422, [])
    else:
        return await _keep_attempt(visit, attempt)
    return show_state(visit, current, attempt._replace(obstacle=obstacle))


async def _fire(visit: Visit, step: Step, boxes: JsonObject, token: str) -> Draft | Rejected:
    parsed = parse(visit, step.trigger, boxes)
    if isinstance(parsed, Rejected):
        return parsed
    if step.has_effect:
        return await visit.handle().send(step.trigger, parsed.input or None, token=token)
    return await visit.handle().advance(step.trigger, parsed.input, token=token)


async def _keep_attempt(visit: Visit, attempt: Attempt) -> Reply:
    kept = await visit.handle().keep_form(attempt.trigger, attempt.boxes)
    if isinstance(kept, Rejected):
        raise Refusal(kept.code, kept.message)
    return redirect(visit.own_url(errors=attempt.trigger))
