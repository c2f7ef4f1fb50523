"""A form changes while it has drafts and submissions."""

import json
from pathlib import Path

import pytest

from tests.journeys.forms import ANSWERS, WITH_REVIEW, answered, source
from trax_sm import DefinitionError
from trax_sm.corpus.losses import find_losses
from trax_sm.engine.machine import program_of

REQUIRED = {"    name: str\n": "    name: str\n    founded: date\n"}
MADE_REQUIRED = {"note: str | None = None": "note: date"}
NO_CHARITIES = {'"charity", "club"': '"club"', '== "charity"': '== "club"'}
RENAMED = {"    pence:": "    amount:"}
RENAMED_PAGE = {"    costs: Costs": "    budget: Costs", 'page("costs"': 'page("budget"'}
DROPPED = {"    name: str\n": ""}
DROPPED_PAGE = {"    charity: Charity | None = None\n": "", 'about.page("charity"': "# "}
NOTE_DERIVED = {
    "note: str | None = None": "@derived\n    def note(self) -> str | None: return self.name"
}
NEW_PAGE = {"    costs: Costs": "    extra: Item | None = None\n    costs: Costs"}


def opened(new, old, *triggers):
    """What the new version reads, which must open again in the same way once it is stored."""
    result = new.rehydrate(old.serialize(answered(old, *triggers)))
    assert result.ok, result
    again = new.rehydrate(new.serialize(result.snapshot))
    assert (again.snapshot, again.set_aside) == (result.snapshot, {})
    return result


def test_additions_need_only_an_empty_step(build):
    changes = {**NEW_PAGE, "Field(ge=0)": "Field(ge=0)\n    is_taxed: bool = False"}
    old, new = build(), build(changes, 'about.page("extra", "Extra")', step="")
    items = [{"pence": 100, "is_taxed": False}, {"pence": 250, "is_taxed": False}]
    for triggers in ([], ["Submit"]):
        context = opened(new, old, *triggers).snapshot.context
        assert context == {**ANSWERS, "extra": None, "costs": {"items": items}}
    assert new.progress(opened(new, old).snapshot).next == "extra"


@pytest.mark.parametrize(
    ("changes", "step"),
    [
        (REQUIRED, 'step.absent("organisation.founded")'),
        (MADE_REQUIRED, 'step.absent("organisation.note")'),
        (NO_CHARITIES, ""),
    ],
)
def test_a_refused_page_is_asked_again_but_stays_in_a_submission(build, changes, step):
    old, new = build(), build(changes, step=step)
    draft = opened(new, old)
    assert draft.set_aside == {page: ANSWERS[page] for page in ("organisation", "charity")}
    assert draft.snapshot.context == {
        "organisation": None,
        "charity": None,
        "costs": ANSWERS["costs"],
    }

    submitted = opened(new, old, "Submit").snapshot
    assert submitted.context == new.advance(submitted, "Approve").snapshot.context == ANSWERS
    read = new.read(submitted).organisation
    assert (read.kind, read.note, "founded" in read.model_fields_set) == ("charity", None, False)
    assert new.advance(submitted, "Reopen").set_aside == draft.set_aside


def test_an_absent_question_takes_no_default(build):
    changes = {"    name: str\n": "    name: str\n    agrees: bool = True\n"}
    old, new = build(), build(changes, step='step.absent("organisation.agrees")')
    assert opened(new, old).snapshot.context["organisation"]["agrees"] is True
    assert opened(new, old, "Submit").snapshot.context == ANSWERS


def test_a_submission_may_lack_a_page_that_it_now_requires(build):
    changes = {
        **NEW_PAGE,
        "class Submitted(Applying): ...": "class Submitted(Applying):\n    extra: Item",
    }
    old, new = build(), build(changes, 'about.page("extra", "Extra")', step='step.absent("extra")')
    submitted = opened(new, old, "Submit").snapshot
    assert submitted.context == new.advance(submitted, "Approve").snapshot.context == ANSWERS
    assert new.progress(new.advance(submitted, "Reopen").snapshot).next == "extra"


def test_renames_apply_in_order_and_through_lists(build):
    step = 'step.rename("costs", "budget").rename("budget.items.pence", "budget.items.amount")'
    old, new = build(), build(RENAMED | RENAMED_PAGE, step=step)
    for triggers in ([], ["Submit"]):
        context = opened(new, old, *triggers).snapshot.context
        assert context["budget"] == {"items": [{"amount": 100}, {"amount": 250}]}


