"""Rules that any business has build, and do what they say."""

from datetime import UTC, date, datetime, timedelta

import pytest
from pydantic import Field

from tests.commits.harness import created
from tests.commits.proofs.harness import accepted, refused
from trax_sm import DefinitionError, add_months, now, today
from trax_sm.commits import Act, Shape, SystemBuilder, every, inverse
from trax_sm.persistence import StoreError, open_store

START = datetime(2026, 1, 10, 12, tzinfo=UTC)
DAY = START.date()


@pytest.fixture
def store(tmp_path):
    with open_store(f"sqlite:///{tmp_path / 'trax.db'}") as store:
        yield store


class Plan(Act):
    due: date = DAY
    retry: date | None = None
    placed: datetime = START
    steps: int = 0
    period: int = Field(7, gt=0)
    amount: float = 1000
    failed: bool = False
    invoices: list["Invoice"] = inverse("plan")


class Invoice(Shape):
    plan: Plan
    on: date


def plans():
    return SystemBuilder("plans", [Plan, Invoice], zone="Europe/London")


def ticked(store, condition, body, offsets, unit=timedelta(days=1)):
    """A plan that was made and due at START, after a tick at each of these offsets."""
    builder, times = plans(), [START]
    builder.when(Plan, condition, on="tick")(body)
    system = builder.build()
    assert system.warnings == ()
    books = system.open(store, clock=lambda: times[-1])
    plan = created(books.commit(Plan()), Plan)
    for offset in offsets:
        times.append(START + offset * unit)
        assert books.tick("tick").ok
    return books.get(Plan, plan.id)


def days_billed(plan):
    return [(invoice.on - DAY).days for invoice in plan.invoices]


def count_up(plan):
    plan.steps += 1


def bill(plan):
    Invoice(plan=plan, on=today())


@pytest.mark.parametrize(
    ("next_due", "days"),
    [
        (lambda plan: plan.due + timedelta(days=30), [0, 30]),
        (lambda plan: add_months(plan.due, 1), [0, 31]),
        (lambda plan: plan.due + timedelta(days=plan.period), [0, 7, 14, 21]),
    ],
    ids=["days", "a month", "its own period"],
)
def test_a_renewal_moves_its_date_on_once_at_each_tick(store, next_due, days):
    def renew(plan):
        Invoice(plan=plan, on=plan.due)
        plan.due = next_due(plan)

    plan = ticked(store, lambda it: it.due <= today(), renew, [0, 0, 29, 30, 31])
    assert days_billed(plan) == days


def test_dunning_raises_a_level_and_sets_the_next_date(store):
    def dun(plan):
        plan.steps += 1
        plan.due += timedelta(days=7)

    plan = ticked(store, lambda it: it.steps < 3 and it.due <= today(), dun, [0, 1, 7, 14, 21])
    assert (plan.steps, (plan.due - DAY).days) == (3, 21)


def test_interest_accrues_a_day_at_a_time(store):
    def accrue(plan):
        plan.amount += plan.amount / 100
        plan.due += timedelta(days=1)

    assert ticked(store, lambda it: it.due < today(), accrue, [0, 1, 1, 2]).amount == 1020.1


def test_a_counter_counts_up_to_its_bound(store):
    assert ticked(store, lambda it: it.steps < 3, count_up, range(5)).steps == 3


def test_a_count_of_records_is_a_counter(store):
    assert days_billed(ticked(store, lambda it: len(it.invoices) < 3, bill, range(5))) == [0, 1, 2]


def test_a_date_may_be_absent_at_first(store):
    def is_due(plan):
        is_first = plan.retry is None
        return is_first or (plan.retry is not None and plan.retry <= today())

    def retry(plan):
        bill(plan)
        plan.retry = (plan.retry or plan.due) + timedelta(days=2)

    assert days_billed(ticked(store, is_due, retry, [5, 6, 7, 8])) == [5, 6, 7, 8]


def test_a_counter_may_start_again_each_time_that_a_date_moves_on(store):
    def step(plan):
        if plan.steps < 2:
            plan.steps += 1
        else:
            plan.steps = 0
            plan.due += timedelta(days=30)

    plan = ticked(store, lambda it: it.steps <= 2 and it.due <= today(), step, range(5))
    assert (plan.steps, (plan.due - DAY).days) == (0, 30)


def last_is_of_another_month(plan):
    if not plan.invoices:
        return True
    last = plan.invoices[-1].on
    return last.year != today().year or last.month != today().month


def none_is_of_this_month(plan):
    return not any((i.on.year, i.on.month) == (today().year, today().month) for i in plan.invoices)


def last_is_before_the_first(plan):
    return not plan.invoices or plan.invoices[-1].on < date(today().year, today().month, 1)


@pytest.mark.parametrize(
    "is_unbilled", [last_is_of_another_month, none_is_of_this_month, last_is_before_the_first]
)
def test_a_rule_fires_once_in_each_calendar_month(store, is_unbilled):
    assert days_billed(ticked(store, is_unbilled, bill, [0, 21, 22, 23])) == [0, 22]


def test_a_hold_expires_after_fifteen_minutes(store):
    def has_expired(plan):
        return plan.steps == 0 and plan.placed + timedelta(minutes=15) <= now()

    plans = [ticked(store, has_expired, count_up, [n], timedelta(minutes=1)) for n in (14, 15)]
    assert [plan.steps for plan in plans] == [0, 1]


