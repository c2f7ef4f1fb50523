"""The order machine: its prices and its migrations."""

import json

from machines.order.order import Add, Remove, order


def test_the_total_follows_the_lines():
    snapshot, totals = order.initial(), []
    for trigger in Add(sku="book", quantity=2), Add(sku="pen", quantity=3), Remove(sku="book"):
        snapshot = order.advance(snapshot, trigger).snapshot
        totals.append(snapshot.context["total_cents"])
    assert totals == [2400, 2850, 450]
    assert order.advance(snapshot, Remove(sku="book")).code == "guard-failed"


def test_version_one_gains_a_renamed_field_a_new_field_and_a_renamed_state():
    line = {"sku": "pen", "quantity": 2, "unit_cents": 100}
    stored = {"machine": "order", "version": 1, "state": "Confirm", "context": {"items": [line]}}
    snapshot = order.rehydrate(json.dumps(stored)).snapshot
    assert (snapshot.version, snapshot.state) == (3, "Review")
    assert snapshot.context == {"lines": [line], "currency": "USD", "total_cents": 200}
