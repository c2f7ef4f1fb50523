"""The public face of stored drafts. Each method is an operation, bound to a runner."""

from collections.abc import Callable, Coroutine, Iterable, Mapping
from copy import copy
from dataclasses import replace
from datetime import datetime, timedelta
from functools import wraps
from typing import Any, ClassVar, Concatenate, Generic, ParamSpec, Self, TypeVar

from trax_sm.engine import Machine
from trax_sm.engine.results import Refusal
from trax_sm.persistence import recovery
from trax_sm.persistence.database.joined import AsyncJoinedRunner, JoinedRunner
from trax_sm.persistence.database.runners import InPlaceRunner
from trax_sm.persistence.database.sqlite import IN_MEMORY, AsyncSqlite, Sqlite
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.database.transactions import savepoint
from trax_sm.persistence.drafts import editing, lifecycle, listing, uploading
from trax_sm.persistence.drafts.address import DraftAddress, admit_caller
from trax_sm.persistence.drafts.releases import (
    DraftSettings,
    HooksByState,
    check_functions,
    check_uploads,
    releases_of,
)
from trax_sm.persistence.effects import outcomes, sending
from trax_sm.persistence.files.uploads import Uploads
from trax_sm.persistence.handlers import Handler
from trax_sm.persistence.results import (
    DraftRejected,
    catch_refusals,
    refuse_effect,
    rejection_of,
    total,
)
from trax_sm.persistence.settings import (
    DEADLINE,
    LEASE,
    MAX_BYTES,
    MAX_DRAFTS,
    RETRY_FOR,
    Terms,
    seconds,
)
from trax_sm.persistence.store import AsyncStore, Store, runner_of

P = ParamSpec("P")
T = TypeVar("T")
Subject = TypeVar("Subject")
AnyStore = TypeVar("AnyStore", Store, AsyncStore)


class _Bound(Generic[Subject]):
    """What an operation is about, and where it runs."""

    def __init__(self, subject: Subject, runner: Any) -> None:
        self._subject = subject
        self._runner = runner

    def _prepare(self, operation: Operation[T], has_effect: bool) -> Operation[T | DraftRejected]:
        if not isinstance(self._runner, JoinedRunner | AsyncJoinedRunner):
            is_bound = has_effect and self._runner.may_be_rolled_back()
            return total(refuse_effect() if is_bound else operation)
        # A refusal is not rolled back, since the draft that it shows may be one that a timer wrote.
        return total(refuse_effect() if has_effect else savepoint(catch_refusals(operation)))


def _blocking(
    operation: Callable[Concatenate[Subject, P], Operation[T]], *, has_effect: bool = False
) -> Callable[Concatenate[_Bound[Subject], P], T | DraftRejected]:
    @wraps(operation, assigned=("__name__", "__doc__"))
    def method(self: _Bound[Subject], /, *args: P.args, **options: P.kwargs) -> Any:
        prepared = self._prepare(operation(self._subject, *args, **options), has_effect)
        return self._runner.run(prepared)

    return method


def _awaitable(
    operation: Callable[Concatenate[Subject, P], Operation[T]], *, has_effect: bool = False
) -> Callable[Concatenate[_Bound[Subject], P], Coroutine[Any, Any, T | DraftRejected]]:
    @wraps(operation, assigned=("__name__", "__doc__"))
    async def method(self: _Bound[Subject], /, *args: P.args, **options: P.kwargs) -> Any:
        prepared = self._prepare(operation(self._subject, *args, **options), has_effect)
        return await self._runner.run(prepared, shielded=has_effect)

    return method


class DraftHandle(_Bound[DraftAddress]):
    """One draft, from `Drafts.at`. Each call returns a `Draft` or a `DraftRejected`."""

    start = _blocking(lifecycle.start)
    load = _blocking(lifecycle.load)
    advance = _blocking(editing.advance)
    save = _blocking(editing.save)
    send = _blocking(sending.send, has_effect=True)
    keep_form = _blocking(editing.keep_form)
    discard = _blocking(lifecycle.discard)
    history = _blocking(lifecycle.history)
    upload = _blocking(uploading.upload, has_effect=True)
    open_file = _blocking(uploading.open_file)
    keep_file = _blocking(uploading.keep_file)
    release_file = _blocking(uploading.release_file)


class AsyncDraftHandle(_Bound[DraftAddress]):
    """One draft, from `AsyncDrafts.at`. A cancelled `send` still records its outcome."""

    start = _awaitable(lifecycle.start)
    load = _awaitable(lifecycle.load)
    advance = _awaitable(editing.advance)
    save = _awaitable(editing.save)
    send = _awaitable(sending.send, has_effect=True)
    keep_form = _awaitable(editing.keep_form)
    discard = _awaitable(lifecycle.discard)
    history = _awaitable(lifecycle.history)
    upload = _awaitable(uploading.upload, has_effect=True)
    open_file = _awaitable(uploading.open_file)
    keep_file = _awaitable(uploading.keep_file)
    release_file = _awaitable(uploading.release_file)


