"""A built system, and opening it on a store."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeAlias

from trax_sm.commits.async_books import AsyncBooks
from trax_sm.commits.books import Books
from trax_sm.commits.document import document_of
from trax_sm.commits.handlers import Handler
from trax_sm.commits.model import SystemModel, Verdict
from trax_sm.commits.runtime.cascade import Runtime
from trax_sm.commits.runtime.compiled import CompiledSystem
from trax_sm.commits.runtime.nevers import StoredNevers
from trax_sm.commits.verdicts import proved
from trax_sm.commits.vocabulary import effect_shape
from trax_sm.engine.dates import read_clock
from trax_sm.engine.results import Refusal
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.values import JsonObject
from trax_sm.persistence import AsyncStore, Store
from trax_sm.persistence.database.statements import Dialect
from trax_sm.persistence.settings import LEASE, RETRY_FOR, Terms, takes_arguments
from trax_sm.persistence.store import runner_of

Clock: TypeAlias = Callable[[], datetime]
Effects: TypeAlias = Mapping[type[Any], Handler]


class System:
    """What `SystemBuilder.build` gives. It holds no records; `open` does.

    `warnings` has the findings that did not stop the build.
    """

    def __init__(
        self, model: SystemModel, verdict: Verdict, *, is_proved_here: bool = True
    ) -> None:
        self._declared, self._proved_here = model, verdict if is_proved_here else None
        self._model = replace(model, nevers=model.nevers + verdict.nevers)
        self.name = model.name
        self.version = model.version
        self.warnings = verdict.findings

    @property
    def ir(self) -> JsonObject:
        """The system as JSON: all that its proofs and its commits depend on."""
        return document_of(self._declared)

    def open(
        self,
        store: Store,
        clock: Clock | None = None,
        *,
        effects: Effects | None = None,
        lease: timedelta = LEASE,
        retry_for: timedelta = RETRY_FOR,
    ) -> Books:
        """Runs any migrations, adds what is missing and checks new nevers, or raises StoreError.

        Each new record of a shape in `effects` is given to `handler(call)`, under `run_once` with
        this `lease` and `retry_for`. An act that the handler returns is committed.
        """
        if not isinstance(store, Store):
            raise TypeError("open needs a store from open_store(). For asyncio, use open_async.")
        handlers = self._handlers(effects or {}, can_await=False)
        runtime = self._runtime(store.dialect, clock, handlers)
        books = Books(runner_of(store), runtime, handlers, Terms.of(lease, retry_for))
        runner_of(store).run(books._commands.open())
        return books

    async def open_async(
        self,
        store: AsyncStore,
        clock: Clock | None = None,
        *,
        effects: Effects | None = None,
        lease: timedelta = LEASE,
        retry_for: timedelta = RETRY_FOR,
    ) -> AsyncBooks:
        """`open`, for asyncio."""
        if not isinstance(store, AsyncStore):
            raise TypeError("open_async needs the store that `await open_async_store()` gives.")
        handlers = self._handlers(effects or {}, can_await=True)
        runtime = self._runtime(store.dialect, clock, handlers)
        books = AsyncBooks(runner_of(store), runtime, handlers, Terms.of(lease, retry_for))
        await runner_of(store).run(books._commands.open())
        return books

    def _runtime(
        self, dialect: Dialect, clock: Clock | None, handlers: Mapping[str, Handler]
    ) -> Runtime:
        _now(clock)  # A clock that is no use is better found now.
        compiled = CompiledSystem(self._model, dialect)
        return Runtime(compiled, StoredNevers(compiled), handlers.keys(), partial(_now, clock))

    def _handlers(self, effects: Effects, *, can_await: bool) -> dict[str, Handler]:
        handlers = {}
        for cls, function in effects.items():
            shape = effect_shape(cls, self._model.shapes)
            if inspect.iscoroutinefunction(function) and not can_await:
                problem = f"The handler of {shape} is async, and these books are not."
                raise DefinitionError(problem, "Open them with `await system.open_async(...)`.")
            if not takes_arguments(function, 1):
                problem = f"The handler of {shape} is not a function of one argument, the call."
                remedy = "Write def handler(call), and read call.record and call.key."
                raise DefinitionError(problem, remedy)
            handlers[shape] = function
        return handlers


def proof_of(system: System) -> tuple[SystemModel, Verdict]:
    """What was declared, and a verdict that does not rest on an exported file."""
    return system._declared, system._proved_here or proved(system._declared)


def _now(clock: Clock | None) -> str:
    try:
        return read_clock(clock() if clock else None)
    except Refusal:
        raise ValueError("The clock must give an aware datetime.") from None
