"""What the processes do until they are killed: shop, work the queue, and run the back office."""

import random
import time
import uuid
from contextlib import suppress

from tests.chaos.shop import trouble_of
from tests.persistence.releases import Add
from trax_sm.persistence import StoreError, list_effects, resolve_effect, upgrade_drafts

_TRY_AT_ONCE = {"conflict", "declined", "no-transition"}
_TRY_LATER = {"delivery-failed", "effect-in-progress", "version-mismatch"}


class _NotNowError(Exception):
    """The order waits for somebody else, or for a newer release."""


def go_shopping(order_ids, shop):
    while True:
        for order_id in sorted(set(order_ids) - shop.journal.subjects("paid")):
            with suppress(_NotNowError):
                _buy(shop.drafts.at("shopper", "shop", order_id), order_id, shop.journal)
        time.sleep(0.2)


def _buy(cart, order_id, journal):
    """Take the order as far as it will go, from wherever it is."""

    def add_a_line():
        # Nobody else adds this sku, so a lost write is never covered up by a later one.
        sku = uuid.uuid4().hex
        if _answered(cart.advance, Add(sku=sku, price=random.randint(1, 499)), request_id=sku).ok:
            journal.add("line", order_id, sku)

    def has_lapsed():
        return any(step.trigger == "Lapse" for step in _answered(cart.history))

    while (draft := _answered(cart.start)).snapshot.state != "Paid":
        if len(draft.snapshot.context["lines"]) < 2:
            add_a_line()
        elif draft.snapshot.state == "Cart":
            _answered(cart.advance, "Next", token=draft.token)
        elif draft.awaiting or (trouble_of(order_id) == "wanders off" and not has_lapsed()):
            raise _NotNowError
        elif not (sent := _answered(cart.send, "Pay", token=draft.token)).ok:
            if sent.code == "declined":
                add_a_line()
        elif not sent.pending:
            draft = sent
            break
    journal.add("paid", order_id, draft.snapshot.context["receipt"])


def _answered(call, *args, **options):
    """Repeat a call until the database answers it, which its token or request id makes safe."""
    while not (result := call(*args, **options)).ok and result.code == "unavailable":
        time.sleep(0.05)
    if not result.ok and result.code in _TRY_LATER:
        raise _NotNowError
    assert result.ok or result.code in _TRY_AT_ONCE, result
    return result


def work_the_queue(shop):
    while True:
        shop.drafts.recover(early=False)
        time.sleep(0.2)


def run_the_back_office(shop):
    while True:
        with suppress(StoreError, _NotNowError):
            _upgrade_once(shop)
            _resolve_what_waits(shop)
            _take_webhooks(shop)
        time.sleep(0.2)


def _upgrade_once(shop):
    if str(shop.version) not in shop.journal.subjects("upgraded"):
        assert not upgrade_drafts(shop.store, [shop.machine]).failed
        shop.journal.add("upgraded", shop.version)


def _resolve_what_waits(shop):
    """As an operator does: with the provider's word, and with no machine at all."""
    for effect in list_effects(shop.store):
        if "waits for the release" in (effect.reason or ""):
            refused = resolve_effect(shop.store, effect.key, shop.provider.outcome(effect.key))
            assert refused is None or refused.code in ("conflict", "effect-in-progress"), refused
            if refused is None:
                shop.journal.add("resolved", effect.key)


def _take_webhooks(shop):
    for key in shop.provider.webhooks_due(shop.version):
        settled = _answered(shop.drafts.settle, key, shop.provider.outcome(key))
        assert settled.ok, settled
        shop.journal.add("webhook", key)
        shop.provider.note_delivered(key)
