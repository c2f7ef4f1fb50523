"""Revisions, which stop a caller from overwriting unfinished typing that it has not seen."""

import pytest

from tests.persistence.test_journeys import COSTS, FUND, filled, fund, renamed

TYPED = {"pounds": "5"}


@pytest.fixture
def form(host):
    return filled(host.cart(FUND))


def test_a_form_conflicts_only_if_that_same_form_has_changed(form):
    read = form.load()
    form.keep_form("charity", {"number": "1"})
    form.advance("charity", {"number": "12"})
    kept = form.keep_form("costs", TYPED, revision=read.revision)
    assert (kept.forms, kept.revision) == ({"costs": TYPED}, read.revision + 3)
    late = form.keep_form("costs", {"pounds": "6"}, revision=read.revision)
    assert (late.code, late.current) == ("conflict", kept)
    assert form.keep_form("costs", None, revision=kept.revision).forms == {}


@pytest.mark.parametrize(
    "clear",
    [
        lambda form: form.keep_form("costs", None),
        lambda form: form.advance("costs", COSTS),
        lambda form: form.advance("Restart"),
        lambda form: form.advance("Submit") and form.advance("Reopen"),
        lambda form: form.discard() and form.start(),
    ],
    ids=["dropped", "answered alike", "reset", "committed", "discarded"],
)
def test_a_late_save_does_not_bring_back_a_form_that_is_gone(form, clear):
    read = form.load()
    clear(form)
    assert form.keep_form("costs", TYPED, revision=read.revision).code == "conflict"
    assert form.load().forms == {}


def test_a_form_read_from_a_discarded_draft_does_not_overwrite_the_new_drafts(form):
    read = form.load()
    assert form.advance("charity", {"number": "12"}).ok
    assert form.keep_form("costs", TYPED, revision=read.revision, token=read.token).ok
    form.discard()
    new = filled(form).keep_form("costs", {"pounds": "6"})
    late = form.keep_form("costs", TYPED, revision=new.revision, token=read.token)
    assert (late.code, late.current) == ("conflict", new)


def test_a_form_from_another_version_is_kept_only_if_no_question_was_renamed(host, form):
    flow = fund(2)
    flow.migration(from_version=1)
    assert host.cart(renamed()).keep_form("charity", TYPED, version=1).code == "schema-mismatch"
    assert form.keep_form("costs", TYPED, version=2).code == "schema-mismatch"
    assert form.keep_form("costs", TYPED, version="1").code == "malformed"
    assert host.cart(flow.build()).keep_form("costs", TYPED, version=1).ok


def test_a_draft_says_when_a_step_last_cleared_each_form(form):
    answered = form.advance("costs", COSTS)
    assert form.keep_form("costs", TYPED).forms_cleared["costs"] == answered.revision
    reset = form.advance("Restart")
    assert reset.forms_cleared["charity"] == reset.forms_cleared["Submit"] == reset.revision


@pytest.mark.parametrize("revision", ["4", 4.0, True])
def test_a_revision_is_an_integer(form, revision):
    assert form.keep_form("costs", TYPED, revision=revision).code == "malformed"


def test_a_repeated_request_tells_whether_the_draft_has_changed_since(form):
    read = form.load()
    first = form.advance("costs", COSTS, request_id="r1")
    assert first.last_step == ("costs", read.token, "r1")
    form.advance("charity", {"number": "12"})
    assert form.advance("costs", COSTS, request_id="r1").last_step == ("charity", first.token, None)
