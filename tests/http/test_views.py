"""The FastAPI and Django adapters give a view the same request, and send the same reply."""

import ast
import io

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from tests.support import django_site
from trax_sm.django import django_store
from trax_sm.django.views import urls_for
from trax_sm.engine.results import Refusal
from trax_sm.http.fastapi import router_for
from trax_sm.http.messages import Endpoint, Reply
from trax_sm.persistence import Drafts

LIMIT = 1000


async def echo(_, request):
    try:
        form = await request.body.form(LIMIT)
    except Refusal as refusal:
        return Reply(400, [], refusal.rejected.code.encode())
    files = [
        (name, each.name, each.file.read() if each.file else each.size) for name, each in form.files
    ]
    return Reply(200, [], repr([form.fields, files]).encode())


async def where(_, request):
    headers = [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")]
    return Reply(200, headers, iter([request.root.encode(), b" ", request.params["id"].encode()]))


ENDPOINTS = [Endpoint("POST", "/echo", "echo", echo), Endpoint("GET", "/{id}/at", "where", where)]


@pytest.fixture(params=["fastapi", "django"])
def site(request):
    if request.param == "django":
        drafts = Drafts(django_store(), [], max_bytes=LIMIT)
        with django_site.serving(drafts, "café", urls_for(ENDPOINTS, are_pages=True)) as client:
            yield client
        return
    app = FastAPI()
    app.include_router(router_for(ENDPOINTS, lambda: None, owner=lambda: "one"), prefix="/café")
    with TestClient(app, "http://testserver/café") as client:
        yield client


def test_a_form_keeps_repeated_names_and_empty_values(site):
    response = site.post("/echo", data={"a": ["1", "é &"], "b": ""})
    assert response.text == repr([[("a", "1"), ("a", "é &"), ("b", "")], []])


def test_a_form_gives_its_files_but_not_an_empty_file_input(site):
    parts = [
        'name="a"\r\n\r\n1',
        'name="f"; filename="é.txt"\r\n\r\nhi',
        'name="g"; filename=""\r\n\r\n',
    ]
    body = "".join(f"--x\r\nContent-Disposition: form-data; {part}\r\n" for part in parts)
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    response = site.post("/echo", content=f"{body}--x--\r\n", headers=headers)
    fields, files = ast.literal_eval(response.text)
    assert ([each for each in fields if each[1]], files) == ([("a", "1")], [("f", "é.txt", b"hi")])


def test_a_form_past_the_limit_is_refused(site):
    assert site.post("/echo", data={"a": "x" * LIMIT}).text == "too-large"
    assert site.post("/echo", files={"a": (None, b"x" * (LIMIT + 1))}).text == "too-large"


def test_a_file_past_the_limit_is_dropped_and_the_rest_is_read(site):
    parts = [("f", ("big", b"x" * 200_000)), ("a", (None, "1")), ("g", ("small", b"hi"))]
    fields, files = ast.literal_eval(site.post("/echo", files=parts).text)
    assert (fields, files) == ([("a", "1")], [("f", "big", 200_000), ("g", "small", b"hi")])


def test_a_post_that_declares_a_size_past_the_ceiling_is_refused_unread(site):
    # Reading this body would give another answer, since it is no form.
    headers = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": "200000000"}
    assert site.post("/echo", content="no form", headers=headers).text == "too-large"


@pytest.mark.parametrize("site", ["django"], indirect=True)
def test_djangos_csrf_check_does_not_read_such_a_post_either(site):
    body = io.BytesIO(b"no form")
    headers = {"content-type": "multipart/form-data; boundary=x", "content-length": "200000000"}
    path = "/café/echo".encode().decode("latin-1")  # As WSGI gives it.
    response = django_site.post_to_wsgi(path, {**site.headers, **headers}, body)
    assert (response.content, body.tell()) == (b"too-large", 0)


@pytest.mark.parametrize("site", ["fastapi"], indirect=True)
def test_a_post_of_no_declared_size_is_refused_when_it_reaches_the_ceiling(site, monkeypatch):
    monkeypatch.setattr("trax_sm.http.posted_files._MOST_OVER_LIMIT", LIMIT)
    start = b'--x\r\nContent-Disposition: form-data; name="f"; filename="big"\r\n\r\n'
    body = iter([start, b"x" * 2 * LIMIT, b"\r\n--x--\r\n"])
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    assert site.post("/echo", content=body, headers=headers).text == "too-large"


def test_a_form_of_too_many_inputs_is_refused(site):
    too_many = [("f", ("a", b""))] * 2001
    assert site.post("/echo", files=too_many).status_code == 400


@pytest.mark.parametrize("site", ["fastapi"], indirect=True)
@pytest.mark.parametrize("ending", ["", "\r\n--x\r\nno header\r\n\r\n"])
def test_half_of_a_form_is_never_taken_for_all_of_it(site, ending):
    body = f'--x\r\nContent-Disposition: form-data; name="a"\r\n\r\nhalf{ending}'
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    assert site.post("/echo", content=body, headers=headers).text == "malformed"


def test_a_form_that_cannot_be_read_is_malformed(site):
    headers = {"Content-Type": "multipart/form-data"}
    assert site.post("/echo", content="a", headers=headers).status_code == 400


def test_a_view_knows_its_root_and_may_stream_and_repeat_a_header(site):
    response = site.get("/50%25 é/at")
    assert response.text == "/caf%C3%A9 50% é"
    assert dict(response.cookies) == {"a": "1", "b": "2"}
