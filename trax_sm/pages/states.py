"""The pages that show a whole state, such as the check page, and the buttons that leave it.

They are the check page, the confirmation, and the pages of a pending draft or any other state.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trax_sm.engine import Issue, Rejected
from trax_sm.http.messages import Reply
from trax_sm.ir.values import JsonObject
from trax_sm.pages.answers import amounts_in, answers_given, answers_on_path
from trax_sm.pages.conflicts import digest_of_answers
from trax_sm.pages.controls import Control, ErrorLine, form_control, place_issues
from trax_sm.pages.files import store_files
from trax_sm.pages.filling import boxes_of, is_same, issues_of, kept_boxes, parse, tidied
from trax_sm.pages.navigation import leaving_url
from trax_sm.pages.notation import as_kept
from trax_sm.pages.obstacles import Obstacle, dead_end, obstacle_from, obstacle_to
from trax_sm.pages.outline import StepButton
from trax_sm.pages.posts import Post
from trax_sm.pages.row_buttons import change_rows
from trax_sm.pages.script import script_settings
from trax_sm.pages.visit import PageVisit, accepted, redirect
from trax_sm.persistence import Draft


class RefusedStep(NamedTuple):
    """A step that was posted but not taken, with its typed boxes and the reason."""

    trigger: str
    boxes: JsonObject
    issues: Sequence[Issue] = ()
    obstacle: Obstacle | None = None


async def show_check(visit: PageVisit) -> Reply:
    """The view for the check page."""
    draft = await visit.load()
    return show_state(visit, draft) if visit.is_open(draft) else redirect(visit.tasks_url())


def show_state(visit: PageVisit, draft: Draft, attempt: RefusedStep | None = None) -> Reply:
    """The draft's answers, with a form for each step that the person can take from here."""
    state = draft.snapshot.state
    # Until the confirmation, a decline or a step back may reopen the pages that have unsent typing.
    is_submitted = state in visit.outline.submitted and not draft.pending
    script = script_settings(visit, submitted=draft if is_submitted else None)
    if draft.pending:
        return visit.render("pending.html", draft=draft, script=script)
    own_template = f"states/{state}.html"
    given = {} if visit.is_open(draft) else answers_given(visit, draft)
    amounts = amounts_in(visit, draft)
    if is_submitted:
        return visit.render(
            own_template,
            "confirmation.html",
            draft=draft,
            sections=given,
            amounts=amounts,
            script=script,
        )
    progress = visit.progress(draft) if visit.is_open(draft) else None
    steps = visit.outline.steps[state] if progress is None or progress.complete else {}
    attempt = attempt or _refused_step_in_url(visit, draft)
    status, problems = attempt.obstacle if attempt and attempt.obstacle else (200, [])
    kept_step = _step_that_keeps_typing(visit, steps.values())
    forms: dict[str, Control] = {}
    for trigger in steps:
        own = attempt if attempt and attempt.trigger == trigger else None
        boxes = own.boxes if own else _boxes_to_draw(visit, draft, trigger, trigger == kept_step)
        forms[trigger] = form_control(visit.describe(trigger), boxes, visit.locale)
        problems += place_issues(forms[trigger], own.issues if own else (), visit.locale)
    return visit.render(
        own_template,
        "check.html" if progress else "state.html",
        status=status,
        draft=draft,
        sections=answers_on_path(visit, draft, progress) if progress else given,
        amounts=amounts,
        progress=progress,
        forms=forms,
        links_post=kept_step and f"step-{kept_step}",
        shown=digest_of_answers(visit, draft),
        script=script,
        problems=problems,
    )


def _step_that_keeps_typing(visit: PageVisit, steps: Iterable[StepButton]) -> str | None:
    """The step whose form the page's links post, so that its typing is kept.

    A link can post only one form. An effect's request is never stored, and a form of nothing but
    yes-or-no questions has no typing.
    """
    for step in steps:
        fields = visit.describe(step.trigger).fields
        if not step.has_effect and any(field.kind != "boolean" for field in fields):
            return step.trigger
    return None


def _boxes_to_draw(visit: PageVisit, draft: Draft, trigger: str, is_kept: bool) -> JsonObject:
    """A step's unfinished typing, if it is kept. A declaration is never ticked in advance."""
    blank = boxes_of(visit, trigger, None)
    if not (is_kept and trigger in draft.forms):
        return blank
    typed = {each.name for each in visit.describe(trigger).fields if each.kind != "boolean"}
    kept = kept_boxes(visit, draft, trigger)
    return blank | {name: box for name, box in kept.items() if name in typed}


def _refused_step_in_url(visit: PageVisit, draft: Draft) -> RefusedStep | None:
    """The refused step whose errors the URL asks for, rebuilt from its stored typing."""
    trigger = visit.request.query.get("errors", "")
    if trigger not in draft.forms or trigger not in visit.outline.steps[draft.snapshot.state]:
        return None
    boxes = kept_boxes(visit, draft, trigger)
    return RefusedStep(trigger, boxes, issues_of(visit, draft, trigger, boxes))


