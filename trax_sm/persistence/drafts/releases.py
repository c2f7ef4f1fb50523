"""Holds the machines, handlers and hooks that are passed to `Drafts`, and validates them."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, TypeAlias

from trax_sm.engine import Machine, State
from trax_sm.engine.dates import read_clock
from trax_sm.engine.forms.uploads import uploads_in
from trax_sm.engine.machine import authored_of, program_of
from trax_sm.ir.errors import DefinitionError
from trax_sm.persistence.files.uploads import Uploads
from trax_sm.persistence.handlers import Handler, Hook
from trax_sm.persistence.settings import Terms, takes_arguments

HookKind: TypeAlias = Literal["on_enter", "after_enter"]
# The key is a state's class, or its name for a machine that has no classes.
HooksByState: TypeAlias = Mapping[Any, Hook]

HOOK_KINDS: tuple[HookKind, ...] = ("on_enter", "after_enter")


class Release(NamedTuple):
    """A machine as this process runs it, with the hooks of its states.

    `hooks` is None in a process that was not told of any, such as an operator's command.
    """

    machine: Machine
    hooks: Mapping[tuple[HookKind, str], Hook] | None = None

    def hook(self, kind: HookKind, state: str) -> Hook | None:
        return self.hooks.get((kind, state)) if self.hooks else None

    def hook_kinds(self, state: str) -> list[HookKind]:
        return [kind for kind in HOOK_KINDS if self.hook(kind, state)]


@dataclass(frozen=True, slots=True)
class DraftSettings:
    """The arguments of `Drafts`, validated. Durations are in seconds.

    `joined` says that calls run inside the application's own transaction.
    """

    releases: Mapping[str, Release]
    handlers: Mapping[str, Handler]
    ttl: float | None
    terms: Terms
    max_bytes: int
    max_drafts: int
    clock: Callable[[], datetime] | None
    uploads: Uploads | None = None
    joined: bool = False

    def __post_init__(self) -> None:
        for name, limit in [("max_bytes", self.max_bytes), ("max_drafts", self.max_drafts)]:
            if not isinstance(limit, int) or limit < 1:
                raise ValueError(f"{name} must be a whole number, at least 1.")
        if self.clock is not None and not callable(self.clock):
            raise TypeError("clock must be a function that gives an aware datetime.")

    def now(self) -> datetime:
        if self.clock is None:
            return datetime.now(UTC)
        now = self.clock()
        read_clock(now)  # Refuses anything but an aware datetime.
        return now


def by_id(machines: Iterable[Machine]) -> dict[str, Machine]:
    """The machines by their ids. Raises if one is not a built machine, or if two share an id."""
    if isinstance(machines, Machine):
        raise TypeError(f"Pass a list of machines, as in [{machines.id}].")
    found: dict[str, Machine] = {}
    for machine in machines:
        if not isinstance(machine, Machine):
            raise TypeError(f"{machine!r} is not a Machine. A builder gives one from build().")
        if found.setdefault(machine.id, machine) is not machine:
            raise DefinitionError(f"Two machines have the id {machine.id!r}. Register only one.")
    return found


def releases_of(
    machines: Iterable[Machine], hooks: Mapping[HookKind, HooksByState]
) -> dict[str, Release]:
    """Each machine with the hooks of its own states, by the machine's id."""
    known = by_id(machines)
    found: dict[str, dict[tuple[HookKind, str], Hook]] = {id: {} for id in known}
    for kind, by_state in hooks.items():
        for state, hook in by_state.items():
            if not (owners := [each for each in known.values() if _has_state(each, state)]):
                raise DefinitionError(f"{kind} names {state!r}, which is no state of a machine.")
            for machine in owners:
                name = state if isinstance(state, str) else state.__trax_name__
                found[machine.id][kind, name] = hook
    return {id: Release(machine, found[id]) for id, machine in known.items()}


def _has_state(machine: Machine, state: type[State] | str) -> bool:
    if isinstance(state, str):
        return state in program_of(machine).states
    return state in authored_of(machine).states.values()


def check_functions(
    settings: DraftSettings, *, can_await: bool, has_async_connection: bool
) -> None:
    """Raise DefinitionError for a handler or hook that is missing or could never be called."""
    for machine, hooks in settings.releases.values():
        for effect in sorted(program_of(machine).effects):
            handler = settings.handlers.get(effect)
            if not callable(handler):
                raise DefinitionError(
                    f"The effect {effect!r} of {machine.id} has no handler. "
                    f"Pass effects={{{effect!r}: handler}}."
                )
            _check_function(f"The handler of {effect!r}", handler, "EffectCall", can_await)
        for (kind, state), hook in (hooks or {}).items():
            what = f"The {kind} hook of {state}"
            _check_function(what, hook, "Entry", can_await)
            if kind == "on_enter" and has_async_connection and not _is_async(hook):
                # Its statements would never be awaited, so they would silently do nothing.
                raise DefinitionError(f"{what} is given an async connection. Make it async.")


def check_uploads(settings: DraftSettings, *, can_await: bool) -> None:
    """Raise if the uploads are misconfigured, or if a machine takes files and has no storage.

    Only a SQLite file implies a default folder. With any other database, we cannot guess a place
    that is as durable and that every process can reach.
    """
    if (uploads := settings.uploads) is not None:
        if not isinstance(uploads, Uploads):
            raise TypeError('uploads must be an Uploads, as in Uploads("/var/lib/uploads").')
        if uploads.scan and _is_async(uploads.scan) and not can_await:
            raise DefinitionError("The scanner is async. Use AsyncDrafts.")
        return
    for machine, _ in settings.releases.values():
        if any(any(uploads_in(form.root)) for form in program_of(machine).forms.values()):
            raise DefinitionError(
                f"{machine.id} takes uploads, and nothing says where to store them.",
                "Pass uploads=Uploads(...), with a folder or a bucket that every process reaches.",
            )


def _check_function(
    what: str, function: Callable[..., object], argument: str, can_await: bool
) -> None:
    if not takes_arguments(function, 1):
        raise DefinitionError(f"{what} must take one argument, its {argument}.")
    if _is_async(function) and not can_await:
        raise DefinitionError(f"{what} is async. Use AsyncDrafts.")


def _is_async(function: Callable[..., object]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
        type(function).__call__
    )
