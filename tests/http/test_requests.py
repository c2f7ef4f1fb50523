"""How the routes read a request, and refuse one that is malformed or too large."""

import io
import json
from functools import partial

import httpx2
import pytest

from machines.order.order import order
from tests.http.shop import MAX_BYTES
from tests.http.test_routes import PEN, refusal
from tests.support.django_site import post_to_wsgi

JSON = {"Content-Type": "application/json"}
WRITES = [("POST", "advance"), ("POST", "send"), ("PUT", "snapshot"), ("PUT", "forms/Add")]


def read_by_fastapi(app, client, path, headers):
    taken = []

    async def body():
        for _ in range(1000):
            taken.append(MAX_BYTES // 4)
            yield b" " * taken[-1]

    async def post():
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as caller:
            return await caller.post(f"http://shop{path}", content=body(), headers=headers)

    return refusal(client.portal.call(post)), sum(taken)


def read_by_django(client, path, headers):
    body = io.BytesIO(b" " * MAX_BYTES * 250)
    given = {**client.headers, "content-length": str(len(body.getvalue())), "x-owner": ""}
    given |= {name.lower(): value for name, value in headers.items()}
    response = post_to_wsgi(path, given, body)
    return (response.status_code, json.loads(response.content)["code"]), body.tell()


@pytest.fixture(params=["fastapi", "django"])
def offer(request, app):
    """Offers a body far over the limit. Gives the refusal, and how many bytes were taken."""
    client = request.getfixturevalue(f"{request.param}_client")
    read = read_by_django if request.param == "django" else partial(read_by_fastapi, app)
    return lambda headers, machine="order": read(
        client, f"/drafts/{machine}/a/advance", {**JSON, **headers}
    )


def test_a_body_of_unknown_length_is_read_only_to_the_limit(app, fastapi_client):
    headers = {**JSON, "X-Owner": "one"}
    taken = read_by_fastapi(app, fastapi_client, "/drafts/order/a/advance", headers)
    assert taken == ((413, "too-large"), MAX_BYTES * 5 // 4)


def test_a_body_that_ends_before_its_length_is_malformed(django_client):
    django_client.put("/order/a")
    headers = {**django_client.headers, **JSON, "content-length": "3"}
    response = post_to_wsgi("/drafts/order/a/forms/Add", headers, io.BytesIO(b"12"), "PUT")
    assert json.loads(response.content)["detail"] == "The body was cut short."


@pytest.mark.parametrize("length", [str(MAX_BYTES + 1), "9" * 5000], ids=["just", "far"])
def test_a_body_declared_too_large_is_not_read(offer, length):
    assert offer({"X-Owner": "one", "Content-Length": length}) == ((413, "too-large"), 0)


def test_the_caller_is_admitted_before_the_body_is_read(offer):
    old = {"X-Owner": "one", "Trax-Schema": "old"}
    assert offer({**old, "X-Owner": " "}, "x") == ((401, "unauthenticated"), 0)
    assert offer({}) == ((401, "unauthenticated"), 0)
    assert offer(old, "x") == ((404, "unknown-machine"), 0)
    assert offer(old) == ((409, "schema-mismatch"), 0)


def test_the_servers_own_schema_hash_is_admitted(client):
    assert client.put("/order/a", headers={"Trax-Schema": order.schema_hash}).is_success


def test_a_body_at_the_limit_is_read(client):
    client.put("/order/a")
    body = json.dumps(PEN).ljust(MAX_BYTES)
    assert client.post("/order/a/advance", content=body, headers=JSON).is_success
    assert client.post("/order/a/advance", content=body + " ", headers=JSON).status_code == 413


@pytest.mark.parametrize(("method", "route"), WRITES)
def test_a_body_must_say_that_it_is_json(client, method, route):
    for media_type in (None, "text/plain", "text/plain; application/json", "multipart/form-data"):
        headers = {"Content-Type": media_type} if media_type else {}
        response = client.request(method, f"/order/a/{route}", content="{}", headers=headers)
        assert refusal(response) == (415, "malformed")


def test_a_byte_order_mark_and_a_charset_change_nothing(client):
    client.put("/order/a")
    body = json.dumps(PEN, indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    headers = {"Content-Type": "Application/JSON; charset=UTF-8"}
    response = client.post("/order/a/advance", content=body, headers=headers)
    assert response.json()["snapshot"]["context"]["total_cents"] == 300


@pytest.mark.parametrize(("method", "route"), WRITES)
def test_a_body_that_is_not_json_is_malformed(client, method, route):
    client.put("/order/a")
    for body in (b"", b"{", b"\xff", b"NaN", b'"\\ud800"', b"9" * 4000, b"[" * 2000 + b"]" * 2000):
        response = client.request(method, f"/order/a/{route}", content=body, headers=JSON)
        assert refusal(response) == (400, "malformed")


@pytest.mark.parametrize("depth", [100, 300, 1000])
def test_deep_nesting_is_malformed_wherever_it_is(client, depth):
    token = client.put("/claim/a").json()["token"]
    deep = '{"":' * depth + "1" + "}" * depth if depth < 500 else "[" * depth + "]" * depth
    for method, route, body in (
        ("POST", "advance", f'{{"trigger":"Split","requestId":"r","input":{deep}}}'),
        ("POST", "send", f'{{"trigger":"Settle","token":"{token}","request":{deep}}}'),
        ("PUT", "snapshot", f'{{"token":"{token}","snapshot":{{"context":{deep}}}}}'),
        ("PUT", "forms/Split", deep),
    ):
        response = client.request(method, f"/claim/a/{route}", content=body, headers=JSON)
        assert refusal(response) == (400, "malformed")


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("advance", [], "object"),
        ("advance", {}, "'trigger'"),
        ("advance", {"trigger": 1}, "'trigger'"),
        ("advance", {**PEN, "tokn": "t"}, "'tokn'"),
        ("advance", {**PEN, "requestId": "\0"}, "request id"),
        ("send", {"trigger": "Pay"}, "'token'"),
        ("send", {"trigger": "Pay", "token": None}, "'token'"),
    ],
)
def test_a_wrong_envelope_names_its_cause(client, route, body, cause):
    draft = client.put("/order/a").json()
    response = client.post(f"/order/a/{route}", json=body)
    assert refusal(response) == (400, "malformed")
    assert cause in response.json()["detail"]
    assert client.get("/order/a").json() == draft


@pytest.mark.parametrize(
    "path",
    ["?limit=0", "?limit=101", "?limit=few", "?after=%00", "/%00", "/%20", "/" + "x" * 201],
    ids=lambda path: path[:12],
)
def test_an_unusable_id_or_query_is_malformed(client, path):
    assert refusal(client.get(f"/order{path}")) == (400, "malformed")
