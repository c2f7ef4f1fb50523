"""A store fires the timers of random machines as the specification says, worker or no worker."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

from tests.conformance.runner import FREE, edge
from tests.fuzz.machines import RandomMachine
from trax_sm import Machine
from trax_sm.engine.dates import parse_date_time
from trax_sm.persistence import Drafts, open_store

START = datetime(2000, 1, 1, tzinfo=UTC)
WAITS = [timedelta(milliseconds=1), timedelta(minutes=15), timedelta(days=365 * 30)]
LONGEST_CHAIN = 6


class Model:
    """The specification's section on timers, in terms of `advance` alone."""

    def __init__(self, subject):
        ir = subject.machine.ir
        self.timers = [each for each in ir["edges"] if "timer" in each]
        self.machine = subject.machine
        # An edge for each timer, which shows what its `at` gives.
        ir["edges"] = [
            {**edge(f"At {at}", ["object", {"at": each["timer"].get("at")}]), "from": each["from"]}
            for at, each in enumerate(self.timers)
        ]
        ir["triggers"] |= {each["trigger"]: FREE for each in ir["edges"]}
        self.times = Machine.from_ir(ir, *subject.handlers)

    def steps(self, snapshot, entered, until):
        """Each timer's trigger, time and result, or None if a rule fails or they go on and on."""
        steps = []
        while len(steps) < LONGEST_CHAIN:
            due = list(self._due(snapshot, entered))
            if any(not result.ok for _, _, result in due):
                return None
            if not (due := [step for step in due if step[1] <= until]):
                return steps
            trigger, entered, result = min(due, key=lambda step: step[1])
            snapshot = result.snapshot
            steps.append((trigger, entered, snapshot))
        return None

    def _due(self, snapshot, entered):
        for at, each in enumerate(self.timers):
            if each["from"] != snapshot.state:
                continue
            shown = self.times.advance(snapshot, f"At {at}", now=entered)
            if not shown.ok:
                yield each["trigger"], entered, shown
            elif time := time_of(each["timer"], shown.snapshot.context["at"], entered):
                result = self.machine.advance(snapshot, each["trigger"], now=time)
                if result.ok or result.code != "guard-failed":
                    yield each["trigger"], time, result


def time_of(timer, at, entered):
    if "after" in timer:
        return entered + timedelta(milliseconds=timer["after"])
    if at is None or at.startswith("9999"):
        return None
    time = max(parse_date_time(at), entered)
    return time + timedelta(microseconds=-time.microsecond % 1000)


def compare(store, subject, model, snapshot, id):
    """Gives the number of timers that fired, or None if the model has nothing to say."""
    if (expected := model.steps(snapshot, START, START + WAITS[-1])) is None:
        return None
    now = START
    drafts = Drafts(store, [subject.machine], {"e": print}, clock=lambda: now)
    draft = drafts.at("ada", "m", id)
    draft.start()
    assert draft.advance(f"Set {snapshot.state}", snapshot.context, by_server=True).ok
    has_worker, fired = subject.random.random() < 0.5, 0
    for wait in WAITS:
        now = START + wait
        if has_worker:
            fired += drafts.recover().timers
            assert fired == sum(time <= now for _, time, _ in expected)
    steps = [(step.trigger, step.at, step.after) for step in draft.history()[1:]]
    assert steps == [(trigger, time, result.state) for trigger, time, result in expected]
    assert draft.discard().snapshot == (expected[-1][2] if expected else snapshot)
    return len(expected)


def test_a_store_fires_random_timers_as_the_model_does(tmp_path):
    chains = Counter()
    with open_store(f"sqlite:///{tmp_path}/timers.db") as store:
        for seed in range(40):
            subject = RandomMachine(Random(seed))
            model = Model(subject)
            wires = [o["wire"] for _, o in subject.calls(25) if "wire" in o]
            for snapshot in (subject.machine.rehydrate(w).snapshot for w in dict.fromkeys(wires)):
                if snapshot.state != "Free":
                    chains[compare(store, subject, model, snapshot, str(seed))] += 1
    assert min(chains[0], chains[1]) > 10, chains
    assert chains.keys() - {None, 0, 1}, "One timer leads to another."
