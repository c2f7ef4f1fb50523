"""A journey in a store: answers that are set aside, renames, several editors, and its history."""

import json
from datetime import timedelta

import pytest
from pydantic import BaseModel

from trax_sm import MachineBuilder, State, Trigger
from trax_sm.persistence import show_draft, upgrade_drafts

CHARITY, COMPANY = {"is_charity": True}, {"is_charity": False}
NUMBER, COSTS = {"number": "abandoned-1234"}, {"pounds": 500}


class Organisation(BaseModel):
    is_charity: bool


class Charity(BaseModel):
    number: str


class Costs(BaseModel):
    pounds: int


class Applying(State):
    organisation: Organisation | None = None
    charity: Charity | None = None
    costs: Costs | None = None


class Submitted(Applying): ...


class Submit(Trigger): ...


class Restart(Trigger): ...


class Reopen(Trigger): ...


class Close(Trigger): ...


class Closed(State): ...


def fund(version=1, applying=Applying, submitted=Submitted, pages=("charity", "costs"), **options):
    flow = MachineBuilder(
        "fund", version=version, initial=applying(), committed=[submitted], **options
    )
    about = flow.journey(applying).section("about", "About you")
    about.page("organisation", "Your organisation")
    about.page(pages[0], "Charity", when=lambda a: a.organisation and a.organisation.is_charity)
    about.page(pages[1], "Costs")
    flow.on(applying, Submit).when_complete().to(submitted)
    flow.on(applying, Restart).reset()
    flow.on(submitted, Restart).reset()
    flow.on(submitted, Reopen).to(applying)
    return flow


FUND = fund().build()


@pytest.fixture
def form(host):
    return filled(host.cart(FUND))


def filled(form):
    form.start()
    for page, answer in [("organisation", CHARITY), ("charity", NUMBER), ("costs", COSTS)]:
        assert form.advance(page, answer).ok
    return form


def inputs(form):
    return [step.input for step in form.history()]


def test_an_answer_that_leaves_the_path_is_kept_until_its_page_is_answered_again(host, form):
    left = form.advance("organisation", COMPANY)
    assert (left.snapshot.context["charity"], left.set_aside) == (None, {"charity": NUMBER})
    assert left == form.load() == next(iter(host.drafts(FUND).list("ada", "fund")))
    assert show_draft(host.admin, "ada", "fund", "cart").set_aside == left.set_aside
    back = form.advance("organisation", CHARITY)
    assert (FUND.progress(back.snapshot).next, back.prefill("charity")) == ("charity", NUMBER)
    assert form.keep_form("charity", {"number": "ty"}).prefill("charity") == {"number": "ty"}
    answered = form.advance("charity", {"number": "7"})
    assert (answered.forms, answered.set_aside, answered) == ({}, {}, form.load())
    assert (answered.prefill("charity"), answered.prefill("unknown")) == ({"number": "7"}, None)


def test_set_aside_answers_do_not_count_towards_the_limit_on_forms(host):
    form = host.cart(FUND, max_bytes=300)
    filled(form).advance("charity", {"number": "x" * 200})
    form.advance("organisation", COMPANY)
    kept = form.keep_form("costs", "y" * 280)
    assert (len(kept.prefill("charity")["number"]), len(kept.prefill("costs"))) == (200, 280)


def test_committing_leaves_no_abandoned_answer_anywhere(host, form):
    form.advance("organisation", COMPANY)
    submitted = form.advance("Submit")
    assert (submitted.set_aside, submitted) == ({}, form.load())
    assert inputs(form) == [CHARITY, None, COSTS, COMPANY, {}]
    assert "abandoned" not in host.everything()


def test_resetting_abandons_every_answer_that_was_not_submitted(form):
    form.advance("Submit")
    form.advance("Restart")
    form.advance("organisation", CHARITY)
    form.advance("charity", {"number": "7"})
    form.advance("organisation", COMPANY)
    assert form.advance("Restart").set_aside == form.load().set_aside == {}
    assert inputs(form) == [CHARITY, NUMBER, COSTS, {}, {}, None, None, None, {}]


