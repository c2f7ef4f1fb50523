"""A journey's goldens, findings and diagram."""

import json

import pytest

from machines.permit.permit import permit
from tests.journeys.forms import answered
from trax_sm import Machine
from trax_sm.analysis.machines import check_machine
from trax_sm.codegen.mermaid import mermaid_diagram
from trax_sm.corpus.replay import replay_differential
from trax_sm.corpus.walk import walk
from trax_sm.engine.machine import program_of

EXTRA = {"costs: Costs": "club: Item | None = None\n    both: Item | None = None\n    costs: Costs"}
CLUB = (
    'about.page("club", "Club", when=lambda a: a.organisation and a.organisation.kind == "club")\n'
)


def cases_of(machine):
    return [case for tour in walk(machine).differential["tours"] for case in tour["cases"]]


def issues_by_page(machine):
    return {
        (case["when"]["trigger"], issue["code"], *issue["path"])
        for case in cases_of(machine)
        for issue in case["expect"].get("issues", ())
    }


def test_the_goldens_show_each_page_answered_and_each_conditional_one_set_aside_and_refused():
    outcomes = [(case["when"]["trigger"], case["expect"]) for case in cases_of(permit)]
    pages = set(program_of(permit).journeys["Applying"].pages)
    conditional = pages - set(permit.progress(permit.initial()).path)
    assert {page for page, outcome in outcomes if "changes" in outcome} == pages
    assert {page for page, outcome in outcomes if outcome.get("page") == "off-path"} == conditional
    assert {page for _, outcome in outcomes for page in outcome.get("setAside", ())} == conditional
    assert len(conditional) == 13


def test_the_goldens_show_every_kind_of_rejection():
    assert issues_by_page(permit) >= {
        ("organiser", "required", "name"),
        ("organiser", "minLength", "name"),
        ("organiser", "maxLength", "name"),
        ("organiser", "enum", "kind"),
        ("company", "pattern", "number"),
        ("event", "maximum", "attendance"),
        ("dates", "format", "first_day"),
        ("dates", "invariant", "last_day"),
        ("stalls", "maxItems", "items"),
        ("stalls", "type", "items", 0, "sells_food"),
        ("closure", "guard", "day"),
        ("stewards", "guard", "count"),
        ("Submit", "required", "organiser"),
        ("Submit", "guard", "landowner"),
    }


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"attendance"], 500]', '"attendance"], 501]'),
        ('"maxItems": 40', '"maxItems": 41'),
        ("5000", "5001"),
    ],
)
def test_a_changed_rule_fails_the_replay(right, wrong):
    golden, ir = walk(permit).differential, json.dumps(permit.ir)
    assert list(replay_differential(permit, golden)) == []
    assert list(replay_differential(Machine.from_ir(ir.replace(right, wrong)), golden))


@pytest.mark.parametrize(
    "condition",
    [
        "a.costs and sum(item.pence for item in a.costs.items) == 123_456",
        "a.costs and len(a.costs.items) > 12",
        "a.costs and a.charity and any(i.pence == a.charity.number + 77 for i in a.costs.items)",
        'a.organisation and a.organisation.name.startswith("St ") and a.organisation.note is None',
        "a.organisation and len(a.organisation.name) > 300 and not a.charity",
        "a.is_invited",
        "a.costs",
    ],
)
def test_answers_are_found_for_harder_conditions(build, condition):
    fields = "is_invited: bool = False\n    last: Item | None = None"
    changes = {"costs: Costs": f"{fields}\n    costs: Costs"}
    fund = build(
        changes, f'form.section("s", "S").page("last", "Last", when=lambda a: {condition})'
    )
    assert (walk(fund).unshown, check_machine(fund)) == ([], [])


def test_the_guards_of_a_complete_form_are_shown_passing_and_failing(build):
    guard = 'when(lambda a, _: a.charity and a.charity.number == 42, "No.", at="charity")'
    fund = build({"when_complete()": f"when_complete().{guard}"})
    assert (walk(fund).untaken_edges, check_machine(fund)) == ([], [])
    assert ("Submit", "guard", "charity") in issues_by_page(fund)


