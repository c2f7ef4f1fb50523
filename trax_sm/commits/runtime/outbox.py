"""The jobs that one transaction queues: its effects and its after-commit firings.

They are stored in the same transaction as the records, so a crash cannot lose them.

Each job is also linked to the records that it is about. That lets a tick see that a record still
has work under way. Without the links, a rule that retries unpaid invoices would charge a card a
second time while the outcome of the first charge was still unknown.
"""

import json
from collections.abc import Collection, Mapping
from functools import partial
from typing import Literal
from uuid import uuid4

from trax_sm.commits.runtime.links import named_by, origins_of, reached_from, work_about_all
from trax_sm.commits.runtime.world import View
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Query, Statements
from trax_sm.persistence.database.steps import Operation, Rows
from trax_sm.persistence.jobs.queue import Job, add_jobs

sql = Statements("outbox.sql", "trax_sm.commits")

IN_PROGRESS = "effect-in-progress"


def queue_of(system: str) -> str:
    """The name under which a system's jobs stand in the store's queue."""
    return f"commits:{system}"


class Outbox:
    """Collects a transaction's jobs until it closes.

    Attributes:
        to_run: The jobs that this process is to run as soon as the transaction has committed.
        ticked: The id of the record for which a tick began this work, if a tick did. It passes
            from a job to the jobs that it queues in turn.
    """

    def __init__(self, system: str) -> None:
        self._queue = queue_of(system)
        self._jobs: dict[Job, View] = {}  # Each job, with the record that it is for.
        self.to_run: list[Job] = []
        self.ticked: str | None = None
        self._inherited: set[str] = set()  # The records that the rule's own job was about.

    def add(
        self,
        kind: Literal["rule", "effect"],
        name: str,
        subject: View,
        *,
        copies_record: bool,
        runs_here: bool,
    ) -> None:
        """Queues a job. With `copies_record`, it keeps the subject's row as it is now."""
        payload = json.dumps(subject.row) if copies_record else None
        job = Job(str(uuid4()), self._queue, kind, name, subject.id, payload)
        self._jobs[job] = subject
        if runs_here:
            self.to_run.append(job)

    def inherit(self, job: Job) -> Operation[None]:
        """Makes these jobs part of the same work as `job`, which must still be on the queue."""
        for record, is_ticked in (yield sql.linked_records(job=job.id)):
            if is_ticked:
                self.ticked = record
            if job.kind == "rule":
                self._inherited.add(record)

    def require_no_overlap(
        self, ticked: View, new: Collection[View], deciding: Collection[str]
    ) -> Operation[None]:
        """Raises Refusal if these jobs could repeat unfinished work.

        That is work which is about the ticked record, or about all the stored records that one of
        these jobs names. `new` has the records that this transaction created, and `deciding`
        the shapes of those whose changing state its rules tested.
        """
        if self._jobs:
            _refuse_repeats(self._jobs, (yield sql.unfinished_work(record=ticked.id)))
        for job, subject in self._jobs.items():
            if (named := named_by(subject, new)) and ticked not in named:
                query = yield from ticked.world.evaluate_one(
                    partial(work_about_all, named, ticked, deciding)
                )
                _refuse_repeats([job], (yield query))

    def require_none_shared(
        self,
        new: Collection[View],
        deciding: Collection[str],
        effects: Collection[str],
        *,
        counts_rules: bool,
    ) -> Operation[None]:
        """Raises Refusal if an effect would name a deciding record that has one unfinished.

        It makes no difference which record the earlier effect was for. A queued rule is taken to
        lead to each of the `effects` that can refer to a record which its subject leads to.
        With `counts_rules`, an earlier queued rule counts as an unfinished effect too.
        """
        for job, subject in self._jobs.items():
            if job.kind == "effect":
                named = dict.fromkeys(named_by(subject, new), frozenset({job.name}))
            else:
                reached = yield from subject.world.evaluate_one(partial(reached_from, [subject]))
                named = {view: _able_to_name(view, effects) for view in reached if view not in new}
            for view, shapes in named.items():
                if shapes and view.shape in deciding and view.id != self.ticked:
                    for id, kind, name, _ in (yield sql.unfinished_work(record=view.id)):
                        if name in shapes or (kind == "rule" and counts_rules):
                            raise _waiting_for(name, id)

    def queries(self, creators: Mapping[View, View]) -> Operation[list[Query]]:
        """The queries that store the jobs and their links.

        `creators` has, for each record that a rule created, the record that the rule fired for.
        """
        if not self._jobs:
            return []
        starts = [origins_of(subject, creators) for subject in self._jobs.values()]
        reached = yield from starts[0][0].world.evaluate(reached_from, starts)
        links = []
        for (job, subject), about in zip(self._jobs.items(), reached, strict=True):
            records = {view.id for view in about} | {self.ticked or job.subject}
            # A stored record inherits nothing, or the links would grow all along a waiting list.
            records |= self._inherited if subject in creators else set()
            links += [[job.id, record, int(record == self.ticked)] for record in sorted(records)]
        return [add_jobs(self._jobs), sql.link_jobs(links=json.dumps(links))]


def _refuse_repeats(jobs: Collection[Job], unfinished: Rows) -> None:
    """Raises Refusal if an earlier job is an earlier tick's, or has the shape of one of `jobs`.

    An after-commit rule may lead to any effect, so it is taken to match every job, on either side.
    """
    names = {job.name for job in jobs}
    queues_a_rule = any(job.kind == "rule" for job in jobs)
    for id, kind, name, is_from_tick in unfinished:
        if is_from_tick or name in names or kind == "rule" or queues_a_rule:
            raise _waiting_for(name, id)


def _able_to_name(record: View, effects: Collection[str]) -> frozenset[str]:
    """Those of the effects' shapes that have a reference to the record's shape."""
    return frozenset(
        shape
        for shape, table in record.world.tables.items()
        if shape in effects and record.shape in table.references.values()
    )


def _waiting_for(name: str, job: str) -> Refusal:
    message = f"It waits until the earlier {name}, job {job}, finishes or is dismissed."
    return Refusal(IN_PROGRESS, message)
