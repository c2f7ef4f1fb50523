"""Each JSON route's replies and refusals."""

import json
import socket
import sqlite3
import time
from contextlib import closing
from urllib.parse import quote

import httpx2
import pytest

from machines.order.order import order
from tests.http.shop import LOOPBACK, PATIENCE, SECRET, serving, shop, wait_for
from trax_sm.persistence.drafts import listing

PEN = {"trigger": "Add", "input": {"sku": "pen", "quantity": 2}}


def refusal(response):
    return response.status_code, response.json()["code"]


def reviewed(client):
    client.put("/order/a")
    client.post("/order/a/advance", json=PEN)
    return client.post("/order/a/advance", json={"trigger": "Next"}).json()["token"]


def test_start_gives_the_draft_and_again_the_same_one(client):
    response = client.put("/order/a")
    draft = response.json()
    assert draft == {
        "snapshot": json.loads(order.serialize(order.initial())),
        "token": draft["token"],
        "pending": False,
        "forms": {},
        "setAside": {},
        "awaiting": None,
        "revision": 1,
        "formsCleared": {},
        "lastStep": None,
        "ownerTag": draft["ownerTag"],
    }
    assert response.headers["cache-control"] == "no-store"
    assert client.put("/order/a").json() == client.get("/order/a").json() == draft


def test_a_request_that_is_tagged_for_one_owner_does_nothing_for_another(client):
    tagged = {"ownerTag": client.put("/order/a").json()["ownerTag"]}
    other = {"X-Owner": "two"}
    theirs = client.put("/order/a", headers=other).json()
    late = client.put("/order/a/forms/Add", json={"sku": "p"}, params=tagged, headers=other)
    assert refusal(late) == (409, "owner-mismatch")
    assert client.get("/order/a", headers=other).json() == theirs
    mine = client.get("/order/a", params=tagged).json()
    assert client.delete("/order/a", params={**tagged, "token": mine["token"]}).status_code == 200


def test_a_form_is_kept_only_over_the_revision_that_was_read(client):
    read = {"revision": client.put("/order/a").json()["revision"]}
    kept = client.put("/order/a/forms/Add", json={"sku": "p"}, params=read).json()
    late = client.put("/order/a/forms/Add", json={"sku": "b"}, params=read)
    assert (refusal(late), late.json()["current"]) == ((409, "conflict"), kept)
    unreadable = client.put("/order/a/forms/Add", json={}, params={"revision": "latest"})
    assert refusal(unreadable) == (400, "malformed")


def test_a_reply_gives_the_servers_time(client):
    before = time.time()
    given = int(client.put("/order/a").headers["trax-time"]) / 1000
    assert before - 0.001 <= given <= time.time() + 0.001


def test_a_repeated_send_charges_once(client):
    pay = {"trigger": "Pay", "token": reviewed(client)}
    paid = client.post("/order/a/send", json=pay).json()
    assert paid["snapshot"]["context"]["receipt"] == "r-1"
    assert client.post("/order/a/send", json=pay).json() == paid
    assert len(client.provider.calls) == 1


def test_a_refusal_is_a_problem_with_its_issues(client):
    client.put("/order/a")
    response = client.post("/order/a/advance", json={"trigger": "Add", "input": {"sku": "pen"}})
    problem = response.json()
    assert response.headers["content-type"] == "application/problem+json"
    assert refusal(response) == (problem["status"], "guard-failed") == (422, "guard-failed")
    assert [(issue["path"], issue["code"]) for issue in problem["issues"]] == [
        (["quantity"], "required")
    ]
    assert problem["detail"]


def test_a_conflict_carries_the_current_draft(client):
    stale = client.put("/order/a").json()["token"]
    current = client.post("/order/a/advance", json=PEN).json()
    for response in (
        client.post("/order/a/advance", json={**PEN, "token": stale}),
        client.post("/order/a/send", json={"trigger": "Pay", "token": stale}),
        client.delete("/order/a", params={"token": stale}),
    ):
        assert refusal(response) == (409, "conflict")
        assert response.json()["current"] == current


def test_a_request_id_fires_once(client):
    client.put("/order/a")
    first = client.post("/order/a/advance", json={**PEN, "requestId": "r"}).json()
    assert client.post("/order/a/advance", json={**PEN, "requestId": "r"}).json() == first
    other = client.post("/order/a/advance", json={"trigger": "Next", "requestId": "r"})
    assert refusal(other) == (409, "request-id-reused")


