"""`Drafts` and `DraftHandle`, and their async twins: the public API of stored drafts.

Each method is written once elsewhere, as an operation. `_blocking` and `_awaitable` turn an
operation into a method that runs it.
"""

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
    catch_failures,
    catch_refusals,
    refuse_effect,
    rejection_of,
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
    """Pairs a runner with a subject, which is the first argument of each of its operations."""

    def __init__(self, subject: Subject, runner: Any) -> None:
        self._subject = subject
        self._runner = runner

    def _prepare(self, operation: Operation[T], has_effect: bool) -> Operation[T | DraftRejected]:
        """Wrap an operation to return its refusals, and to suit any transaction around it."""
        if not isinstance(self._runner, JoinedRunner | AsyncJoinedRunner):
            is_bound = has_effect and self._runner.may_be_rolled_back()
            return catch_failures(refuse_effect() if is_bound else operation)
        # A refusal does not roll the savepoint back, since a timer may have fired before it, and
        # the refusal may show the draft that the timer wrote.
        return catch_failures(
            refuse_effect() if has_effect else savepoint(catch_refusals(operation))
        )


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
    """The calls on one draft. Get one from `Drafts.at`.

    A call never raises for a refusal or a database failure. It returns a `DraftRejected`, so test
    the result's `ok`.
    """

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
    """`DraftHandle` for asyncio. Get one from `AsyncDrafts.at`.

    A `send` whose caller is cancelled runs on, and still records its outcome.
    """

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
            uploads=_default_uploads(store) if uploads is None else uploads,
        )
        check_uploads(settings, can_await=self._is_async)
        is_async_postgres = self._is_async and store.dialect == "postgres"
        check_functions(settings, can_await=self._is_async, has_async_connection=is_async_postgres)
        super().__init__(settings, runner_of(store))
        self._store: AnyStore = store

    def using(self, connection: object) -> Self:
        """Return a copy whose calls run inside the open transaction of your own connection.

        Each call runs under a savepoint, and nothing is committed for you. `send`, `upload` and
        `recover` are refused as `effect-bound`, since a rollback could not undo them.

        Args:
            connection: A psycopg or sqlite3 connection to the store's database.

        Raises:
            ValueError: The connection is in autocommit mode, with no transaction open.
        """
        joined = copy(self)
        joined._subject = replace(self._subject, joined=True)
        joined._runner = (
            AsyncJoinedRunner(connection) if self._is_async else JoinedRunner(connection)
        )
        return joined


def _default_uploads(store: Store | AsyncStore) -> Uploads | None:
    """The default for uploads: a folder beside a SQLite file, and none for another database."""
    database = runner_of(store).database
    path = database.path if isinstance(database, Sqlite | AsyncSqlite) else IN_MEMORY
    return None if path == IN_MEMORY else Uploads(f"{path}-uploads")


class Drafts(_Drafts[Store]):
    """The stored drafts of some machines. Make one at start-up, and share it between threads.

    Args:
        store: A store from `open_store`, or from `django_store`.
        machines: The machines whose drafts it serves.
        effects: The handler of each effect, by the effect's name.
        on_enter: Hooks by state. Each is called in the transaction of a step into its state.
        after_enter: Hooks by state. The worker calls each after such a step has been committed.
        ttl: How long a draft may be idle before it is deleted. With None, drafts never expire.
        lease: How long a process that has gone silent keeps the right to run an effect.
        retry_for: How long an effect with an unknown outcome is retried. Keep it below the time for
            which your provider remembers idempotency keys.
        deadline: How long the lease is renewed while a handler is still running.
        max_bytes: The size limit on an input, a context, and a draft's unfinished typing.
        max_drafts: The most drafts that one owner may have of one machine.
        clock: Returns the time for rules and timers, as an aware datetime.
        uploads: Where files are stored. With a SQLite file, the default is a folder beside it.

    Raises:
        DefinitionError: A handler is missing or cannot be called, a hook names an unknown state, or
            a machine takes files and there is nowhere to store them.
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
        """Return a handle on one draft, which need not exist yet. This does no I/O.

        Args:
            owner: Whom the draft belongs to, as your authentication identifies them.
            machine: The machine's id.
            id: The draft's id, which is unique for that owner and machine.
            actor: Who to name in the history, if not the owner.
            schema_hash: The client's schema hash. If it is not the machine's, every call is
                `schema-mismatch`.
        """
        address = DraftAddress(self._subject, owner, machine, id, schema_hash, actor)
        return DraftHandle(address, self._runner)

    list = _blocking(listing.list_drafts)
    search = _blocking(listing.search_drafts)
    settle = _blocking(outcomes.settle)
    recover = _blocking(recovery.recover, has_effect=True)


class AsyncDrafts(_Drafts[AsyncStore]):
    """`Drafts` for asyncio. It takes the same arguments, with a store from `open_async_store`.

    A handler may be async. One that is not async runs in a thread.
    """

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
        """Return a handle on one draft, as `Drafts.at` does. This does no I/O."""
        address = DraftAddress(self._subject, owner, machine, id, schema_hash, actor)
        return AsyncDraftHandle(address, self._runner)

    list = _awaitable(listing.list_drafts)
    search = _awaitable(listing.search_drafts)
    settle = _awaitable(outcomes.settle)
    recover = _awaitable(recovery.recover, has_effect=True)


def settings_of(drafts: Drafts | AsyncDrafts) -> DraftSettings:
    """The drafts' private settings, for use elsewhere in trax_sm."""
    return drafts._subject


def store_of(drafts: Drafts) -> Store:
    return drafts._store


def in_place(drafts: Drafts) -> AsyncDrafts:
    """Give blocking drafts the async interface, so that a view can run with no event loop."""
    awaitable = AsyncDrafts.__new__(AsyncDrafts)
    vars(awaitable).update(vars(drafts), _runner=InPlaceRunner(drafts._runner))
    return awaitable


def check_caller(
    drafts: Drafts | AsyncDrafts, owner: str, machine: str, schema_hash: str | None
) -> DraftRejected | None:
    """The refusal that any call by this caller would get, or None. It does no I/O.

    A route asks this before it reads a body, so that the codes come in their documented order.
    """
    try:
        admit_caller(settings_of(drafts), owner, machine, schema_hash)
    except Refusal as refusal:
        return rejection_of(refusal)
    return None