def test_a_save_sets_aside_each_answer_that_it_drops(host):
    machine = fund(autosave=True).build()
    draft = filled(form := host.cart(machine)).keep_form("organisation", "older typing")
    wire = json.loads(machine.serialize(draft.snapshot))
    wire["context"] |= {"organisation": COMPANY, "costs": None}
    saved = form.save(json.dumps(wire), token=draft.token)
    assert (saved.set_aside, saved.forms) == ({"charity": NUMBER, "costs": COSTS}, {})
    assert saved == form.load()


@pytest.mark.parametrize("writer", ["effect", "timer"])
def test_an_effect_and_a_timer_store_what_they_set_aside(host, writer):
    edge = (flow := fund()).on(Applying, Close)
    (edge.effect("close") if writer == "effect" else edge.after(timedelta(days=1))).to(Closed)
    form = filled(host.cart(flow.build(), effects={"close": lambda call: {}}))
    host.pass_time(timedelta(days=2))
    closed = form.send("Close", token=form.load().token) if writer == "effect" else form.load()
    assert closed.set_aside == {"organisation": CHARITY, "charity": NUMBER, "costs": COSTS}
    assert show_draft(host.admin, "ada", "fund", "cart").set_aside == closed.set_aside


class Registration(BaseModel):
    code: str


class Budget(Costs):
    reason: str


class Later(State, name="Applying"):
    organisation: Organisation | None = None
    registration: Registration | None = None
    charity: Budget | None = None


class SubmittedLater(Later, name="Submitted"): ...


def renamed():
    """`costs` takes the name that `charity` gives up, so a rename made twice would show."""
    flow = fund(2, Later, SubmittedLater, ("registration", "charity"))
    step = flow.migration(from_version=1).rename("charity", "registration")
    step.rename("registration.number", "code").rename("costs", "charity").absent("charity.reason")
    return flow.build()


@pytest.mark.parametrize("writer", ["nobody", "keep_form", "advance", "upgrade"])
def test_forms_and_set_aside_answers_follow_a_rename_once(host, form, writer):
    form.advance("organisation", COMPANY)
    form.keep_form("costs", {"pounds": "6"})
    newer = renamed()
    form = host.cart(newer)
    if writer == "keep_form":
        form.keep_form("Submit", None)
    elif writer == "advance":
        form.advance("organisation", COMPANY)
    elif writer == "upgrade":
        assert upgrade_drafts(host.admin, [newer]).upgraded == 1
    [draft] = host.drafts(newer).list("ada", "fund")
    # The costs lack the new question, so the migration sets them aside too.
    assert draft.set_aside == {"registration": {"code": NUMBER["number"]}, "charity": COSTS}
    assert (draft.forms, draft) == ({"charity": {"pounds": "6"}}, form.load())
    assert host.sql("select version from snapshot_draft") == [(1 if writer == "nobody" else 2,)]


@pytest.mark.parametrize(
    ("typed", "moved"),
    [
        ({"rows": [{"old": "1", "gone": "2"}]}, {"rows": [{"new": "1"}]}),
        ({"rows": {"0": {"old": "1", "gone": "2"}}}, {"rows": {"0": {"new": "1"}}}),
        ({"rows.0.old": "1", "rows.0.gone": "2"}, {"rows.0.new": "1"}),
        (
            {"rows.0.old.day": "1", "rows.0.older": "2"},
            {"rows.0.new.day": "1", "rows.0.older": "2"},
        ),
        ({"rows": [{"@card": {"old": "1"}}]}, {"rows": [{"@card": {"new": "1"}}]}),
        ({"rows.0.@card.old": "1", "old": "2"}, {"rows.0.@card.new": "1", "old": "2"}),
        ({"rows.0.old": "1", "rows.0.new": "2"}, {"rows.0.old": "1", "rows.0.new": "2"}),
    ],
)
def test_a_form_of_any_shape_follows_a_rename_and_a_drop(sync_host, typed, moved):
    class Row(BaseModel):
        new: str

    class Rows(BaseModel):
        rows: list[Row] = []

    class Listing(Applying, name="Applying"):
        costs: Rows | None = None

    class Listed(Listing, name="Submitted"): ...

    flow = fund(2, Listing, Listed)
    flow.migration(from_version=1).rename("costs.rows.old", "new").drop("costs.rows.gone")
    sync_host.cart(FUND).start()
    sync_host.cart(FUND).keep_form("costs", typed)
    assert sync_host.cart(flow.build()).load().forms == {"costs": moved}


