"""Calls the handler of a record's effect, under a claim that stores the act which it returns."""

import inspect
import json
import math
import time
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import contextmanager

from trax_sm.commits.handlers import Handler, RecordCall
from trax_sm.commits.runtime import intake
from trax_sm.commits.runtime.compiled import CompiledSystem
from trax_sm.commits.runtime.readings import sql
from trax_sm.commits.runtime.records import Records
from trax_sm.commits.shapes import Shape
from trax_sm.engine.results import Refusal
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.effects.once import claim_key, once
from trax_sm.persistence.handlers import Awaiting
from trax_sm.persistence.jobs.queue import Job
from trax_sm.persistence.settings import Terms

_SILENCE = 60.0  # A worker that is this many seconds late is taken to be gone.
_RENEWAL = 10.0  # A worker says that it is running at most once in this many seconds.

_RESOLVED_WITHOUT_ACT = (
    "An operator's result is not an act. Commit the act that the handler would have returned, "
    "if any, and then dismiss this job."
)


class EffectRunner:
    """Runs the effect jobs that these books have handlers for."""

    def __init__(
        self,
        system: CompiledSystem,
        records: Records,
        handlers: Mapping[str, Handler],
        terms: Terms,
    ) -> None:
        self._system, self._records = system, records
        self._handlers, self._terms = handlers, terms
        self._attended_at = -math.inf

    def announce_worker(self, again_in: float) -> Operation[None]:
        """Tells the commits of every process that a worker is running these handlers."""
        if time.monotonic() > self._attended_at + _RENEWAL:
            self._attended_at, system = time.monotonic(), self._system.model.name
            for shape in self._handlers:
                yield sql.attend(system=system, shape=shape, period=again_in + _SILENCE)

    def perform(self, job: Job) -> Operation[Job]:
        """Calls the handler until it has a result, and returns the job that commits its act.

        The act is the claim's recorded result, so a crash before it is committed cannot lose it.
        """
        if (handler := self._handlers.get(job.name)) is None:
            message = f"These books have no handler for {job.name}. Pass one in effects=."
            raise Refusal("internal-error", message)
        row = self._system.tables[job.name].completed(json.loads(job.payload or "{}"))
        records = self._records.remembered_for(claim_key(job.id))
        raised: list[str] = []

        def call(attempt: int) -> object:
            with _noting_failure(raised):
                result = handler(RecordCall(job.id, attempt, records.make(job.name, row)))
            return finish(result) if inspect.isawaitable(result) else self._outcome(result)

        async def finish(running: Awaitable[object]) -> JsonObject:
            with _noting_failure(raised):
                return self._outcome(await running)

        try:
            completed = yield from once(job.id, call, self._terms, lambda lease: lease.attempt)
        except Refusal as refusal:
            if raised and refusal.rejected.code == "delivery-failed":
                raise Refusal("delivery-failed", f"The handler raised {raised[0]}.") from None
            raise
        match completed.value:
            case {"refused": str(message)}:
                raise Refusal("malformed", message)
            case {"act": [_, *_] as arrivals}:
                return job._replace(kind="act", payload=json.dumps(arrivals))
            case None | {"act": []}:
                pass
            case _ if self._system.has_schedules:
                # The records do not show that the effect happened, so a tick could repeat it.
                raise Refusal("malformed", _RESOLVED_WITHOUT_ACT)
        return job._replace(kind="act", payload=None)  # It gave no act, or an operator ended it.

    def _outcome(self, result: object) -> JsonObject:
        """What the claim records of a handler's result.

        A result that is not valid is recorded too. The effect did happen, so it must not be tried
        again.
        """
        if isinstance(result, Awaiting):
            return {"refused": "A record's effect cannot wait. Have the webhook commit an act."}
        if isinstance(result, list | tuple) and any(isinstance(each, Shape) for each in result):
            return {"refused": "A handler may return one act. Make the others its parts."}
        if isinstance(result, type) and issubclass(result, Shape):
            return {"refused": f"{result.__name__} is a class. Call it to make an act."}
        try:
            arrivals = (
                intake.unpack(result, self._system.model) if isinstance(result, Shape) else []
            )
        except Refusal as refusal:
            return {"refused": refusal.rejected.message}
        version = self._system.model.version
        return {"act": [arrival._asdict() | {"version": version} for arrival in arrivals]}


@contextmanager
def _noting_failure(raised: list[str]) -> Iterator[None]:
    """Notes the class of the handler's exception, which the claim's own refusal does not name."""
    try:
        yield
    except Exception as error:
        raised.append(type(error).__name__)
        raise