@pytest.mark.parametrize(
    ("changes", "name"), [(RENAMED, "costs.items.pence"), (DROPPED, "organisation.name")]
)
def test_a_draft_is_refused_if_the_step_lacks_a_rename_or_a_drop(build, changes, name):
    old, new = build(), build(changes, step="")
    refused = new.rehydrate(old.serialize(answered(old)))
    assert refused.code == "invalid-context"
    assert f"has no {name}. Add step.rename or step.drop" in refused.message


def test_a_drop_spares_submissions_also_over_a_later_edge(build):
    step = 'step.drop("charity").drop("organisation.name")'
    old, new = build(), build(DROPPED | DROPPED_PAGE, step=step)
    left = {"organisation": {"kind": "charity", "note": None}, "costs": ANSWERS["costs"]}
    assert opened(new, old).snapshot.context == left
    submitted = opened(new, old, "Submit").snapshot
    assert submitted.context == new.advance(submitted, "Approve").snapshot.context == ANSWERS


def test_what_was_dropped_follows_a_later_rename(build):
    changes = {"    pence: int = Field(ge=0)": "    ...", **RENAMED_PAGE}
    old, new = (
        build(),
        build(changes, step='step.drop("costs.items.pence").rename("costs", "budget")'),
    )
    assert opened(new, old, "Submit").snapshot.context["budget"] == ANSWERS["costs"]


def test_a_drop_spares_another_states_own_field_of_that_name(build):
    own = "class Review(State):\n    costs: Costs | None = None\n    charity: int = 0"
    then = "flow.on(Applying, Approve).to(Review, charity=5)"
    changes = {"class Review(Applying): ...": own}
    old, new = (
        build(changes, then),
        build(changes | DROPPED_PAGE, then, step='step.drop("charity")'),
    )
    assert opened(new, old, "Approve").snapshot.context["charity"] == 5


def test_a_waiting_draft_can_be_sent_back(build):
    step = 'step.absent("organisation.founded").reopen(Review, Applying)'
    old, new = build(WITH_REVIEW), build(WITH_REVIEW | REQUIRED, step=step)
    assert new.progress(opened(new, old, "Submit").snapshot).next == "organisation"


@pytest.mark.parametrize(
    ("changes", "step", "problem"),
    [
        (RENAMED, 'step.rename("costs.items.amount", "pence")', "has no costs.items.pence"),
        ({}, 'step.rename("costs.name", "organisation.name")', "stays within its model"),
        ({}, 'step.absent("organisation.nme")', "has no organisation.nme"),
        ({}, 'step.drop("organisation.name")', "still uses that name"),
        ({}, 'step.drop("charity.number").rename("charity.n", "number")', "still uses that name"),
        ({}, "step.reopen(Submitted, Applying)", "never asked again"),
        ({}, "step.reopen(Applying, Review)", "Review is not a journey"),
    ],
)
def test_a_line_that_cannot_be_right_is_refused(build, changes, step, problem):
    with pytest.raises(DefinitionError, match=problem):
        build(changes, step=step)


def test_the_lines_are_only_for_journeys(define):
    text = """
    flow = MachineBuilder("m", version=2, initial=Start())
    flow.migration(1).drop("n")
    flow.build()
    """
    with pytest.raises(DefinitionError, match="for a journey's pages"):
        define(text)


@pytest.fixture
def change(trax):
    """Exports the first form, and then runs a command on the second."""

    def run(command, *changes, old=None, **more):
        Path("old.py").write_text(source(old))
        if not Path("machines").exists():
            assert trax("export", "old.py").code == 0
        name = f"new_{len(list(Path().glob('new_*.py')))}.py"
        Path(name).write_text(source(*changes, **more))
        return trax(command, name)

    return run


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        (REQUIRED, 'step.absent("organisation.founded")'),
        (
            MADE_REQUIRED | {"note: str | None = None": "note: str"},
            'step.absent("organisation.note")',
        ),
        (DROPPED, 'step.drop("organisation.name")'),
        (DROPPED_PAGE, 'step.drop("charity")'),
        ({"    number: int = Field(ge=1, le=999)": "    ..."}, 'step.drop("charity.number")'),
    ],
)
def test_export_and_check_insist_on_the_line(change, changes, line):
    for command in ("check", "export"):
        refused = change(command, changes, step="")
        assert (refused.code, line in refused.text) == (1, True), refused.text
    assert "no findings" in change("check", changes, step=line).text
    assert change("export", changes, step=line).code == 0
    assert "all match" in change("replay", changes, step=line).text


def test_export_refuses_a_rename_with_no_line_even_if_the_new_name_has_a_default(change):
    changes = {"note: str | None": "remark: str | None"}
    line = 'step.rename("organisation.note", "remark")'
    assert line in change("export", changes, step="").text
    assert change("export", changes, step=line).code == 0


