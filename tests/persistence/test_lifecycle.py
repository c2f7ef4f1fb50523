"""Starting, loading, expiring and discarding a draft."""

from datetime import timedelta

from tests.persistence.flows import Add, build_shop, in_review, paid, shop, shop_v2, time_out

DAY = timedelta(days=1)
BOOK = Add(sku="book", cents=1000)


def test_start_creates_a_draft_once_and_load_returns_it(cart):
    assert cart.load().code == "not-found"
    started = cart.start()
    assert (started.snapshot, started.pending, started.forms) == (shop.initial(), False, {})
    advanced = cart.advance(BOOK)
    assert cart.start() == cart.load() == advanced != started


def test_one_id_under_two_owners_or_two_machines_is_separate_drafts(host):
    drafts = host.drafts(shop, build_shop("market"))
    carts = [drafts.at(*who, "1") for who in [("ada", "shop"), ("bo", "shop"), ("ada", "market")]]
    for cents, cart in enumerate(carts):
        cart.start()
        cart.advance(Add(sku="book", cents=cents))
    assert [cart.load().snapshot.context["total_cents"] for cart in carts] == [0, 1, 2]


def test_discard_needs_the_current_token_or_none(cart):
    stale = cart.start()
    current = cart.advance(BOOK)
    refused = cart.discard(token=stale.token)
    assert (refused.code, refused.current) == ("conflict", current)
    assert cart.discard(token=current.token) == current
    assert cart.discard().code == "not-found"
    cart.start()
    assert cart.discard().ok


def test_unless_committed_spares_a_draft_in_or_beyond_a_committed_state(cart):
    in_review(cart)
    assert cart.discard(unless_committed=True).ok
    paid(cart)
    assert cart.discard(unless_committed=True).code == "draft-committed"
    cart.advance("Ship", by_server=True)
    assert cart.discard(unless_committed=True).code == "draft-committed"
    assert cart.discard().ok


def test_a_token_is_not_reused_after_a_delete(cart):
    first = cart.start()
    cart.discard()
    cart.start()
    assert cart.advance(BOOK, token=first.token).code == "conflict"


def test_an_older_row_is_migrated_on_load_but_rewritten_only_by_a_write(host):
    token = host.cart().start().token
    cart = host.cart(shop_v2)
    assert cart.load().snapshot.version == 2
    assert host.sql("select version from snapshot_draft") == [(1,)]
    assert cart.advance(BOOK, token=token).ok
    assert host.sql("select version from snapshot_draft") == [(2,)]


def test_a_row_from_a_newer_release_is_never_overwritten_or_expired(host):
    token = in_review(host.cart(shop_v2)).token
    host.pass_time(2 * DAY)
    before, old = host.rows(), host.cart(ttl=DAY)
    results = [
        old.load(),
        old.start(),
        old.advance("Back"),
        old.save(shop.serialize(shop.initial()), token=token),
        old.send("Pay", token=token),
        old.keep_form("Add", {}),
        old.discard(),
    ]
    assert [result.code for result in results] == ["version-mismatch"] * 7
    assert host.rows() == before


def test_a_damaged_row_gives_rehydrates_code(host, cart):
    cart.start()
    host.sql("update snapshot_draft set context = :context", context='{"lines": 3}')
    refused = cart.load()
    assert (refused.code, refused.issues[0].path) == ("invalid-context", ("lines",))
    host.sql("update snapshot_draft set state = 'Gone'")
    assert cart.advance("Next").code == "unknown-state"


def test_load_and_start_delete_an_idle_draft_committed_or_not(host):
    cart = host.cart(ttl=DAY)
    paid(cart)
    host.pass_time(DAY * 0.9)
    assert cart.load().ok
    host.pass_time(DAY * 0.2)
    assert cart.load().code == "not-found"
    assert host.rows() == []
    in_review(cart)
    host.pass_time(2 * DAY)
    assert cart.start().snapshot == shop.initial()


def test_every_call_agrees_that_an_expired_draft_is_gone(host):
    cart = host.cart(ttl=DAY)
    calls = [
        lambda token: cart.send("Pay", token=token),
        lambda token: cart.advance(BOOK),
        lambda token: cart.save(shop.serialize(shop.initial()), token=token),
        lambda token: cart.keep_form("Add", {}),
        lambda token: cart.discard(),
        lambda token: cart.history(),
    ]
    for call in calls:
        token = in_review(cart).token
        host.pass_time(2 * DAY)
        assert (call(token).code, host.rows()) == ("not-found", [])
    assert host.gateway.calls == []


def test_a_write_resets_the_idle_time(host):
    cart = host.cart(ttl=DAY)
    cart.start()
    for call in (lambda: cart.advance(BOOK), lambda: cart.keep_form("Add", {}), cart.load):
        host.pass_time(DAY * 0.9)
        assert call().ok


def test_with_no_ttl_or_an_endless_one_nothing_expires(host):
    host.cart().start()
    host.pass_time(10_000 * DAY)
    assert host.cart().load().ok
    assert host.cart(ttl=timedelta.max).load().ok


def test_list_pages_through_one_owners_drafts_in_order_of_id(host):
    drafts = host.drafts()
    ids = ["10", "9", "Z", "a", "é"]
    for id in reversed(ids):
        drafts.at("ada", "shop", id).start()
    drafts.at("bo", "shop", "b").start()
    everything = drafts.list("ada", "shop")
    assert ([draft.id for draft in everything], len(everything), everything.next) == (ids, 5, None)
    first = drafts.list("ada", "shop", limit=3)
    second = drafts.list("ada", "shop", limit=2, after=first.next)
    assert ([*first, *second], second.next) == (everything.drafts, None)


def test_list_leaves_out_expired_drafts_and_names_unreadable_ones(host):
    drafts = host.drafts(ttl=DAY)
    drafts.at("ada", "shop", "idle").start()
    pending = drafts.at("ada", "shop", "pending")
    host.gateway.before.append(time_out)
    pending.send("Pay", token=in_review(pending).token)
    host.drafts(shop_v2).at("ada", "shop", "newer").start()
    host.pass_time(2 * DAY)
    page = drafts.list("ada", "shop")
    assert [(draft.id, draft.pending) for draft in page] == [("pending", True)]
    assert {id: why.code for id, why in page.unreadable.items()} == {"newer": "version-mismatch"}
