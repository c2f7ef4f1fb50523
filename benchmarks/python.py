"""The Python engine in memory, in CPU time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import django
import orjson
from django.conf import settings

from benchmarks.peers import with_formtools, with_pydantic, with_transitions
from benchmarks.results import Lead, Overhead, Result
from benchmarks.timing import Contender, race
from benchmarks.workloads import (
    CHECKOUT,
    LOAN,
    Workload,
    large_form,
    small_machines,
    upstream_checkout,
)
from trax_sm import Machine


def steps() -> Iterator[Result]:
    """Each machine's step as it is accepted, and as its guard refuses it."""
    for accepted in filter(None, [LOAN, CHECKOUT, upstream_checkout()]):
        for workload, is_taken in (accepted, True), (_refused(accepted), False):
            call = workload.state, workload.context, workload.trigger, workload.input
            peer = Contender(with_transitions.stepping(*call), is_taken)
            ours, theirs = race(_stepping(workload, is_taken), peer)
            measure = f"Python step, {workload.name}, {'accepted' if is_taken else 'refused'}"
            yield Lead(measure, ours, "transitions", theirs, target=1)


def requests() -> Iterator[Result]:
    for workload in small_machines():
        ours, floor = race(_requesting(workload), _floor(workload))
        yield Overhead(f"Python request, {workload.name}", ours, "orjson", floor, target=6)


def large_form_requests() -> Iterator[Result]:
    form = large_form()
    assert form.input
    run = with_pydantic.requesting(form.stored.encode(), form.trigger, form.input)
    written = run()
    assert orjson.loads(written) == orjson.loads(form.advanced)
    ours, apart, floor, pydantic = race(
        _requesting(form),
        _requesting(form, request_in_two_calls),
        _floor(form),
        Contender(run, written),
    )
    yield Overhead("Python request, large form", ours, "orjson", floor, target=4)
    yield Overhead("Python request in two calls, large form", apart, "orjson", floor, target=4)
    yield Lead("Python request, large form", ours, "pydantic alone", pydantic, target=1)

    settings.configure()
    django.setup()
    names = list(form.context)
    following = names[names.index(form.trigger) + 1]
    peer = Contender(with_formtools.stepping(form.context, form.trigger, form.input), following)
    ours, theirs = race(_requesting_with_progress(form, following), peer)
    yield Lead("Python request and progress, large form", ours, "django-formtools", theirs, 8)


def request(machine: Machine, stored: bytes, trigger: str, input: object = None) -> str:
    advanced = machine.advance_stored(stored, trigger, input)
    assert advanced.ok
    return machine.serialize(advanced.snapshot)


def request_in_two_calls(machine: Machine, stored: bytes, trigger: str, input: object) -> str:
    """For a program that looks at the snapshot before the step, which is then checked again."""
    loaded = machine.rehydrate(stored)
    assert loaded.ok
    advanced = machine.advance(loaded.snapshot, trigger, input)
    assert advanced.ok
    return machine.serialize(advanced.snapshot)


def _requesting(workload: Workload, run: Callable[..., str] = request) -> Contender:
    # Bytes, because a str remembers its UTF-8, and only the first run would pay for it.
    call = workload.machine, workload.stored.encode(), workload.trigger, workload.input
    return Contender(partial(run, *call), workload.advanced)


def _requesting_with_progress(form: Workload, following: str) -> Contender:
    machine, stored = form.machine, form.stored.encode()

    def run() -> tuple[str, str | None]:
        advanced = machine.advance_stored(stored, form.trigger, form.input)
        assert advanced.ok
        progress = machine.progress(advanced.snapshot)
        return machine.serialize(advanced.snapshot), progress.after(form.trigger)

    return Contender(run, (form.advanced, following))


def _floor(workload: Workload) -> Contender:
    stored = workload.stored.encode()
    return Contender(lambda: orjson.dumps(orjson.loads(stored)), stored)


def _refused(workload: Workload) -> Workload:
    if workload is LOAN:
        return replace(workload, input={"amount_cents": workload.context["limit_cents"] + 1})
    return replace(workload, context=workload.context | {"items": []})


def _stepping(workload: Workload, is_taken: bool) -> Contender:
    advance, trigger, input = workload.machine.advance, workload.trigger, workload.input
    loaded = workload.machine.rehydrate(workload.stored)
    assert loaded.ok
    return Contender(lambda: advance(loaded.snapshot, trigger, input).ok, is_taken)
