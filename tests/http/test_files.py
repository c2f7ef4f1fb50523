"""Uploading and downloading files through the JSON routes."""

import asyncio
import hashlib
import io
import json
import os
from urllib.parse import quote

import httpx2
import pytest
from django.core.handlers.asgi import ASGIHandler

from tests.http.shop import MAX_FILE
from tests.http.test_routes import refusal
from tests.support.django_site import post_to_wsgi

PLACE = {"trigger": "Attach", "field": "receipt"}
BYTES = {"Content-Type": "application/octet-stream", "Trax-File-Name": "a.txt"}


def upload(client, content=b"A receipt.", name="a.txt", place=PLACE, **headers):
    client.put("/claim/a")
    headers = {**BYTES, "Trax-File-Name": quote(name), **headers}
    return client.post("/claim/a/files", params=place, content=content, headers=headers)


def attach(client, reference):
    step = {"trigger": "Attach", "input": {"receipt": reference}}
    return client.post("/claim/a/advance", json=step)


def test_a_file_larger_than_any_json_goes_up_and_comes_back_to_its_owner_alone(client):
    content = os.urandom(MAX_FILE)
    reference = upload(client, content).json()
    assert reference["sha256"] == hashlib.sha256(content).hexdigest()
    assert attach(client, reference).json()["snapshot"]["context"]["note"] == "a.txt"
    url = f"/claim/a/files/{reference['id']}"
    assert client.get(url).content == content
    client.put("/claim/a", headers={"X-Owner": "two"})
    assert refusal(client.get(url, headers={"X-Owner": "two"})) == (404, "not-found")
    assert refusal(client.get(url, headers={"X-Owner": ""})) == (401, "unauthenticated")


def test_a_download_is_an_attachment_whatever_its_name(client):
    reference = upload(client, b"<script>", 'Tŷ";\r\nX: 100%.html').json()
    headers = client.get(f"/claim/a/files/{reference['id']}").headers
    assert headers["content-disposition"] == (
        'attachment; filename="T___X_ 100_.html"; '
        "filename*=UTF-8''T%C5%B7%22%3BX%3A%20100%25.html"
    )
    assert headers["content-type"] == "application/x.html"
    assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")


def test_a_misstated_size_is_refused(client):
    response = attach(client, {**upload(client).json(), "size": 1})
    assert [(each["path"], each["code"]) for each in response.json()["issues"]] == [
        (["receipt"], "reference")
    ]


def test_a_file_past_its_fields_limit_gets_that_fields_message(client):
    response = upload(client, bytes(MAX_FILE + 1))
    assert refusal(response) == (413, "too-large")
    assert response.json()["issues"][0]["message"] == "Choose a file of at most 2 MB."


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"Content-Type": "text/plain"}, (415, "malformed")),
        ({"Content-Type": "multipart/form-data; boundary=x"}, (415, "malformed")),
        ({"name": ""}, (400, "malformed")),
        ({"place": {"trigger": "Attach"}}, (400, "malformed")),
        ({"place": {"trigger": "Split", "field": "ways"}}, (400, "malformed")),
        ({"content": b""}, (422, "guard-failed")),
    ],
)
def test_a_wrong_upload_is_refused(client, change, expected):
    assert refusal(upload(client, **change)) == expected


def test_half_of_a_file_is_not_taken_for_the_whole(django_client):
    django_client.put("/claim/a")
    headers = {**django_client.headers, **BYTES, "content-length": "10"}
    path = "/drafts/claim/a/files?trigger=Attach&field=receipt"
    response = post_to_wsgi(path, headers, io.BytesIO(b"Half"))
    assert json.loads(response.content)["detail"] == "The body was cut short."


@pytest.mark.filterwarnings("error:StreamingHttpResponse must consume")
def test_django_under_asgi_streams_a_download(django_client):
    async def download(id):
        transport = httpx2.ASGITransport(ASGIHandler())
        async with httpx2.AsyncClient(transport=transport, headers={"X-Owner": "one"}) as caller:
            return await caller.get(f"http://testserver/drafts/claim/a/files/{id}")

    assert asyncio.run(download(upload(django_client).json()["id"])).content == b"A receipt."
