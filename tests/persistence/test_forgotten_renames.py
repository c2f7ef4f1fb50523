"""A rename with no line in the migration must not hide what a draft keeps beside its snapshot."""

from typing import Literal

import pytest
from pydantic import BaseModel, Field, create_model

from tests.persistence.test_journeys import (
    CHARITY,
    COMPANY,
    FUND,
    NUMBER,
    Applying,
    Charity,
    Organisation,
    filled,
    fund,
)
from trax_sm import State
from trax_sm.persistence import upgrade_drafts


class Registration(BaseModel):
    code: str


class Row(BaseModel):
    what: str
    pence: int


class Budget(BaseModel):
    pounds: int
    rows: list[Row] = []


def release(version, *, pages=("charity", "costs"), names_the_state=False, **models):
    """The fund with other models for its pages, and its newest step, if it has one."""
    usual = {"organisation": Organisation, pages[0]: Charity, pages[1]: Budget}
    fields = {page: (model | None, None) for page, model in (usual | models).items()}
    applying = create_model("Applying", __base__=State, **fields)
    flow = fund(version, applying, create_model("Submitted", __base__=applying), pages)
    steps = [flow.migration(from_version=earlier) for earlier in range(1, version)]
    if names_the_state:
        steps[-1].state(Applying).to(applying, costs=None)
    return flow, steps[-1] if steps else None


def assert_refused_for(name, result):
    assert not result.ok
    assert result.code == "invalid-context"
    assert result.message.startswith(f"The journey has no {name}. ")


@pytest.mark.parametrize("version", [1, 2], ids=["no new version", "an empty step"])
def test_a_set_aside_answer_is_refused_until_its_question_is_renamed(sync_host, version):
    form = sync_host.cart(FUND)
    form.start()
    for page, answer in [("organisation", CHARITY), ("charity", NUMBER), ("organisation", COMPANY)]:
        assert form.advance(page, answer).ok
    forgetful = release(version, charity=Registration)[0].build()
    assert_refused_for("charity.number", sync_host.cart(forgetful).load())
    assert upgrade_drafts(sync_host.admin, [forgetful], dry_run=True).failed == 1

    flow, step = release(2, charity=Registration)
    step.rename("charity.number", "code")
    assert sync_host.cart(flow.build()).load().prefill("charity") == {"code": NUMBER["number"]}


def typed_then_opened(host, page, typed, flow):
    form = host.cart(FUND)
    form.start()
    assert form.keep_form(page, typed).ok
    return host.cart(flow.build()).load()


def test_typing_is_refused_until_its_question_is_renamed(sync_host):
    flow, _ = release(2, charity=Registration)
    assert_refused_for("charity.number", typed_then_opened(sync_host, "charity", NUMBER, flow))
    assert upgrade_drafts(sync_host.admin, [flow.build()]).failed == 1

    flow, step = release(2, charity=Registration)
    step.rename("charity.number", "code")
    assert sync_host.cart(flow.build()).load().prefill("charity") == {"code": NUMBER["number"]}


@pytest.mark.parametrize(
    "typed",
    [
        {"rows": [{"what": "Boards", "amount": "5"}]},
        {"rows": {"0": {"what": "Boards", "amount": "5"}}},
        {"rows.0.what": "Boards", "rows.0.amount": "5"},
        {"rows[0].what": "Boards", "rows[0].amount": "5"},
    ],
)
def test_typing_of_any_shape_is_searched(sync_host, typed):
    opened = typed_then_opened(sync_host, "costs", typed, release(2)[0])
    assert_refused_for("costs.rows.amount", opened)


@pytest.mark.parametrize(
    "typed",
    [
        {"pounds": "5", "rows": [], "isHelpOpen": True},
        {"amount": " "},
        {"rows": {"not a row": "5"}},
        {"pounds": "5", "pounds.pence": "1"},
        "5",
    ],
    ids=["a key of the page's own", "a blank box", "no list", "a name used twice", "no object"],
)
def test_typing_that_no_rename_could_have_hidden_still_opens(sync_host, typed):
    assert typed_then_opened(sync_host, "costs", typed, release(2)[0]).forms == {"costs": typed}


@pytest.mark.parametrize("names_the_state", [False, True])
def test_typing_is_refused_until_its_page_is_renamed(sync_host, names_the_state):
    def renamed():
        return release(2, pages=("registration", "costs"), names_the_state=names_the_state)

    opened = typed_then_opened(sync_host, "charity", NUMBER, renamed()[0])
    assert not opened.ok
    assert (opened.code, opened.issues[0].path) == ("invalid-context", ("charity",))
    flow, step = renamed()
    step.rename("charity", "registration")
    assert sync_host.cart(flow.build()).load().forms == {"registration": NUMBER}


def test_a_reopened_submission_may_keep_the_answer_to_a_dropped_question(sync_host):
    form = filled(sync_host.cart(FUND))
    assert form.advance("Submit").ok
    flow, step = release(2, charity=Registration)
    step.drop("charity.number").absent("charity.code")
    form = sync_host.cart(flow.build())
    assert form.advance("Reopen").ok
    assert form.load().set_aside == {"charity": NUMBER}


class Card(BaseModel):
    kind: Literal["card"]
    digits: str


class Cheque(BaseModel):
    kind: Literal["cheque"]
    bank: str


class Payment(BaseModel):
    by: Card | Cheque = Field(discriminator="kind")


@pytest.mark.parametrize(
    ("typed", "hidden"),
    [
        ({"kind": "cheque", "@card": {"number": "1"}, "@cheque": {"bank": ""}}, "number"),
        ({"kind": "card", "number": "1"}, "number"),
        ({"type": "card", "digits": "1"}, "type"),
        ({"kind": "card", "bank": "Chosen earlier"}, None),
        ({"kind": "", "@card": {"digits": "1"}}, None),
    ],
)
def test_typing_is_searched_in_each_branch_of_a_union(sync_host, typed, hidden):
    opened = typed_then_opened(sync_host, "costs", {"by": typed}, release(2, costs=Payment)[0])
    if hidden:
        assert_refused_for(f"costs.by.{hidden}", opened)
    else:
        assert opened.forms == {"costs": {"by": typed}}