def test_discard_gives_the_draft_as_it_was(client):
    draft = client.put("/order/a").json()
    assert client.delete("/order/a", params={"token": draft["token"]}).json() == draft
    assert refusal(client.get("/order/a")) == (404, "not-found")


def test_discard_spares_typing_that_is_newer_than_its_revision(client):
    seen = client.put("/order/a").json()
    typed = client.put("/order/a/forms/Add", json={"sku": "pe"}).json()

    def discard(revision):
        return client.delete("/order/a", params={"token": seen["token"], "revision": revision})

    refused = discard(seen["revision"])
    assert (refusal(refused), refused.json()["current"]) == ((409, "conflict"), typed)
    for revision in ("", "-1", "1.5", "latest"):
        assert refusal(discard(revision)) == (400, "malformed")
    assert discard(typed["revision"]).json() == typed


def test_a_paid_draft_cannot_be_discarded(client):
    paid = client.post("/order/a/send", json={"trigger": "Pay", "token": reviewed(client)}).json()
    refused = client.delete("/order/a", params={"token": paid["token"]})
    assert (refusal(refused), client.get("/order/a").json()) == ((409, "draft-committed"), paid)


def test_a_missing_or_misspelt_token_discards_nothing(client):
    draft = client.put("/order/a").json()
    assert refusal(client.delete("/order/a")) == (400, "malformed")
    assert refusal(client.delete("/order/a", params={"tokn": "old"})) == (400, "malformed")
    assert client.get("/order/a").json() == draft


def test_a_form_is_kept_and_dropped_with_null(client):
    token = client.put("/order/a").json()["token"]
    kept = client.put("/order/a/forms/Add", json={"sku": "pe"}).json()
    assert (kept["forms"], kept["token"]) == ({"Add": {"sku": "pe"}}, token)
    headers = {"Content-Type": "application/json"}
    assert client.put("/order/a/forms/Add", content="null", headers=headers).json()["forms"] == {}


def test_a_save_needs_a_machine_that_allows_it(client):
    context = {"share": 5, "note": "Soon."}
    snapshot = {"machine": "claim", "version": 1, "state": "Open", "context": context}
    saved = client.put("/claim/a/snapshot", json={"snapshot": snapshot}).json()
    assert saved["snapshot"] == {**snapshot, "context": {"share": 0, "note": "Soon."}}
    again = client.put("/claim/a/snapshot", json={"snapshot": snapshot, "token": saved["token"]})
    assert again.json()["token"] != saved["token"]
    refused = client.put("/order/a/snapshot", json={"snapshot": snapshot})
    assert refusal(refused) == (403, "save-not-allowed")


def test_a_list_comes_in_pages(client):
    drafts = [{"id": id, **client.put(f"/order/{id}").json()} for id in "abc"]
    first = client.get("/order", params={"limit": 2}).json()
    assert first == {"drafts": drafts[:2], "unreadable": [], "next": "b"}
    last = client.get("/order", params={"after": "b"}).json()
    assert last == {"drafts": drafts[2:], "unreadable": [], "next": None}


