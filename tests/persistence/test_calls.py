"""The `HostCall` step: where a handler runs, how it may fail, and how long its heartbeat lasts."""

import asyncio
import concurrent.futures
import contextvars
import threading
import time

import pytest

from tests.persistence.harness import Host
from tests.support.waiting import wait_for
from trax_sm.persistence import open_async_store
from trax_sm.persistence.database.statements import Statement
from trax_sm.persistence.database.steps import HostCall
from trax_sm.persistence.store import runner_of

MEMORY = "sqlite:///:memory:"


def select():
    return (yield Statement("select 1")())


def calling(function, heartbeat=select, interval=60, deadline=60):
    try:
        return (yield HostCall(function, None, heartbeat, interval, deadline))
    except Exception as error:
        return error


def with_async_runner(scenario):
    async def main():
        async with await open_async_store(MEMORY) as store:
            return await asyncio.wait_for(scenario(runner_of(store)), 30)

    return asyncio.run(main())


@pytest.fixture(params=["sync", "async"])
def host(request):
    with Host(MEMORY, request.param == "async") as host:
        yield host


def test_slow_sync_handlers_hold_up_no_other_work():
    everyone = threading.Barrier(51, timeout=20)

    async def scenario(runner):
        calls = asyncio.gather(*(runner.run(calling(lambda _: everyone.wait())) for _ in range(50)))
        await asyncio.to_thread(wait_for, lambda: everyone.n_waiting == 50)
        assert await runner.run(select()) == [(1,)]
        await asyncio.to_thread(everyone.wait)
        return await calls

    assert {type(result) for result in with_async_runner(scenario)} == {int}


def test_a_sync_handler_sees_its_callers_context_variables():
    request = contextvars.ContextVar("request")

    async def scenario(runner):
        request.set("r-1")
        return await runner.run(calling(lambda _: request.get()))

    assert with_async_runner(scenario) == "r-1"


@pytest.mark.parametrize(
    "kind", [asyncio.CancelledError, concurrent.futures.CancelledError, StopIteration]
)
def test_a_sync_handler_fails_with_an_ordinary_exception(host, kind):
    def handler(_):
        raise kind

    assert isinstance(host.wait(runner_of(host.store).run(calling(handler))), Exception)


async def awaits_a_cancelled_task(_):
    task = asyncio.create_task(asyncio.sleep(60))
    task.cancel()
    await task


async def cancels_its_own_task(_):
    asyncio.current_task().cancel()
    await asyncio.sleep(60)


@pytest.mark.parametrize("handler", [awaits_a_cancelled_task, cancels_its_own_task])
def test_a_cancellation_inside_a_handler_is_a_failed_attempt(handler):
    with Host(MEMORY, is_async=True) as host:
        assert host.run_once("letter", handler).code == "delivery-failed"
        assert host.run_once("letter", str).ok


def test_cancelling_the_caller_is_still_a_cancellation():
    async def scenario(runner):
        started = asyncio.Event()

        async def handler(_):
            started.set()
            await asyncio.sleep(60)

        caller = asyncio.create_task(runner.run(calling(handler)))
        await started.wait()
        caller.cancel()
        await asyncio.wait([caller])
        return caller.cancelled()

    assert with_async_runner(scenario)


def test_the_heartbeat_stops_at_the_deadline_and_the_result_is_still_given(host):
    beats = []

    def heartbeat():
        beats.append((yield from select()))

    def handler(_):
        time.sleep(1)
        by_the_deadline = len(beats)
        time.sleep(0.3)
        return by_the_deadline

    call = calling(handler, heartbeat, interval=0.02, deadline=0.5)
    assert host.wait(runner_of(host.store).run(call)) == len(beats) > 0
