"""The drift warning: a rule on a kept act can fire long after the act was dealt with."""

import pytest

from trax_sm.commits import Act, Shape, SystemBuilder, every


class Account(Shape):
    frozen: bool = False
    region: str = ""


class Freeze(Act, transient=True):
    account: Account
    frozen: bool


def drifting(condition, is_open=lambda request, outcomes, applied: True, transient=False):
    """The rules that are warned of, when requests are split on the condition."""

    class Request(Act, transient=transient):
        account: Account

    class Outcome(Shape):
        request: str
        applied: bool

    system = SystemBuilder("bank", [Account, Freeze, Request, Outcome])

    @system.when(Freeze)
    def freeze(act):
        act.account.frozen = act.frozen

    @system.when(Request, lambda r: not condition(r) and is_open(r, every(Outcome), True))
    def apply(request):
        Outcome(request=request.id, applied=True)

    @system.when(Request, lambda r: condition(r) and is_open(r, every(Outcome), False))
    def refuse(request):
        Outcome(request=request.id, applied=False)

    warnings = system.build().warnings
    for warning in warnings:
        assert (warning.check, warning.severity) == ("drift", "warning")
        assert "reads Account.frozen, which the rule freeze can change" in warning.problem
    return [warning.subjects[0].name for warning in warnings]


def is_frozen(request):
    return request.account.frozen


def test_a_kept_act_that_is_split_on_a_changing_flag_is_warned_of():
    assert drifting(is_frozen) == ["the rule apply", "the rule refuse"]


def test_a_transient_act_and_a_split_on_what_never_changes_get_no_warning():
    assert drifting(is_frozen, transient=True) == []
    assert drifting(lambda request: request.account.region == "north") == []


@pytest.mark.parametrize(
    ("is_open", "warnings"),
    [
        (lambda r, outcomes, _: not any(o.request == r.id for o in outcomes), 0),
        (lambda r, all_, kind: not any(o.request == r.id and o.applied == kind for o in all_), 2),
    ],
    ids=["no outcome", "no outcome of its own"],
)
def test_a_rule_that_is_limited_to_acts_with_no_outcome_yet_gets_no_warning(is_open, warnings):
    assert len(drifting(is_frozen, is_open)) == warnings