def test_a_token_from_before_a_migration_answers_a_page_but_does_not_submit(host, form):
    seen, form = form.load(), host.cart(renamed())
    assert form.advance("Submit", token=seen.token).code == "conflict"
    assert form.advance("organisation", CHARITY, token=seen.token).ok


def test_a_page_may_be_answered_with_its_model(form):
    before = form.load().snapshot
    stored = form.advance("costs", Costs(pounds=7)).snapshot
    assert stored == FUND.advance(before, "costs", Costs(pounds=7)).snapshot
    assert stored.context["costs"] == inputs(form)[-1] == {"pounds": 7}


def test_an_abandoned_page_is_blanked_under_the_name_that_it_had(host, form):
    form.advance("organisation", COMPANY)
    form = host.cart(renamed())
    form.advance("charity", budget := {"pounds": 9, "reason": "Roof"})
    assert form.advance("Submit").ok
    assert inputs(form) == [CHARITY, None, COSTS, COMPANY, budget, {}]


def test_an_old_token_is_good_for_any_page_that_has_not_changed(form):
    seen = form.load().token
    form.keep_form("charity", "typing")
    theirs = form.advance("costs", {"pounds": 1}, token=seen)
    both = form.advance("charity", {"number": "7"}, token=seen)
    assert (both.snapshot.context["costs"], both.snapshot.context["charity"]["number"]) == (
        {"pounds": 1},
        "7",
    )
    clash = form.advance("costs", {"pounds": 2}, token=seen)
    assert (clash.code, clash.current) == ("conflict", both)
    assert form.advance("costs", {"pounds": 2}, token=theirs.token).ok


def test_a_page_that_was_set_aside_or_answered_alike_has_changed(form):
    seen = form.load().token
    form.advance("organisation", COMPANY)
    form.advance("organisation", CHARITY)
    form.advance("costs", COSTS)
    for page, answer in [("charity", NUMBER), ("costs", COSTS)]:
        assert form.advance(page, answer, token=seen).code == "conflict"


def test_only_the_current_token_submits(form):
    seen = form.load().token
    current = form.advance("costs", {"pounds": 1}).token
    assert form.advance("Submit", token=seen).code == form.discard(token=seen).code == "conflict"
    assert form.advance("Submit", token=current).ok
    assert form.advance("organisation", COMPANY, token=current).code == "conflict"
    form.advance("Reopen")
    assert form.advance("costs", COSTS, token=seen).code == "conflict"
    assert form.advance("organisation", COMPANY, token=seen).ok


def test_a_token_from_before_a_reset_or_of_another_draft_answers_no_page(form):
    tokens = [form.load().token, "", "x-1-y", 7]
    form.advance("Restart")
    tokens.append(form.advance("costs", COSTS).token)
    assert {form.advance("organisation", CHARITY, token=t).code for t in tokens[:-1]} == {
        "conflict"
    }
    form.discard()
    form.start()
    for _ in range(9):
        form.advance("costs", COSTS)
    assert form.advance("organisation", CHARITY, token=tokens[-1]).code == "conflict"


def test_a_change_to_a_page_is_remembered_through_its_rename(host, form):
    seen = form.load().token
    form.advance("costs", {"pounds": 1})
    form = host.cart(renamed())
    assert form.advance("charity", {"pounds": 2, "reason": ""}, token=seen).code == "conflict"
    assert form.advance("registration", {"code": "7"}, token=seen).ok
