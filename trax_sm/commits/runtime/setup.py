"""Checks the arguments of `System.open`, and compiles the system for the store's database."""

import inspect
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from typing import TypeAlias

from trax_sm.commits.handlers import Effects, Handler
from trax_sm.commits.model import SystemModel
from trax_sm.commits.runtime.cascade import Runtime
from trax_sm.commits.runtime.compiled import CompiledSystem
from trax_sm.commits.runtime.nevers import StoredNevers
from trax_sm.commits.vocabulary import effect_shape
from trax_sm.engine.dates import read_clock
from trax_sm.engine.results import Refusal
from trax_sm.ir.errors import DefinitionError
from trax_sm.persistence.database.statements import Dialect
from trax_sm.persistence.settings import takes_arguments

Clock: TypeAlias = Callable[[], datetime]


def handlers_of(model: SystemModel, effects: Effects, *, can_await: bool) -> dict[str, Handler]:
    """The handlers by their shapes' names. Raises DefinitionError if one could not be called."""
    handlers = {}
    for cls, function in effects.items():
        shape = effect_shape(cls, model.shapes)
        if inspect.iscoroutinefunction(function) and not can_await:
            problem = f"The handler of {shape} is async, and these books are not."
            raise DefinitionError(problem, "Open them with `await system.open_async(...)`.")
        if not takes_arguments(function, 1):
            problem = f"The handler of {shape} is not a function of one argument, the call."
            remedy = "Write def handler(call), and read call.record and call.key."
            raise DefinitionError(problem, remedy)
        handlers[shape] = function
    return handlers


def runtime_of(
    model: SystemModel, dialect: Dialect, clock: Clock | None, handlers: Mapping[str, Handler]
) -> Runtime:
    """Raises ValueError at once for a clock that gives a naive time, not at the first commit."""
    _now(clock)
    compiled = CompiledSystem(model, dialect)
    return Runtime(compiled, StoredNevers(compiled), handlers.keys(), partial(_now, clock))


def _now(clock: Clock | None) -> str:
    try:
        return read_clock(clock() if clock else None)
    except Refusal:
        raise ValueError("The clock must give an aware datetime.") from None