@pytest.mark.parametrize("step", ["", None], ids=["a new version", "the same version"])
def test_a_renamed_question_is_one_error_and_is_not_taken_for_a_new_one(change, step):
    text = change("check", {"    name: str\n": "    legal_name: str\n"}, step=step).text
    assert text.count("error[") == 1, text
    assert 'step.rename("organisation.name", "legal_name")' in text


def test_a_replaced_question_needs_its_own_line_once_the_old_one_is_dropped(change):
    changes, step = {"    name: str\n": "    founded: date\n"}, 'step.drop("organisation.name")'
    assert 'step.absent("organisation.founded")' in change("export", changes, step=step).text


def test_a_new_question_is_one_error_however_many_states_hold_it(change):
    assert change("check", REQUIRED, step=None).text.count("error[") == 1


@pytest.mark.parametrize(
    ("changes", "step", "problem"),
    [
        ({"number: int = Field(ge=1, le=999)": "number: str"}, "", "has another type"),
        (
            {"    note: str | None = None\n": ""},
            'step.rename("organisation.note", "name")',
            "was removed or renamed",
        ),
        (NOTE_DERIVED, "", "organisation.note is now worked out by a formula"),
        ({"name: str\n": "name: str = Field(max_length=50)\n"}, None, "name takes less"),
        ({'"club", ': ""}, None, "Bump the version to 2"),
        ({"le=999": "le=998"}, None, "Bump the version to 2"),
        ({"    name: str\n": "    name: str\n    x: int = 0\n"}, None, "Bump the version to 2"),
        ({'== "charity"': '== "club"'}, None, "no longer on the path"),
    ],
)
def test_export_refuses_other_changes_that_would_lose_answers(change, changes, step, problem):
    refused = change("export", changes, step=step)
    assert (refused.code, problem in refused.text) == (1, True), refused.text


@pytest.mark.parametrize(
    ("changes", "then", "step"),
    [
        (NO_CHARITIES, "", ""),
        (NEW_PAGE, 'about.page("extra", "Extra")', ""),
        ({'== "charity"': '!= "club"'}, "", ""),
        (RENAMED_PAGE, "", 'step.rename("costs", "budget")'),
        ({'"club", ': '"club", "school", ', '"Costs"': '"Budget"'}, "", None),
        ({}, 'costs.check(lambda a, c: len(c.items) < 5, "Too many.")', None),
    ],
)
def test_a_safe_change_is_exported_with_no_findings(change, changes, then, step):
    assert "no findings" in change("check", changes, then, step=step).text
    assert change("export", changes, then, step=step).code == 0


@pytest.mark.parametrize(
    ("before", "problem"),
    [
        ("dict[str, int]", "charity.way took any keys"),
        ("Either", "charity.way.fee was removed"),
        ("Plain", "charity.way.pence was removed"),
    ],
)
def test_a_reshaped_question_is_a_loss_if_a_draft_would_be_refused(build, before, problem):
    models = (
        'class Card(BaseModel):\n    kind: Literal["card"]\n    fee: int\n'
        'class Bank(BaseModel):\n    kind: Literal["bank"]\n'
        'class Either(BaseModel):\n    kind: Literal["card", "bank"]\n    fee: int\n'
        "class Plain(BaseModel):\n    pence: int\n"
    )

    def asking(way):
        return {"class Charity(BaseModel):": f"{models}class Charity(BaseModel):\n    way: {way}"}

    old = build(asking(before))
    new = build(asking('Card | Bank = Field(discriminator="kind")'), step="")
    losses = find_losses(program_of(old).document, program_of(new).document)
    assert any(problem in loss.problem for loss in losses), losses


def test_check_finds_a_tighter_page_that_no_golden_shows(change):
    def starting_with(letters):
        return {"    name: str\n": f'    name: str = Field(pattern="^[{letters}]")\n'}

    found = change("check", starting_with("a-y"), old=starting_with("a-z"))
    assert (found.code, "pattern at organisation.name" in found.text) == (1, True), found.text


def test_a_waiting_state_must_be_reopened_or_named(change):
    changes, step = WITH_REVIEW | REQUIRED, 'step.absent("organisation.founded")'
    assert "step.reopen(Review" in change("export", changes, old=WITH_REVIEW, step=step).text
    assert "no longer a state" in change("export", old=WITH_REVIEW, step="").text
    assert change("export", changes, step=f"{step}.reopen(Review, Applying)").code == 0


def test_the_migration_golden_pins_what_is_set_aside(change):
    assert change("export", REQUIRED, step='step.absent("organisation.founded")').code == 0
    cases = json.loads(Path("machines/fund/migration.json").read_text())["cases"]
    assert any("organisation" in case.get("setAside", ()) for case in cases)
    assert any('"Submitted"' in case["stored"] for case in cases)
