from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tests.chaos.audit import Evidence, audit
from tests.chaos.provider import Amount, Charge, KeyReusedError, Provider
from tests.chaos.run import run
from tests.chaos.shop import HOLD
from tests.support.postgres import find_binaries
from trax_sm import Snapshot
from trax_sm.persistence import Declined, HistoryEntry

needs_binaries = pytest.mark.skipif(not find_binaries(), reason="needs Postgres's local binaries")

CHARGE = Charge("1", "key", Amount(50, "USD", 100))


@needs_binaries
def test_a_small_run_breaks_no_promise():
    done, violations = run(orders=90, kills=10, restarts=1)
    assert [done[name] for name in ("orders", "kills", "restarts", "deploys")] == [90, 10, 1, 4]
    assert min(done["timers fired"], done["webhooks"], done["calls repeated under a key"]) > 0
    assert not any(violations.values()), violations


def test_the_provider_remembers_a_key_and_refuses_it_with_another_amount(tmp_path):
    with closing(Provider(tmp_path / "ledger")) as provider, suppress(Declined, TimeoutError):
        provider.charge("key", "1", CHARGE.amount, version=1)
    with closing(Provider(tmp_path / "ledger")) as provider:
        with pytest.raises(KeyReusedError):
            provider.charge("key", "1", CHARGE.amount._replace(currency="JPY"), version=2)
        assert provider.refused_keys() == {"key"}


def history(*steps):
    """Each step is a trigger, its time in holds, and its two states."""
    start = datetime(2100, 1, 1, tzinfo=UTC)
    return {
        "1": [
            HistoryEntry(start + holds * HOLD, None, trigger, {}, before, after, 1)
            for trigger, holds, before, after in steps
        ]
    }


def paid(*skus):
    context = {"lines": [{"sku": sku} for sku in skus], "receipt": "key"}
    return {"1": Snapshot("shop", 1, "Paid", context | {"total": 5, "currency": "USD", "fee": 100})}


def charged(**amount):
    return [CHARGE._replace(amount=CHARGE.amount._replace(**amount))]


NEXT, PAY = ("Next", 0, "Cart", "Review"), ("Pay", 9, "Review", "Paid")
LAPSE, AGAIN = ("Lapse", 1, "Review", "Cart"), ("Next", 2, "Cart", "Review")
SOUND = Evidence(
    order_ids=["1"],
    snapshots=paid("book"),
    histories=history(NEXT, LAPSE, AGAIN, PAY),
    sales=[CHARGE],
    jobs_left=0,
    charges=[CHARGE],
    refused_keys=set(),
    letters=["1"],
    told_lines=[("1", "book")],
    told_receipts=[("1", "key")],
)
FAULTS = [
    ("charged twice", "charges", [CHARGE, CHARGE._replace(key="another")]),
    ("charged but unpaid", "charges", [CHARGE, CHARGE._replace(order_id="2")]),
    ("recorded but not charged that amount", "charges", []),
    ("recorded but not charged that amount", "charges", charged(mills=5)),
    ("recorded but not charged that amount", "charges", charged(currency="JPY")),
    ("recorded but not charged that amount", "charges", charged(fee=902)),
    ("keys sent with other parameters", "refused_keys", {"key"}),
    ("sales not written once, as paid", "sales", []),
    ("sales not written once, as paid", "sales", [CHARGE, CHARGE]),
    ("sales not written once, as paid", "sales", charged(mills=5)),
    ("letters not sent once", "letters", []),
    ("letters not sent once", "letters", ["1", "1"]),
    ("acknowledged writes lost", "snapshots", paid()),
    ("acknowledged writes lost", "told_receipts", [("1", "another")]),
    ("writes applied twice", "snapshots", paid("book", "book")),
    ("broken histories", "histories", history(NEXT, LAPSE, LAPSE, AGAIN, PAY)),
    ("broken histories", "histories", history(NEXT)),
    ("timers fired early", "histories", history(NEXT, ("Lapse", 0.9, *LAPSE[2:]), AGAIN, PAY)),
    ("timers passed over", "histories", history(NEXT, ("Add", 1, "Review", "Review"), PAY)),
    ("never finished", "order_ids", ["1", "2"]),
    ("jobs never done", "jobs_left", 1),
]


@pytest.mark.parametrize(("violation", "part", "damaged"), FAULTS)
def test_the_audit_names_each_violation_and_no_other(violation, part, damaged):
    found = audit(replace(SOUND, **{part: damaged}))
    assert {name: count for name, count in found.items() if count} == {violation: 1}


def test_sound_evidence_passes_and_every_kind_of_violation_has_a_case():
    assert audit(SOUND) == {violation: 0 for violation, _, _ in FAULTS}
