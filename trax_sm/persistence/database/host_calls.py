"""Calls a function that the application supplied, such as an effect's handler or a hook.

However the function fails, the operation that asked for the call sees an ordinary exception.
"""

import asyncio
import contextvars
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

Caller: TypeAlias = Callable[[Callable[[Any], object], object], object]


def call_blocking(function: Callable[[Any], object], argument: object) -> object:
    """Call the function in this thread. An async function is a TypeError."""
    result = _call(function, argument)
    if inspect.iscoroutine(result):
        result.close()
        raise TypeError("An async function needs a store from open_async_store.")
    return result


def call_from_thread(
    loop: asyncio.AbstractEventLoop,
    timeout: float,
    function: Callable[[Any], object],
    argument: object,
) -> object:
    """Call the function from a worker thread. If it is async, wait while it runs in `loop`."""
    result = _call(function, argument)
    if not inspect.iscoroutine(result):
        return result
    return asyncio.run_coroutine_threadsafe(_within(timeout, result), loop).result()


async def _within(timeout: float, running: Awaitable[object]) -> object:
    # Without a timeout, a function that needs the waiting thread would deadlock.
    async with asyncio.timeout(timeout):
        return await running


async def call_in_loop(function: Callable[[Any], object], argument: object) -> object:
    """`call_async`, for a function that must stay in the event loop's thread."""

    async def call(argument: object) -> object:
        result = _call(function, argument)
        return await result if inspect.isawaitable(result) else result

    return await call_async(call, argument)


async def call_async(function: Callable[[Any], object], argument: object) -> object:
    """Await the function, or run it in a new thread if it is not async.

    CancelledError is raised only if the calling task itself is cancelled meanwhile.
    """
    caller = asyncio.current_task()
    assert caller is not None
    cancellations = caller.cancelling()
    try:
        # In a task of its own, a function that cancels its current task does not cancel the caller.
        return await asyncio.create_task(_await(function, argument))
    except asyncio.CancelledError as error:
        if caller.cancelling() > cancellations:
            raise
        raise _as_failure(error) from error


async def _await(function: Callable[[Any], object], argument: object) -> object:
    if inspect.iscoroutinefunction(function):
        return await function(argument)
    # Each call gets a new thread. In a shared pool, slow calls would hold up all other work.
    thread = ThreadPoolExecutor(1, "trax-sm handler")
    running = thread.submit(contextvars.copy_context().run, _call, function, argument)
    thread.shutdown(wait=False)
    result = await asyncio.wrap_future(running)
    return await result if inspect.isawaitable(result) else result


def _call(function: Callable[[Any], object], argument: object) -> object:
    try:
        return function(argument)
    except (asyncio.CancelledError, StopIteration) as error:  # A future cannot hold either.
        raise _as_failure(error) from error


def _as_failure(error: BaseException) -> RuntimeError:
    return RuntimeError(f"The handler raised {type(error).__name__}.")