class _Drafts(_Bound[DraftSettings], Generic[AnyStore]):
    _is_async: ClassVar[bool]

    def __init__(
        self,
        store: AnyStore,
        machines: Iterable[Machine],
        effects: Mapping[str, Handler] | None = None,
        *,
        on_enter: HooksByState | None = None,
        after_enter: HooksByState | None = None,
        ttl: timedelta | None = None,
        lease: timedelta = LEASE,
        retry_for: timedelta = RETRY_FOR,
        deadline: timedelta = DEADLINE,
        max_bytes: int = MAX_BYTES,
        max_drafts: int = MAX_DRAFTS,
        clock: Callable[[], datetime] | None = None,
        uploads: Uploads | None = None,
    ) -> None:
        if not isinstance(store, AsyncStore if self._is_async else Store):
            opener = "await open_async_store" if self._is_async else "open_store"
            raise TypeError(f"{type(self).__name__} needs the store that {opener}(url) gives.")
        settings = DraftSettings(
            releases=releases_of(
                machines, {"on_enter": on_enter or {}, "after_enter": after_enter or {}}
            ),
            handlers=dict(effects or {}),
            ttl=None if ttl is None else seconds("ttl", ttl),
            terms=Terms.of(lease, retry_for, deadline),
            max_bytes=max_bytes,
            max_drafts=max_drafts,
            clock=clock,
            uploads=_beside(store) if uploads is None else uploads,
        )
        check_uploads(settings, can_await=self._is_async)
        is_async_postgres = self._is_async and store.dialect == "postgres"
        check_functions(settings, can_await=self._is_async, has_async_connection=is_async_postgres)
        super().__init__(settings, runner_of(store))
        self._store: AnyStore = store

    def using(self, connection: object) -> Self:
        """These drafts, inside the open transaction of a psycopg or sqlite3 connection.

        Each call runs under a savepoint and nothing is committed. `send` and `recover` are refused.
        """
        joined = copy(self)
        joined._subject = replace(self._subject, joined=True)
        joined._runner = (
            AsyncJoinedRunner(connection) if self._is_async else JoinedRunner(connection)
        )
        return joined


def _beside(store: Store | AsyncStore) -> Uploads | None:
    database = runner_of(store).database
    path = database.path if isinstance(database, Sqlite | AsyncSqlite) else IN_MEMORY
    return None if path == IN_MEMORY else Uploads(f"{path}-uploads")


class Drafts(_Drafts[Store]):
    """The stored drafts of some machines. `effects` gives the handler of each effect, by name.

    `on_enter` gives, by state, a hook to call in the transaction of each step into that state, and
    `after_enter` one for the worker to call after its commit. A draft idle for `ttl` is gone. A
    runner that is silent for `lease`, or still running at `deadline`, loses its claim, which is
    retried for `retry_for`. `clock` gives guards and timers their time. `uploads` says where files
    go, by default into a folder beside a SQLite file.
    """

    _is_async = False

    def at(
        self,
        owner: str,
        machine: str,
        id: str,
        *,
        actor: str | None = None,
        schema_hash: str | None = None,
    ) -> DraftHandle:
        """A handle on one draft; no I/O. Its steps are by `actor`, who defaults to the owner.

        With a client's `schema_hash`, its calls check that.
        """
        address = DraftAddress(self._subject, owner, machine, id, schema_hash, actor)
        return DraftHandle(address, self._runner)

    list = _blocking(listing.list_drafts)
    search = _blocking(listing.search_drafts)
    settle = _blocking(outcomes.settle)
    recover = _blocking(recovery.recover, has_effect=True)


class AsyncDrafts(_Drafts[AsyncStore]):
    """`Drafts` for asyncio. A handler may be async; one that is not runs in a thread."""

    _is_async = True

    def at(
        self,
        owner: str,
        machine: str,
        id: str,
        *,
        actor: str | None = None,
        schema_hash: str | None = None,
    ) -> AsyncDraftHandle:
        """A handle on one draft; no I/O. Its steps are by `actor`, who defaults to the owner.

        With a client's `schema_hash`, its calls check that.
        """
        address = DraftAddress(self._subject, owner, machine, id, schema_hash, actor)
        return AsyncDraftHandle(address, self._runner)

    list = _awaitable(listing.list_drafts)
    search = _awaitable(listing.search_drafts)
    settle = _awaitable(outcomes.settle)
    recover = _awaitable(recovery.recover, has_effect=True)


def settings_of(drafts: Drafts | AsyncDrafts) -> DraftSettings:
    """The rest of the package reads a host's settings through this alone."""
    return drafts._subject


def store_of(drafts: Drafts) -> Store:
    return drafts._store


def in_place(drafts: Drafts) -> AsyncDrafts:
    """The same drafts for a view to await, on a host that has no event loop."""
    awaitable = AsyncDrafts.__new__(AsyncDrafts)
    vars(awaitable).update(vars(drafts), _runner=InPlaceRunner(drafts._runner))
    return awaitable


def check_caller(
    drafts: Drafts | AsyncDrafts, owner: str, machine: str, schema_hash: str | None
) -> DraftRejected | None:
    """The refusal that any call by this caller would get, or None. It does no I/O.

    A transport asks this before it reads a body, so that the codes come in their order.
    """
    try:
        admit_caller(settings_of(drafts), owner, machine, schema_hash)
    except Refusal as refusal:
        return rejection_of(refusal)
    return None
