"""Compares the shop's database with the provider's ledger, and with what shoppers were told."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from tests.chaos.provider import Amount, Charge
from tests.chaos.shop import HOLD
from tests.persistence.releases import amount_recorded
from trax_sm import Snapshot
from trax_sm.persistence import HistoryEntry


@dataclass
class Evidence:
    """`sales` are the rows that the on_enter hook wrote, and `letters` the orders mailed."""

    order_ids: list[str]
    snapshots: dict[str, Snapshot]
    histories: dict[str, list[HistoryEntry]]
    sales: list[Charge]
    jobs_left: int
    charges: list[Charge]
    refused_keys: set[str]
    letters: list[str]
    told_lines: list[tuple[str, str]]
    told_receipts: list[tuple[str, str]]


def audit(evidence):
    """The count of each kind of violation."""
    paid = {
        id: Charge(id, snapshot.context["receipt"], _amount_of(snapshot))
        for id, snapshot in evidence.snapshots.items()
        if snapshot.state == "Paid"
    }
    return {
        **_audit_money(evidence, paid),
        **_audit_hooks(evidence, paid),
        **_audit_writes(evidence, paid),
        **_audit_histories(evidence),
        "never finished": len(set(evidence.order_ids) - paid.keys()),
        "jobs never done": evidence.jobs_left,
    }


def _amount_of(paid):
    return Amount(*amount_recorded(paid.context, paid.version), paid.context["fee"])


def _by_order(charges):
    grouped = defaultdict(list)
    for charge in charges:
        grouped[charge.order_id].append(charge)
    return grouped


def _audit_money(evidence, paid):
    charged = _by_order(evidence.charges)
    return {
        "charged twice": sum(len(made) > 1 for made in charged.values()),
        "charged but unpaid": len(charged.keys() - paid.keys()),
        "recorded but not charged that amount": sum(paid[id] not in charged[id] for id in paid),
        "keys sent with other parameters": len(evidence.refused_keys),
    }


def _audit_hooks(evidence, paid):
    sales, letters = _by_order(evidence.sales), Counter(evidence.letters)
    ids = evidence.order_ids
    return {
        "sales not written once, as paid": sum(
            sales[id] != ([paid[id]] if id in paid else []) for id in ids
        ),
        "letters not sent once": sum(letters[id] != int(id in paid) for id in ids),
    }


def _audit_writes(evidence, paid):
    snapshots = evidence.snapshots
    lines = Counter(
        (id, line["sku"]) for id in snapshots for line in snapshots[id].context["lines"]
    )
    receipts = {(id, charge.key) for id, charge in paid.items()}
    lost = (set(evidence.told_lines) - lines.keys()) | (set(evidence.told_receipts) - receipts)
    return {
        "acknowledged writes lost": len(lost),
        "writes applied twice": sum(count > 1 for count in lines.values()),
    }


def _audit_histories(evidence):
    """A timer that fired twice would break its history: the second step starts where it did."""
    broken = early = missed = 0
    for id, snapshot in evidence.snapshots.items():
        history, due = evidence.histories[id], None
        sources = [*(step.before for step in history), snapshot.state]
        broken += sources != ["Cart", *(step.after for step in history)]
        for step in history:
            if due:
                early += step.trigger == "Lapse" and step.at < due
                # A payment may end after the hold, since no timer overtakes it.
                missed += step.trigger not in ("Lapse", "Pay") and step.at >= due
            if step.before != step.after:
                due = step.at + HOLD if step.after == "Review" else None
    return {"broken histories": broken, "timers fired early": early, "timers passed over": missed}
