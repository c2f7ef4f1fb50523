import re
from functools import cache

import jsonschema
import pytest
from fastapi.testclient import TestClient

from tests.http.shop import Provider, shop, shop_drafts
from tests.support import django_site
from trax_sm.django import api_urls, django_store
from trax_sm.persistence import Drafts, migrate_database


@cache
def documented_paths():
    return shop("never opened").openapi()["paths"]


def check_is_documented(response):
    """Every reply in these tests must be one that the OpenAPI document describes."""
    request = response.request
    path = request.url.raw_path.decode().partition("?")[0]
    [operations] = [
        operations
        for template, operations in documented_paths().items()
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)
    ]
    replies = operations[request.method.lower()]["responses"]
    content = replies[str(response.status_code)]["content"]
    if "*/*" in content:
        return
    media = content[response.headers["content-type"]]
    response.read()
    jsonschema.Draft202012Validator(media["schema"]).validate(response.json())


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'shop.db'}"


@pytest.fixture
def app(sqlite_url):
    return shop(sqlite_url)


@pytest.fixture
def fastapi_client(app):
    with TestClient(app, "http://testserver/drafts", headers={"X-Owner": "one"}) as client:
        client.event_hooks = {"response": [check_is_documented]}
        client.provider = app.state.provider
        yield client


@pytest.fixture
def django_client(sqlite_url):
    migrate_database(sqlite_url)
    provider = Provider()
    with django_site.database(sqlite_url):
        drafts = shop_drafts(Drafts, django_store(), provider)
        with django_site.serving(drafts, "drafts", api_urls()) as client:
            client.event_hooks = {"response": [check_is_documented]}
            client.provider = provider
            yield client


@pytest.fixture(params=["fastapi", "django"])
def client(request):
    """The same shop on each host."""
    return request.getfixturevalue(f"{request.param}_client")
