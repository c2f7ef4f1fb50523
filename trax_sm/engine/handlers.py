"""Calls the application's custom guards and reducers, so that they cannot corrupt a snapshot."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from trax_sm.engine.results import Refusal
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.values import MAX_DEPTH, Json, JsonObject, adopt

CustomGuard: TypeAlias = Callable[[JsonObject, JsonObject], bool]
CustomReducer: TypeAlias = Callable[[JsonObject, JsonObject], Mapping[str, Any]]

_log = logging.getLogger("trax_sm.engine")


class MissingHandlerError(DefinitionError):
    """An IR names a custom handler that was not given."""


def bind_handler(
    kind: str, name: str, handlers: Mapping[str, Callable[..., object]]
) -> Callable[[Json, Json], Json]:
    """Wraps the custom handler of this name. `kind` is "guard" or "reducer".

    The handler gets copies of its arguments, and its result is copied too. If it raises, the
    exception is logged, and the caller gets a refusal that does not quote it.
    """
    handler = handlers.get(name)
    if not callable(handler):
        raise MissingHandlerError(
            f"The machine names the custom {kind} {name!r}, but has no handler for it.",
            f"Pass custom_{kind}s={{{name!r}: function}} to Machine.from_ir.",
        )

    def call(context: Json, input: Json) -> Json:
        try:
            result = handler(adopt(context, MAX_DEPTH), adopt(input, MAX_DEPTH))
            if kind == "guard" and not isinstance(result, bool):
                raise TypeError(f"a guard returns a bool, not {type(result).__name__}")
            return adopt(result, MAX_DEPTH)
        except Exception:
            _log.exception("The custom %s %r failed.", kind, name)
            raise Refusal("internal-error", f"The custom {kind} {name!r} failed.") from None

    return call
