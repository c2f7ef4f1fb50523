"""Rewrites stored drafts at their machine's current version, and starts any new timers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from trax_sm.engine import Machine, Rejected
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts import rows
from trax_sm.persistence.drafts.applying import apply_all
from trax_sm.persistence.drafts.changes import DraftChange, rewrite
from trax_sm.persistence.drafts.listing import read_batch
from trax_sm.persistence.drafts.releases import Release, by_id
from trax_sm.persistence.drafts.rows import DraftRow, open_row
from trax_sm.persistence.effects.calls import call_for
from trax_sm.persistence.effects.claimed_steps import claimed_step
from trax_sm.persistence.effects.claims import read_claim
from trax_sm.persistence.operations.common import BATCH_SIZE, run, sql
from trax_sm.persistence.results import log
from trax_sm.persistence.store import Store


@dataclass(frozen=True, slots=True)
class UpgradeFailure:
    """A stored draft that an upgrade could not migrate, and left as it was. `rejected` says why."""

    owner: str
    machine: str
    id: str
    version: int
    rejected: Rejected


@dataclass(slots=True)
class UpgradeReport:
    """The progress of `upgrade_drafts`.

    Attributes:
        total: The number of drafts that were out of date.
        upgraded: How many have been rewritten, or would be in a dry run.
        skipped: How many were pending, or were written by someone else meanwhile.
        failed: How many could not be migrated.
        waiting: The pending effects that these machines cannot retry, each by key with the reason.
    """

    total: int = 0
    upgraded: int = 0
    skipped: int = 0
    failed: int = 0
    waiting: dict[str, str] = field(default_factory=dict)


def upgrade_drafts(
    store: Store,
    machines: Iterable[Machine],
    *,
    dry_run: bool = False,
    batch_size: int = BATCH_SIZE,
    on_progress: Callable[[UpgradeReport], object] | None = None,
    on_failure: Callable[[UpgradeFailure], object] | None = None,
) -> UpgradeReport:
    """Migrate the stored drafts of older versions, and start any new timers.

    It is safe to run beside a live site. Live writes win, and it changes nothing that a load would
    return, nor any idle time. Each batch is committed, so run it again to resume.

    Args:
        store: A store from `open_store`.
        machines: The machines whose drafts to upgrade.
        dry_run: Write nothing, and only report what would happen. This also tries to open the
            drafts that are at the current version already.
        batch_size: The most drafts in one transaction.
        on_progress: Called with the report after each batch.
        on_failure: Called for each draft that cannot be migrated.
    """
    if batch_size < 1:
        raise ValueError("batch_size must be at least 1.")
    upgrade = Upgrade(dry_run, batch_size, on_progress, on_failure)
    return run(store, upgrade.apply(list(by_id(machines).values())))


@dataclass
class Upgrade:
    """One run of `upgrade_drafts`, which fills in `report` as it goes."""

    dry_run: bool = False
    batch_size: int = BATCH_SIZE
    on_progress: Callable[[UpgradeReport], object] | None = None
    on_failure: Callable[[UpgradeFailure], object] | None = None
    report: UpgradeReport = field(default_factory=UpgradeReport)

    def apply(self, machines: list[Machine]) -> Operation[UpgradeReport]:
        report = self.report
        for machine in machines:
            [(count,)] = yield sql.count_outdated(machine=machine.id, version=machine.version)
            report.total += count
        for machine in machines:
            yield from self._walk(Release(machine))
            yield from self._find_waiting(machine)
        if not self.dry_run:
            log.info("Upgraded %d of %d drafts.", report.upgraded, report.total)
        return report

    def _walk(self, release: Release) -> Operation[None]:
        machine = release.machine
        # A release can add or change a timer without a new version. It can also break its drafts by
        # forgetting to bump the version, which a dry run should reveal.
        reads_current = self.dry_run or any(program_of(machine).timers.values())
        newest = machine.version if reads_current else machine.version - 1
        which = {"machine": machine.id, "version": newest}
        after, has_more = {"owner": "", "id": ""}, True
        while has_more:
            batch, _, has_more = yield from read_batch(
                rows.sql.upgradable_drafts, "owner, id", self.batch_size, **which, **after
            )
            if not batch:
                return
            after = {"owner": batch[-1].owner, "id": batch[-1].id}
            changes = [change for row in batch if (change := self._decide(release, row))]
            landed = len(changes) if self.dry_run else (yield from apply_all(changes))
            self.report.upgraded += landed
            self.report.skipped += len(changes) - landed
            if self.on_progress:
                self.on_progress(self.report)

    def _decide(self, release: Release, row: DraftRow) -> DraftChange | None:
        """The change that brings this row up to date, or None if it is to be left alone."""
        is_current = row.version == release.machine.version
        has_timers = bool(program_of(release.machine).timers.get(row.state))
        if is_current and not (has_timers or self.dry_run):
            return None
        try:
            loaded = open_row(row, release, datetime.now(UTC))
            change = rewrite(loaded, loaded.content)._replace(is_activity=False)
        except Refusal as refusal:
            self.report.total += is_current
            self._fail(
                UpgradeFailure(row.owner, row.machine, row.id, row.version, refusal.rejected)
            )
            return None
        if is_current and (not has_timers or change.result.row.timers == row.timers):
            return None
        self.report.total += is_current
        if row.pending:
            self.report.skipped += 1
            return None
        return change

    def _find_waiting(self, machine: Machine) -> Operation[None]:
        """Report each open claim that this machine's handler would not be allowed to retry."""
        for (key,) in (yield sql.open_claims(machine=machine.id)):
            claim = yield from read_claim(key)
            try:
                if claim and not claim.is_settled:
                    step = yield from claimed_step(claim, machine)
                    call_for(step, machine, key, claim.owner, claim.id)
            except Refusal as refusal:
                self.report.waiting[key] = refusal.rejected.message

    def _fail(self, failure: UpgradeFailure) -> None:
        self.report.failed += 1
        if self.on_failure:
            self.on_failure(failure)
