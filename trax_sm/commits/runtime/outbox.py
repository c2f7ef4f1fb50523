"""The jobs that one transaction queues: its effects and its after-commit firings.

They are stored in the same transaction as the records, so a crash cannot lose them.

Each job is also linked to the records that it is about. That lets a tick see that a record still
has work under way. Without the links, a rule that retries unpaid invoices would charge a card a
second time while the outcome of the first charge was still unknown.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Literal
from uuid import uuid4

from trax_sm.commits.runtime.world import View
from trax_sm.commits.storage.columns import quoted
from trax_sm.commits.storage.tables import Table
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Query, Statement, Statements
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.jobs.queue import Job, add_jobs

sql = Statements("outbox.sql", "trax_sm.commits")

IN_PROGRESS = "effect-in-progress"


def queue_of(system: str) -> str:
    """The name under which a system's jobs stand in the store's queue."""
    return f"commits:{system}"


def link_queued_jobs(system: str, tables: Iterable[Table]) -> Iterator[Query]:
    """Links each queued job to its record, and to those that its record refers to.

    This is for the jobs of 0.1.0, which kept no links.
    """
    for table in tables:
        for column in map(quoted, ["id", *table.references]):
            yield Statement(
                "insert into trax_job_record (job, record, is_ticked) "
                f"select job.id, stored.{column}, false "
                f"from trax_job as job join {table.sql} as stored on stored.id = job.subject "
                f"where job.queue = :queue and stored.{column} is not null on conflict do nothing"
            )(queue=queue_of(system))


class Outbox:
    """Collects a transaction's jobs until it closes.

    Attributes:
        to_run: The jobs that this process is to run as soon as the transaction has committed.
        ticked: The id of the record for which a tick began this work, if a tick did. It passes
            from a job to the jobs that it queues in turn.
    """

    def __init__(self, system: str) -> None:
        self._queue = queue_of(system)
        self._jobs: list[Job] = []
        self._about: dict[str, set[str]] = {}  # By job, the ids of the records that it is about.
        self.to_run: list[Job] = []
        self.ticked: str | None = None

    def add(
        self,
        kind: Literal["rule", "effect"],
        name: str,
        subject: View,
        *,
        copies_record: bool,
        runs_here: bool,
        about: Iterable[str] = (),
    ) -> None:
        """Queues a job. With `copies_record`, it keeps the subject's row as it is now."""
        payload = json.dumps(subject.row) if copies_record else None
        job = Job(str(uuid4()), self._queue, kind, name, subject.id, payload)
        self._jobs.append(job)
        self._about[job.id] = set(about)
        if runs_here:
            self.to_run.append(job)

    def inherit(self, job: Job) -> Operation[None]:
        """Makes these jobs part of the same work as `job`, which must still be on the queue."""
        for (record,) in (yield sql.ticked_record(job=job.id)):
            self.ticked = record

    def require_no_overlap(self) -> Operation[None]:
        """Raises Refusal if these jobs could repeat unfinished work for the ticked record.

        That is any work that an earlier tick began for the record, and any effect that is about
        the record and has the same shape as one of these. An after-commit rule may lead to any
        effect, so it is taken to match every job, on either side.
        """
        if not self._jobs:
            return
        names = {job.name for job in self._jobs}
        queues_a_rule = any(job.kind == "rule" for job in self._jobs)
        for id, kind, name, is_from_tick in (yield sql.unfinished_work(record=self.ticked)):
            if is_from_tick or name in names or kind == "rule" or queues_a_rule:
                message = f"It waits until the earlier {name}, job {id}, finishes or is dismissed."
                raise Refusal(IN_PROGRESS, message)

    def queries(self) -> list[Query]:
        """The queries that store the jobs and their links."""
        links = [
            [job, record, int(record == self.ticked)]
            for job, about in self._about.items()
            for record in sorted(about | {self.ticked} if self.ticked else about)
        ]
        queries = [add_jobs(self._jobs)] if self._jobs else []
        return [*queries, sql.link_jobs(links=json.dumps(links))] if links else queries
