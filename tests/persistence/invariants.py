"""What must hold of the scheduler's database after every step, and when all is done."""

import json
from collections import Counter
from typing import NamedTuple

from tests.persistence.releases import HOLD, amount_recorded


class Stored(NamedTuple):
    version: int
    state: str
    context: dict
    token: str
    pending: str | None

    @property
    def skus(self):
        return [line["sku"] for line in self.context["lines"]]


class Observer:
    """Reads the tables behind the library's back, and remembers what they have shown."""

    def __init__(self, host):
        self.sql = host.sql
        self.ledger = {}  # The provider's, by key: the amount, currency and fee, and its verdict.
        self.changed_keys = 0
        self.mailed = set()
        self.receipts = set()
        self.skus = set()
        self.tokens = []
        self.draft = None
        self.seen = Counter()

    @property
    def pending(self):
        return self.draft and self.draft.pending

    def check(self, now):
        assert not self.changed_keys, "one key was given two amounts"
        before, self.draft = self.draft, self._read()
        unsettled = "select key from effect_claim where id is not null and settled_at is null"
        pending = [(self.pending,)] if self.pending else []
        assert self.sql(unsettled) == pending, "claims and pending drafts differ"
        if self.draft:
            self._check_draft(before)
        for key, (_, is_approved) in self.ledger.items():
            assert not is_approved or key in {self.pending, *self.receipts}, "a charge was lost"
        self._check_jobs()
        self._check_history(now)

    def check_at_rest(self):
        assert self.sql("select kind from trax_job") == [], "a job is never done"
        charged = [key for key, (_, is_approved) in self.ledger.items() if is_approved]
        assert sorted(self.receipts) == sorted(charged)
        assert sorted(receipt for receipt, _ in self.mailed) == sorted(charged)

    def _read(self):
        columns = "version, state, cast(context as text), token, pending"
        for version, state, context, *rest in self.sql(f"select {columns} from snapshot_draft"):
            return Stored(version, state, json.loads(context), *rest)
        return None

    def _check_draft(self, before):
        draft, context = self.draft, self.draft.context
        assert len(draft.skus) == len(set(draft.skus)), "a request was applied twice"
        self.skus.update(draft.skus)
        if draft.state == "Paid":
            recorded = (*amount_recorded(context, draft.version), context["fee"])
            assert self.ledger[context["receipt"]] == (recorded, True), "recorded, not charged"
            self.receipts.add(context["receipt"])
        if before and before.token == draft.token:
            assert (before.state, before.skus) == (draft.state, draft.skus), "a write was lost"
            assert before.context == context or before.version < draft.version
        else:
            assert draft.token not in self.tokens, "a token came back, so a write was lost"
            self.tokens.append(draft.token)
        if before:
            assert before.version <= draft.version, "a newer row was overwritten"
            was_reset = (draft.state, draft.skus) == ("Cart", [])
            assert was_reset or draft.skus[: len(before.skus)] == before.skus, "a write was lost"
            if before.pending:
                assert before.skus == draft.skus, "a pending draft was edited"
                assert draft.state != "Cart", "a timer overtook an effect"

    def _check_jobs(self):
        jobs = self.sql("select kind, id, payload from trax_job")
        kinds = Counter(kind for kind, _, _ in jobs)
        is_held = bool(self.draft) and self.draft.state == "Review" and not self.pending
        assert kinds["timer"] == is_held, "timers and held drafts differ"
        effects = [id for kind, id, _ in jobs if kind == "effect"]
        assert effects == ([self.pending] if self.pending else []), "jobs and claims differ"
        queued = [
            json.loads(payload)["snapshot"]["context"]["receipt"]
            for kind, _, payload in jobs
            if kind == "on_enter"
        ]
        sales = [receipt for (receipt,) in self.sql("select receipt from sale")]
        assert sorted(queued + sales) == sorted(self.receipts), "a sale is not recorded once"
        self.seen["queued hook"] += len(queued)
        waiting = "select 1 from effect_claim where outcome like '%waits for the release%'"
        self.seen["waiting claim"] += len(self.sql(waiting))

    def _check_history(self, now):
        state, entered_at = "Cart", None
        steps = "select trigger_name, source, target, taken_at from trax_history order by revision"
        for trigger, source, target, at in (history := self.sql(steps)):
            assert source == state, "the history has a gap, or a step twice"
            if trigger == "Lapse":
                assert entered_at + HOLD.total_seconds() <= at <= now.timestamp(), "an early timer"
                self.seen["timer"] += 1
            state, entered_at = target, at if target != source else entered_at
        assert state == self.draft.state if self.draft else not history, "the history is behind"