def test_a_page_of_large_drafts_ends_early_and_next_reaches_them_all(client, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_CHARACTERS", 5000)
    for id in "abc":
        client.put(f"/order/{id}")
        client.put(f"/order/{id}/forms/Add", json="x" * 3000)
    first = client.get("/order").json()
    last = client.get("/order", params={"after": first["next"]}).json()
    assert [[draft["id"] for draft in page["drafts"]] for page in (first, last)] == [
        ["a", "b"],
        ["c"],
    ]


def test_a_row_from_a_newer_release_is_named_as_unreadable(client, tmp_path):
    client.put("/order/a")
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("update snapshot_draft set version = 99")
    assert client.get("/order").json()["unreadable"] == [{"id": "a", "code": "version-mismatch"}]
    assert refusal(client.get("/order/a")) == (409, "version-mismatch")


def test_an_owner_never_sees_anothers_draft(client):
    token = reviewed(client)
    mine = client.get("/order/a").json()
    other = {"headers": {"X-Owner": "two"}}
    assert client.get("/order", **other).json()["drafts"] == []
    for response in (
        client.get("/order/a", **other),
        client.delete("/order/a", params={"token": token}, **other),
        client.post("/order/a/advance", json={"trigger": "Back"}, **other),
        client.post("/order/a/send", json={"trigger": "Pay", "token": token}, **other),
        client.put("/order/a/forms/Add", json={}, **other),
    ):
        assert refusal(response) == (404, "not-found")
    assert client.put("/order/a", **other).json()["snapshot"]["state"] == "Cart"
    assert client.get("/order/a").json() == mine


def test_no_route_reaches_a_server_only_edge(client):
    draft = client.put("/claim/a").json()
    token, approved = draft["token"], {**draft["snapshot"], "state": "Approved", "context": {}}
    assert [
        refusal(response)
        for response in (
            client.post("/claim/a/advance", json={"trigger": "Approve"}),
            client.post("/claim/a/advance?by_server=true", json={"trigger": "Approve"}),
            client.post("/claim/a/send", json={"trigger": "Refund", "token": token}),
            client.post("/claim/a/advance", json={"trigger": "Approve", "by_server": True}),
            client.put("/claim/a/snapshot", json={"snapshot": approved, "token": token}),
        )
    ] == [*[(403, "server-only")] * 3, (400, "malformed"), (403, "state-reserved")]
    assert client.get("/claim/a").json() == draft
    assert not client.provider.calls


def test_an_invented_receipt_is_effect_bound(client):
    reviewed(client)
    response = client.post("/order/a/advance", json={"trigger": "Pay", "input": {"receipt": "x"}})
    assert refusal(response) == (403, "effect-bound")


def test_a_decline_gives_its_reason_and_the_freed_draft(client):
    token = client.put("/claim/a").json()["token"]
    settle = {"trigger": "Settle", "token": token, "request": {"number": "declined"}}
    response = client.post("/claim/a/send", json=settle)
    assert refusal(response) == (422, "declined")
    assert response.json()["detail"] == "No funds."
    assert response.json()["current"] == client.get("/claim/a").json()


def test_a_handlers_exception_leaves_the_draft_pending_and_tells_nothing(client):
    token = client.put("/claim/a").json()["token"]
    settle = {"trigger": "Settle", "token": token, "request": {"number": "broken"}}
    response = client.post("/claim/a/send", json=settle)
    assert refusal(response) == (424, "delivery-failed")
    assert SECRET not in response.text
    assert refusal(client.delete("/claim/a", params={"token": token})) == (
        409,
        "effect-in-progress",
    )


def test_logic_that_fails_on_an_input_is_no_500(client):
    client.put("/claim/a")
    response = client.post("/claim/a/advance", json={"trigger": "Split", "input": {"ways": 0}})
    assert refusal(response) == (422, "internal-error")


def test_a_closed_database_is_unavailable(app, fastapi_client):
    fastapi_client.portal.call(app.state.store.close)
    assert refusal(fastapi_client.put("/order/a")) == (503, "unavailable")


@pytest.mark.parametrize("id", ["a/snapshot", "a/forms/Add", "50%/2F", "%2F", "a b?#", "é/😀"])
def test_an_id_may_hold_any_character(app, id):
    with serving(app) as port, connect(port) as client:
        draft = client.put(f"/order/{quote(id, safe='')}").json()
        assert client.get("/order").json()["drafts"] == [{"id": id, **draft}]


def connect(port):
    url = f"http://127.0.0.1:{port}/drafts"
    return httpx2.Client(base_url=url, headers={"X-Owner": "one"}, **LOOPBACK)


def test_a_client_that_disconnects_mid_charge_does_not_lose_the_result(database_url):
    app = shop(database_url)
    provider = app.state.provider
    with serving(app) as port, connect(port) as client:
        body = json.dumps({"trigger": "Pay", "token": reviewed(client)})
        provider.gate.clear()
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(
                "POST /drafts/order/a/send HTTP/1.1\r\nHost: shop\r\nX-Owner: one\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
                f"{body}".encode()
            )
            assert provider.called.wait(PATIENCE)
        assert client.get("/order/a").json()["pending"]
        provider.gate.set()
        wait_for(lambda: not client.get("/order/a").json()["pending"])
        assert client.get("/order/a").json()["snapshot"]["context"]["receipt"] == "r-1"
    assert len(provider.calls) == 1


def test_a_request_that_is_cancelled_mid_charge_does_not_lose_the_result(app, fastapi_client):
    pay = {"trigger": "Pay", "token": reviewed(fastapi_client)}
    app.state.provider.gate.clear()

    async def send():
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as caller:
            await caller.post(
                "http://shop/drafts/order/a/send", json=pay, headers=fastapi_client.headers
            )

    sending = fastapi_client.portal.start_task_soon(send)
    assert app.state.provider.called.wait(PATIENCE)
    assert sending.cancel()
    assert fastapi_client.get("/order/a").json()["pending"]
    app.state.provider.gate.set()
    wait_for(lambda: fastapi_client.get("/order/a").json()["snapshot"]["state"] == "Paid")