def move_back(plan):
    plan.due -= timedelta(days=1)


def move_by_steps(plan):
    plan.due += timedelta(days=plan.steps)


def trade(plan):
    if plan.failed:
        plan.steps += 1
        plan.due -= timedelta(days=1)
    else:
        plan.steps -= 1
        plan.due += timedelta(days=1)
    plan.failed = not plan.failed


def halve(plan):
    plan.amount /= 2


@pytest.mark.parametrize(
    ("condition", "body"),
    [
        (lambda it: it.due <= today(), move_back),
        (lambda it: it.due <= today(), move_by_steps),
        (lambda it: it.steps > 3, count_up),
        (lambda it: it.steps != 3, count_up),
        (lambda it: it.steps < 3 or it.failed, count_up),
        (lambda it: it.steps < 3 and it.due <= today(), trade),
        (lambda it: it.amount > 0, halve),
        (lambda it: not it.invoices or it.invoices[0].on != today(), bill),
    ],
    ids=["back", "by 0", "away", "past", "or a flag", "in turns", "a float", "the first"],
)
def test_what_need_not_reach_its_bound_is_refused(condition, body):
    builder = plans()
    builder.when(Plan, condition, on="tick")(body)
    assert "not proved to make its condition false" in refused(builder, "quiescence").problem


def retrying(on_failure):
    builder = plans()

    @builder.when(Plan, lambda plan: plan.failed and plan.steps < 3, after_commit=True)
    def retry(plan):
        plan.failed = False
        plan.steps += 1

    @builder.when(Plan, lambda plan: not plan.failed, after_commit=True)
    def attempt(plan):
        plan.failed = True
        on_failure(plan)

    return builder


def test_a_counter_bounds_a_cycle_of_retries(store):
    books = retrying(bill).build().open(store)
    plan = created(books.commit(Plan()), Plan)
    assert (books.get(Plan, plan.id).steps, len(plan.invoices)) == (3, 4)


def count_down(plan):
    plan.steps -= 1


@pytest.mark.parametrize("undo", [count_down, lambda plan: Plan(failed=True)])
def test_a_counter_that_the_cycle_resets_or_makes_anew_does_not(undo):
    assert "can fire each other without end" in refused(retrying(undo), "quiescence").problem


@pytest.mark.parametrize("timing", [{}, {"after_commit": True}])
def test_a_rule_that_can_leave_its_subject_a_member_is_warned_of(timing):
    builder = plans()
    builder.when(Plan, lambda plan: plan.steps < 3, **timing)(count_up)
    [warning] = [each for each in builder.build().warnings if each.check == "quiescence"]
    assert "never fires for it again" in warning.problem and warning.example["Plan.steps"] < 2


@pytest.mark.parametrize("body", [bill, count_up], ids=["unchanged", "further in"])
def test_a_rule_that_only_marks_an_entry_is_not(body):
    builder = plans()
    builder.when(Plan, lambda plan: plan.steps > 3)(body)
    accepted(builder)


class Account(Act):
    balance: int


class Deposit(Act, transient=True):
    account: Account
    cents: int


class Payout(Act):
    account: Account
    cents: int


class Paid(Shape):
    payout: Payout


class Denied(Shape):
    payout: Payout


def is_new(payout):
    paid = any(each.payout == payout for each in every(Paid))
    return not paid and not any(each.payout == payout for each in every(Denied))


def pay(payout):
    Paid(payout=payout)
    payout.account.balance -= payout.cents


def bank(accept, *, denies=True):
    builder = SystemBuilder("bank", [Account, Deposit, Payout, Paid, Denied])

    @builder.when(Deposit)
    def deposit(act):
        act.account.balance += act.cents

    @builder.when(Payout, lambda it: is_new(it) and it.cents > it.account.balance)
    def deny(payout):
        if denies:
            Denied(payout=payout)

    builder.when(Payout, lambda it: is_new(it) and it.cents <= it.account.balance)(accept)
    return builder


def test_rules_that_are_limited_to_acts_with_no_outcome_do_not_drift():
    system = bank(lambda payout: Paid(payout=payout)).build()
    assert (system.warnings, system._model.nevers) == ((), ())


@pytest.fixture(scope="module")
def debiting():
    return bank(pay).build()


def test_such_rules_may_change_what_they_test(store, debiting):
    assert debiting.warnings == ()
    assert [never.message for never in debiting._model.nevers] == [
        "Each Payout must have had its outcome from deny or pay."
    ]
    books = debiting.open(store)
    account = created(books.commit(Account(balance=100)), Account)
    acts = [kind(account=account, cents=70) for kind in (Payout, Payout, Deposit, Payout)]
    fired = [[firing.rule for firing in books.commit(act).trace] for act in acts]
    assert fired == [["pay"], ["deny"], ["deposit"], ["pay"]]
    assert books.get(Account, account.id).balance == 30


def test_they_are_not_opened_on_acts_that_an_earlier_release_left_waiting(store, debiting):
    earlier = SystemBuilder("bank", [Account, Payout, Paid, Denied]).build().open(store)
    account = created(earlier.commit(Account(balance=100)), Account)
    assert earlier.commit(Payout(account=account, cents=70)).ok
    with pytest.raises(StoreError, match="Each Payout must have had its outcome"):
        debiting.open(store)


def test_but_not_if_some_acts_are_left_waiting():
    with pytest.raises(DefinitionError, match="pay can fire twice after one firing of deposit"):
        bank(pay, denies=False).build()
