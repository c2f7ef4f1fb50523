"""What `build` makes of a journey's declarations, and what it refuses."""

import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.journeys.forms import ANSWERS, answered, source
from trax_sm import DefinitionError, Machine

ROOT = Path(__file__).parents[2]
CONDITION = 'when=lambda a: a.organisation and a.organisation.kind == "charity"'
TOTAL = {
    "    costs: Costs | None = None\n": """    costs: Costs | None = None
    @derived
    def total(self) -> int:
        return sum(item.pence for item in self.costs.items) if self.costs else 0
"""
}


@pytest.mark.parametrize(
    ("changes", "then", "problem"),
    [
        ({CONDITION: "when=lambda a: a.costs"}, "", "'costs', which is not an earlier page"),
        ({CONDITION: "when=lambda a: a.charity"}, "", "'charity', which is not an earlier page"),
        (
            {CONDITION: "when=lambda a: a.total > 0", **TOTAL},
            "",
            "'costs', which is not an earlier",
        ),
        (
            {CONDITION: "when=lambda a: now() > datetime(2000, 1, 1, tzinfo=UTC)"},
            "",
            "answers alone",
        ),
        ({CONDITION: "when=lambda a: a == a"}, "", "uses the whole state"),
        ({CONDITION: "when=lambda a: a.organisation.name"}, "", "may be None"),
        ({CONDITION: 'when=custom_guard("g", lambda *_: True)'}, "", "cannot be a custom handler"),
        ({'"About you"': '"About you", when=lambda a: a.organisation'}, "", "not an earlier page"),
        ({}, 'costs.check(lambda a, _: a.costs, "No.")', "as its second argument"),
        ({}, 'costs.check(lambda a, c: c.items, "No.", at="item")', "Did you mean items?"),
        ({}, "costs.check(lambda a, c: c.items, None)", "message must be a str"),
        ({}, 'about.page("charty", "C")', "Did you mean charity?"),
        ({}, 'about.page("organisation", "Again")', "declared twice"),
        ({}, 'about.page("costs", lambda a: True)', "is not a str"),
        ({}, 'form.section("about", "Again").page("costs", "C")', "two sections named"),
        ({}, 'form.section("empty", "Empty")', "has no page"),
        ({}, "flow.journey(Applying)", "a journey already"),
        ({}, "flow.journey(Review)", "has no section"),
        ({}, "flow.on(Review, Submit).when_complete().to(Submitted)", "Review is not a journey"),
        ({}, 'flow.samples(("cost", {}))', "Did you mean costs?"),
        ({"costs: Costs | None = None": "costs: int | None = None"}, "", "cannot be a page"),
        ({"Costs | None = None": "Costs = Costs(items=[])"}, "", "cannot be a page"),
        ({"Costs | None = None": "Costs | None = Costs(items=[])"}, "", "not an optional model"),
        ({"class Reopen(Trigger)": 'class Reopen(Trigger, name="costs")'}, "", "names a trigger"),
        ({"committed=[": "committed=[Applying, "}, "", "Applying is committed"),
        (
            {"initial=Applying()": "initial=Applying(charity=Charity(number=1))"},
            "",
            "not on the path",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_a_remedy(build, changes, then, problem):
    with pytest.raises(DefinitionError) as refused:
        build(changes, then)
    assert problem in str(refused.value)
    assert refused.value.location and refused.value.remedy


def test_a_condition_may_read_a_field_that_is_no_page(build):
    fund = build(
        {
            "class Applying(State):": "class Applying(State):\n    is_invited: bool = False",
            "class Reopen(Trigger): ...": "class Reopen(Trigger):\n    is_invited: bool",
            '"Money")': '"Money", when=lambda a: not a.is_invited)',
        }
    )
    reopened = fund.advance(answered(fund, "Submit"), "Reopen", {"is_invited": True})
    assert reopened.set_aside == {"costs": ANSWERS["costs"]}
    assert fund.progress(reopened.snapshot).sections[1].status == "not-needed"


def test_a_check_reads_the_clock_that_progress_is_given(build):
    is_open = "lambda a, c: now() < datetime(3000, 1, 1, tzinfo=UTC)"
    fund = build({}, f'costs.check({is_open}, "The fund has closed.")')
    snapshot, late = answered(fund), datetime(3000, 6, 1, tzinfo=UTC)
    assert (fund.progress(snapshot).complete, fund.progress(snapshot, late).next) == (True, "costs")
    assert fund.advance(snapshot, "Submit", now=late).message == "The fund has closed."


def test_a_custom_check_sees_only_the_earlier_pages(build):
    handler = 'lambda seen, _: [*seen] == ["organisation", "charity"]'
    then = f'costs.check(custom_guard("g", {handler}), "No.")'
    fund = build({}, then)
    assert answered(fund, "Submit").state == "Submitted"


def test_a_page_goes_by_its_alias(build):
    fund = build(
        {"costs: Costs | None = None": 'costs: Costs | None = Field(None, alias="theCosts")'}
    )
    assert fund.progress(fund.initial()).path == ["organisation", "theCosts"]
    assert fund.can(fund.initial(), "theCosts", ANSWERS["costs"])


def test_a_complete_journey_has_its_unconditional_pages(build):
    narrow = "class Submitted(Applying):\n    {}"
    fund = build({"class Submitted(Applying): ...": narrow.format("costs: Costs")})
    assert fund.read(answered(fund, "Submit")).costs.items[1].pence == 250
    with pytest.raises(DefinitionError, match="Say what None becomes"):
        build({"class Submitted(Applying): ...": narrow.format("charity: Charity")})


def test_two_journeys_may_share_pages(build):
    then = """
    flow.journey(Review).section("amend", "Amend").page("costs", "New costs")
    flow.on(Approved, Reopen).to(Review)
    """
    fund = build({}, then)
    amending = answered(fund, "Submit", "Approve", "Reopen")
    assert (fund.progress(amending).path, fund.triggers(amending)) == (["costs"], ["costs"])


def test_progress_finds_the_neighbours_of_a_page_that_is_off_the_path(build):
    fund = build()
    progress = fund.progress(fund.initial())
    assert (progress.before("charity"), progress.after("charity")) == ("organisation", "costs")
    with pytest.raises(ValueError, match="not a page"):
        progress.after("Submit")
    with pytest.raises(ValueError, match="Rehydrate it first"):
        build(step="").progress(fund.initial())


def test_titles_are_no_part_of_the_hash_but_conditions_are(build):
    fund = build()
    assert Machine.from_ir(fund.ir).schema_hash == fund.schema_hash
    assert build({'"Costs"': '"What it costs"', '"Money"': '"£"'}).schema_hash == fund.schema_hash
    assert build({'== "charity"': '== "club"'}).schema_hash != fund.schema_hash


def test_mypy_checks_conditions_and_checks(tmp_path):
    then = 'costs.check(lambda a, c: a.charty, "No.")'
    (tmp_path / "fund.py").write_text(source({".kind ==": ".knd =="}, then))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "fund.py"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert '"Organisation" has no attribute "knd"' in printed
    assert '"Applying" has no attribute "charty"' in printed