async def take_step(visit: PageVisit, post: Post) -> Reply:
    """The view for a posted step, such as Submit.

    The posted token, revision and schema hash ensure that it acts only on what the page showed.
    """
    draft = await visit.load()
    step = visit.outline.steps[draft.snapshot.state].get(post.get("step"))
    if step is None and visit.is_open(draft) and post.get("schema") != visit.machine.schema_hash:
        return dead_end(visit, Rejected("schema-mismatch", ""), post)  # A deploy removed the step.
    if step is None or draft.pending:  # An earlier press has already taken a step.
        return _overtaken(visit, draft, post)
    attempt = RefusedStep(step.trigger, tidied(visit, step.trigger, post.boxes))
    leaving_for = leaving_url(visit, post)
    if leaving_for and (
        step.has_effect or not (post.files or _has_new_typing(visit, draft, attempt))
    ):
        return redirect(leaving_for)
    if obstacle := obstacle_to(visit, post):
        return show_state(visit, draft, attempt._replace(obstacle=obstacle))
    issues = await store_files(visit, step.trigger, attempt.boxes, post)
    if issues or change_rows(visit, step.trigger, attempt.boxes, post):
        return _show_again(visit, draft, attempt._replace(issues=issues), post)
    act = _keep_typing if leaving_for else _fire
    result = await act(visit, step, attempt.boxes, post)
    if isinstance(result, Draft):
        return redirect(leaving_for or visit.tasks_url())
    current = await visit.load()
    if current.pending or current.snapshot.state != draft.snapshot.state:
        return _overtaken(visit, current, post)
    if not result.issues and result.code != "conflict":
        return show_state(visit, current, attempt._replace(obstacle=obstacle_from(visit, result)))
    # An effect's request, such as a card's token, is never stored.
    may_keep = not (step.has_effect or leaving_for) and current.token == post.get("token")
    if may_keep and issues_of(visit, current, step.trigger, attempt.boxes):
        kept = as_kept(visit.describe(step.trigger), attempt.boxes, visit.locale)
        accepted(await visit.handle().keep_form(step.trigger, kept))
        return redirect(visit.own_url(errors=step.trigger))
    if result.code == "conflict":  # With the same token, only unfinished typing can have changed.
        attempt = attempt._replace(obstacle=Obstacle(409, [ErrorLine(visit.say("check.typed"))]))
    return _show_again(visit, current, attempt._replace(issues=result.issues), post)


def _has_new_typing(visit: PageVisit, draft: Draft, attempt: RefusedStep) -> bool:
    stored = _boxes_to_draw(visit, draft, attempt.trigger, is_kept=True)
    return not is_same(visit, attempt.trigger, attempt.boxes, stored)


def _overtaken(visit: PageVisit, draft: Draft, post: Post) -> Reply:
    """Redirect to where another press left the draft, with a warning if the answers differ.

    Two signs can show that the answers are those that this page displayed: the token, and a digest
    of the answers. Either is enough, since a later step replaces the token, and a state may drop
    the answers.
    """
    # A pending draft still has the token that it was sent with.
    sent_with = draft.token if draft.pending or not draft.last_step else draft.last_step.token
    has_same_answers = post.get("shown") == digest_of_answers(visit, draft)
    is_as_shown = has_same_answers or post.get("token") == sent_with
    return redirect(visit.tasks_url(notice=None if is_as_shown else "overtaken"))


def _show_again(visit: PageVisit, draft: Draft, attempt: RefusedStep, post: Post) -> Reply:
    """Draw the page again. It gets the current token, so it must say if the answers changed."""
    if draft.token != post.get("token"):
        attempt = attempt._replace(obstacle=Obstacle(409, [ErrorLine(visit.say("check.changed"))]))
    return show_state(visit, draft, attempt)


async def _keep_typing(
    visit: PageVisit, step: StepButton, boxes: JsonObject, post: Post
) -> Draft | Rejected:
    kept = as_kept(visit.describe(step.trigger), boxes, visit.locale)
    return await visit.handle().keep_form(step.trigger, kept, revision=post.number("revision"))


async def _fire(
    visit: PageVisit, step: StepButton, boxes: JsonObject, post: Post
) -> Draft | Rejected:
    parsed = parse(visit, step.trigger, boxes)
    if isinstance(parsed, Rejected):
        return parsed
    draft, token, revision = visit.handle(), post.get("token"), post.number("revision")
    if step.has_effect:
        return await draft.send(step.trigger, parsed.input or None, token=token, revision=revision)
    result = await draft.advance(step.trigger, parsed.input, token=token, revision=revision)
    if isinstance(result, Draft) and step.trigger in result.forms:
        # Only a commit clears this typing, which would otherwise reappear if the state came back.
        await draft.keep_form(step.trigger, None, revision=result.revision)
    return result
