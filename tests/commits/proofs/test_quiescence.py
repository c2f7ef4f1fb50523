"""The quiescence check: rules come to rest, and none repeats its work."""

from datetime import date, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from tests.commits.proofs.harness import accepted, judged, refused
from trax_sm import now, today
from trax_sm.commits import Act, Shape, SystemBuilder, delete, every, inverse
from trax_sm.commits.builder import lower
from trax_sm.commits.proofs import prove

DENVER = ZoneInfo("America/Denver")


class Task(Shape):
    applied: bool = False
    size: int = 0
    key: UUID | None = None
    seen: datetime | None = None
    parent: "Task | None" = None
    receipts: list["Receipt"] = inverse("task")


class Receipt(Shape):
    task: Task | None
    key: UUID | None = None
    on: date | None = None


class Open(Act):
    size: int


def tasks():
    system = SystemBuilder("tasks", [Task, Receipt, Open], zone=DENVER)
    system.when(Open)(lambda act: Task(size=act.size))
    return system


TIMINGS = [{}, {"after_commit": True}, {"on": "daily"}]


@pytest.mark.parametrize("timing", TIMINGS)
@pytest.mark.parametrize(("value", "problem"), [(False, "sets Task.applied"), (True, None)])
def test_a_flag_must_be_set_to_the_right_value(timing, value, problem):
    system = tasks()

    @system.when(Task, lambda task: not task.applied, **timing)
    def apply(task):
        task.applied = value

    judged(system, "quiescence", problem)


def with_a_local_name(task):
    ready = task.parent is not None and task.parent.applied
    return not task.applied and ready


def with_an_early_return(task):
    if task.applied:
        return False
    return task.parent is not None and task.parent.applied


@pytest.mark.parametrize("condition", [with_a_local_name, with_an_early_return])
def test_a_latch_is_found_however_its_function_is_written(condition):
    system = tasks()

    @system.when(Task, condition, after_commit=True)
    def apply(task):
        task.applied = True

    accepted(system)


@pytest.mark.parametrize("timing", TIMINGS[:2])
@pytest.mark.parametrize(("fresh", "problem"), [(True, "witness can fire itself"), (False, None)])
def test_a_witness_does_not_bound_a_rule_that_creates_its_own_subjects(timing, fresh, problem):
    system = tasks()

    @system.when(Task, lambda task: not task.receipts, **timing)
    def witness(task):
        Receipt(task=task)
        if fresh:
            Task()

    judged(system, "quiescence", problem)


def test_a_new_subject_that_comes_with_its_witness_fires_nothing():
    system = tasks()

    @system.when(Task, lambda task: not task.receipts)
    def witness(task):
        Receipt(task=task)
        Receipt(task=Task())

    accepted(system)


@pytest.mark.parametrize("timing", TIMINGS[1:])
@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (lambda task: Receipt(task=task), None),
        (lambda task: Receipt(task=task.parent), "not proved to make its condition false"),
    ],
)
def test_a_witness_must_point_at_the_subject(timing, body, problem):
    system = tasks()
    system.when(Task, lambda t: not any(r.task == t for r in every(Receipt)), **timing)(body)
    judged(system, "quiescence", problem)


def test_the_example_is_a_subject_for_which_the_latch_stays_open():
    system = tasks()

    @system.when(Task, lambda task: not task.applied and task.size >= 0, on="daily")
    def apply(task):
        if task.size > 0:
            task.applied = True

    assert refused(system, "quiescence").example == {"Task.applied": False, "Task.size": 0}


def stamp(task):
    task.seen = now()


@pytest.mark.parametrize(
    ("condition", "body"),
    [
        (lambda t: t.seen is None or t.seen < now() - timedelta(days=1), stamp),
        (lambda t: t.seen is None or t.seen.astimezone(DENVER).date() < today(), stamp),
        (
            lambda t: not any(r.on == today() for r in t.receipts),
            lambda t: Receipt(task=t, on=today()),
        ),
        (
            lambda t: not any(r.key == t.key for r in every(Receipt)),
            lambda t: Receipt(task=None, key=t.key),
        ),
        (lambda t: len(t.receipts) == 0, lambda t: Receipt(task=t)),
        (lambda t: t.size > 9, lambda t: delete(t)),
        (None, lambda t: Receipt(task=t)),
    ],
    ids=["instant", "day of instant", "day", "key", "count", "deletion", "no latch"],
)
def test_the_usual_latches_of_a_schedule_are_proved(condition, body):
    system = tasks()
    system.when(Task, condition, on="daily")(body)
    accepted(system)


@pytest.mark.parametrize(("resets", "problem"), [(True, "apply and grow can"), (False, None)])
def test_a_cycle_is_broken_by_a_flag_that_nothing_in_it_resets(resets, problem):
    system = tasks()

    @system.when(Task, lambda task: task.size > 9 and not task.applied)
    def apply(task):
        task.applied = True
        Receipt(task=task.parent)

    @system.when(Receipt, lambda receipt: receipt.task is not None)
    def grow(receipt):
        if receipt.task is not None:
            receipt.task.size += 1
            if resets:
                receipt.task.applied = False

    with_cycle = [f for f in _findings(system) if f.check == "quiescence"]
    assert [problem in f.problem for f in with_cycle] == [True] * resets


def _findings(system):
    return prove(lower(system)).findings


@pytest.mark.parametrize(("back", "problem"), [(1, "fire each other"), (3, None)])
def test_rules_that_move_a_record_through_stages_must_not_move_it_back(back, problem):
    system = tasks()

    @system.when(Task, lambda task: task.size == 1)
    def first(task):
        task.size = 2

    @system.when(Task, lambda task: task.size == 2)
    def second(task):
        task.size = back

    judged(system, "quiescence", problem)


@pytest.mark.parametrize(("after_commit", "problem"), [(True, "fire each other"), (False, None)])
def test_a_latch_that_time_opens_breaks_no_cycle_across_transactions(after_commit, problem):
    system = tasks()

    def is_due(task):
        return not task.applied and (task.seen is None or task.seen < now())

    @system.when(Task, is_due, on=["commit", "daily"])
    def poll(task):
        task.seen = now()
        task.applied = True

    @system.when(Task, lambda task: task.applied, after_commit=after_commit)
    def rearm(task):
        task.applied = False

    judged(system, "quiescence", problem)


def test_a_flag_may_spread_down_a_tree():
    system = tasks()

    @system.when(Task, lambda t: not t.applied and t.parent is not None and t.parent.applied)
    def inherit(task):
        task.applied = True

    accepted(system)