def test_a_journey_that_is_not_the_first_state_needs_no_samples(build):
    then = "flow.on(Start, Submit).to(Applying)"
    fund = build(
        {
            "initial=Applying()": "initial=Start()",
            "class Review": "class Start(State): ...\nclass Review",
        },
        then,
    )
    assert (walk(fund).unshown, walk(fund).untaken_edges) == ([], [])


def test_a_sample_shows_what_the_search_cannot_find(build):
    check = 'costs.check(custom_guard("g", lambda _, costs: len(costs["items"]) == 7), "Seven.")\n'
    assert walk(build({}, check)).unshown == [
        "the page 'costs' being answered",
        "a complete Applying",
    ]
    samples = 'flow.samples(*(("costs", Costs(items=[Item(pence=1)] * n)) for n in (7, 8)))'
    assert walk(build({}, check + samples)).unshown == []


@pytest.mark.parametrize(
    ("then", "expected"),
    [
        (
            'about.page("both", "Both", when=lambda a: a.charity and a.club)',
            {("unreachable", "the page both")},
        ),
        (
            'about.page("both", "Both", when=lambda a: a.charity and a.charity.number > 999)',
            {("unreachable", "the page both")},
        ),
        (
            'about.page("both", "Both", when=lambda a: not a.charity or a.charity.number >= 1)',
            {("always-true", "the page both")},
        ),
        (
            'form.section("s", "S", when=lambda a: a.costs and len(a.costs.items) >= 0)'
            '.page("both", "B")',
            {("always-true", "the section s")},
        ),
        (
            'form.section("s", "S", when=lambda a: a.club)'
            '.page("both", "B", when=lambda a: not a.charity)',
            {("always-true", "the page both")},
        ),
        (
            'about.page("both", "B", when=lambda a: a.club)'
            '.check(lambda a, item: item.pence < 0, "No.")',
            {("never-passes", "a check of both")},
        ),
        (
            'about.page("both", "B", when=lambda a: a.club and 10 // a.club.pence > 1)',
            {("guard-fault", "the page both")},
        ),
        ('about.page("both", "Both", when=lambda a: a.charity or a.club)', set()),
    ],
)
def test_check_finds_the_mistakes_of_a_journey(build, then, expected):
    findings = check_machine(build(EXTRA, CLUB + then))
    assert {(each.check, each.subjects[0].name) for each in findings} == expected
    assert all(each.severity == "warning" and each.subjects[0].location for each in findings)


def test_check_knows_that_exclusive_pages_are_never_both_answered(build):
    then = (
        CLUB
        + 'flow.on(Applying, Approve).when(lambda a, _: a.club and a.charity, "No.").to(Approved)'
    )
    assert [each.check for each in check_machine(build(EXTRA, then))] == ["never-taken"]


def test_check_finds_a_complete_form_that_its_target_refuses(build):
    rule = """class Submitted(Applying):
    @invariant("Too many.")
    def is_short(self) -> bool:
        return self.costs is None or len(self.costs.items) < 3"""
    fund = build({"class Submitted(Applying): ...": rule})
    [finding] = check_machine(fund)
    assert (finding.check, len(finding.example["context"]["costs"]["items"])) == (
        "broken-result",
        3,
    )
    assert answered(fund, "Submit").state == "Submitted"


def test_the_diagram_has_sections_pages_and_conditions(build):
    lines = [line.strip() for line in mermaid_diagram(program_of(build()).document).splitlines()]
    assert lines[1:4] == ["state Applying {", 'state "About you" as j0s0', "[*] --> j0s0"]
    assert 'state "Charity" as j0s0p1' in lines
    condition = "context.organisation is not None and context.organisation.kind == 'charity'"
    assert f"j0s0p0 --> j0s0p1: [{condition}]" in lines
    assert "Applying --> Submitted: Submit (when complete)" in lines
