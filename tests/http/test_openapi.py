"""schemathesis, on loopback and Postgres. TRAX_FUZZ_EXAMPLES sets the cases for each route."""

import os
from itertools import count, cycle

import httpx2
import pytest
import schemathesis
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.http.shop import LOOPBACK, PATIENCE, serving, shop
from tests.support.postgres import fresh_database
from trax_sm.http.routes import ROUTES

EXAMPLES = int(os.environ.get("TRAX_FUZZ_EXAMPLES", "25"))
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
OWNER = {"X-Owner": "fuzzer"}
FRESH_IDS = count()
TRIGGERS = ["Split", "Settle", "Approve", "Split", "Settle", "Refund"]


@pytest.fixture(scope="module")
def client(postgres_server):
    with (
        fresh_database(postgres_server) as url,
        serving(shop(url)) as port,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=OWNER, **LOOPBACK) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def schema(client):
    return schemathesis.openapi.from_url(
        str(client.base_url.join("/openapi.json")), timeout=PATIENCE
    )


def test_the_document_is_valid_openapi(schema):
    schema.validate()
    assert len(list(schema.get_all_operations())) == len(ROUTES)


def ever_closer(case, trigger, client):
    """The case as generated, and then with real values put in, so that it meets each check."""
    yield case
    path, body = case.path_parameters, case.body if isinstance(case.body, dict) else {}
    path["machine"] = "claim"
    case.headers.pop("Trax-Schema", None)
    yield case
    if "id" not in path:
        return
    id = str(next(FRESH_IDS))
    draft = client.put(f"/drafts/claim/{id}").json()
    if case.path.endswith("/snapshot"):
        body["token"] = draft["token"]
    names = {"id": id, "trigger": trigger, "token": draft["token"]}
    for place in (path, body, case.query):
        place.update({name: names[name] for name in names if name in place})
    yield case
    if "/files" in case.path:
        named = {"Trax-File-Name": "a.txt", "Content-Type": "application/octet-stream"}
        place = {"trigger": "Attach", "field": "receipt"}
        sent = client.post(f"/drafts/claim/{id}/files", params=place, headers=named, content="a")
        if "file" in path:
            path["file"] = sent.json()["id"]
        else:
            case.headers.update(named)
            case.query, case.body = place, b"a"
        yield case
    payload = {
        "advance": {"input": {"ways": 2}},
        "send": {"request": {"number": "1"}},
        "snapshot": {"snapshot": draft["snapshot"]},
    }.get(case.path.rpartition("/")[2])
    if payload:
        body.update(payload)
        yield case


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.call.__name__)
def test_no_request_gets_a_500_or_an_undocumented_reply(schema, client, route, caplog):
    operation = schema[f"/drafts{route.path}"][route.method]
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)
    triggers, statuses = cycle(TRIGGERS), set()

    @seed(1)
    @settings(
        max_examples=EXAMPLES, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(cases)
    def fuzz(generated):
        for case in ever_closer(generated, next(triggers), client):
            response = case.call_and_validate(headers=OWNER, checks=CHECKS, timeout=PATIENCE)
            statuses.add(response.status_code)

    fuzz()
    assert {200, 404} <= statuses
    # The router answers an exception with a documented problem, which only the log tells apart.
    assert not [record for record in caplog.records if record.name == "trax_sm.http"]
