"""The loan machine, walked as an applicant would."""

from datetime import UTC, date, datetime

import pytest

from machines.loan import loan as m
from machines.loan.loan import loan

NOW = datetime(2026, 1, 1, tzinfo=UTC)
MARRIED = m.single.model_copy(update={"married": True})
MARRIED_PATH = [
    m.EnterApplicant(applicant=MARRIED),
    m.EnterAddress(address=m.home),
    m.EnterSpouse(spouse=m.relative),
    m.Next(),
    m.EnterEmployment(employment=m.job),
    m.EnterAmount(amount_cents=4 * m.job.income_cents),
]
SINGLE_PATH = [m.EnterApplicant(applicant=m.single), MARRIED_PATH[1], *MARRIED_PATH[3:]]


def walk(*triggers):
    snapshot = loan.initial()
    for trigger in triggers:
        result = loan.advance(snapshot, trigger, now=NOW)
        assert result.ok, result
        snapshot = result.snapshot
    return snapshot


def issues(snapshot, trigger, input=None):
    result = loan.advance(snapshot, trigger, input, now=NOW)
    return [(*issue.path, issue.code) for issue in result.issues]


def test_it_needs_no_custom_handler():
    assert "custom" not in repr(loan.ir)


def test_a_finished_application_is_submitted():
    submitted = loan.read(walk(*MARRIED_PATH, m.Submit(reference="r")))
    assert isinstance(submitted, m.Submitted)
    assert (submitted.spouse, submitted.employment) == (m.relative, m.job)


@pytest.mark.parametrize(("born", "adult"), [(date(2008, 1, 1), True), (date(2008, 1, 2), False)])
def test_the_applicant_is_eighteen_from_that_birthday(born, adult):
    enter = m.EnterApplicant(applicant=m.single.model_copy(update={"born": born}))
    assert loan.can(loan.initial(), enter, now=NOW) is adult


def test_every_fault_of_an_address_is_reported_at_once():
    address = {"address": {"street": "", "postcode": "1234"}}
    assert issues(walk(SINGLE_PATH[0]), "EnterAddress", address) == [
        ("address", "street", "minLength"),
        ("address", "city", "required"),
        ("address", "postcode", "pattern"),
    ]


@pytest.mark.parametrize("path", [SINGLE_PATH, MARRIED_PATH])
def test_back_retraces_every_step_and_keeps_the_answers(path):
    for taken in range(1, len(path) + 1):
        back = walk(*path[:taken], m.Back())
        assert back.state == walk(*path[: taken - 1]).state
        assert back.context["applicant"] == walk(*path).context["applicant"]
    assert walk(*path, *[m.Back()] * len(path)).context["amount_cents"] == 20_000_000


def test_an_abandoned_spouse_is_gone():
    summary = walk(*MARRIED_PATH[:3], m.Back(), m.Back(), m.Back(), *SINGLE_PATH)
    assert summary == walk(*SINGLE_PATH)
    assert walk(*MARRIED_PATH, SINGLE_PATH[0]) == summary


def test_dependants_are_added_changed_and_removed():
    a, b, c = (m.Relative(name=name, born=date(2020, 1, 1)) for name in "abc")
    snapshot = walk(
        *SINGLE_PATH[:2],
        *(m.AddDependant(dependant=each) for each in (a, a, b)),
        m.ChangeDependant(position=1, dependant=c),
        m.RemoveDependant(position=0),
    )
    assert loan.read(snapshot).dependants == [c, b]
    assert issues(snapshot, m.RemoveDependant(position=2)) == [("guard",)]


def test_an_employer_is_required_only_of_the_employed():
    step = walk(*SINGLE_PATH[:3])
    employed, retired = (
        {"employment": {"status": status, "income_cents": 1}} for status in ("employed", "retired")
    )
    assert issues(step, "EnterEmployment", employed) == [("employment", "employer", "required")]
    assert loan.can(step, "EnterEmployment", retired)


def test_the_amount_is_at_most_four_times_the_income():
    too_much = m.EnterAmount(amount_cents=4 * m.job.income_cents + 1)
    assert issues(walk(*SINGLE_PATH[:4]), too_much) == [("amount_cents", "guard")]
    assert issues(walk(*SINGLE_PATH), too_much) == [("amount_cents", "guard")]


def test_a_change_from_the_summary_leaves_it_only_when_another_answer_is_needed():
    moved = m.EnterAddress(address=m.home.model_copy(update={"city": "City"}))
    poorer = m.EnterEmployment(employment=m.NotEmployed(status="student", income_cents=1))
    assert walk(*SINGLE_PATH, moved).state == "Summary"
    assert walk(*SINGLE_PATH, moved).context["address"]["city"] == "City"
    assert walk(*SINGLE_PATH, poorer).state == "AmountStep"
    assert walk(*SINGLE_PATH, MARRIED_PATH[0]).state == "SpouseStep"
