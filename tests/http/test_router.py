"""Mounting the FastAPI router, and the dependencies that it takes."""

import asyncio
import sys

import httpx2
import pytest
from fastapi import FastAPI, HTTPException, Response
from fastapi.testclient import TestClient

from machines.order.order import order
from machines.turnstile.turnstile import turnstile
from tests.http.shop import SECRET, header_owner, shop
from tests.http.test_routes import PEN
from trax_sm.http import drafts_router
from trax_sm.persistence import AsyncDrafts, Drafts, open_async_store, open_store


def test_it_takes_the_drafts_themselves(sqlite_url):
    async def start():
        async with await open_async_store(sqlite_url) as store:
            app = FastAPI()
            app.include_router(drafts_router(AsyncDrafts(store, [turnstile]), owner=lambda: "one"))
            async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as client:
                return await client.put("http://shop/turnstile/a")

    assert asyncio.run(start()).json()["snapshot"]["state"] == turnstile.initial().state


def test_wrong_arguments_are_named(sqlite_url):
    with open_store(sqlite_url) as store, pytest.raises(TypeError, match="needs an AsyncDrafts"):
        drafts_router(Drafts(store, [turnstile]), owner=header_owner)
    with pytest.raises(TypeError, match="owner must be a dependency"):
        drafts_router(lambda: None, owner="one")


def test_the_owner_dependency_can_turn_a_caller_away(sqlite_url):
    def owner():
        raise HTTPException(401, headers={"WWW-Authenticate": "Bearer"})

    with TestClient(shop(sqlite_url, owner)) as client:
        response = client.put("/drafts/order/a")
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


def test_a_cookie_that_the_owner_dependency_sets_is_sent(sqlite_url):
    def owner(response: Response):
        response.set_cookie("session", "renewed")
        return "one"

    with TestClient(shop(sqlite_url, owner)) as client:
        response = client.put("/drafts/order/a")
    assert response.cookies["session"] == "renewed"
    assert response.headers["content-length"] == str(len(response.content))


def test_the_actor_dependency_names_who_took_a_step(sqlite_url):
    async def actors():
        async with await open_async_store(sqlite_url) as store:
            app, drafts = FastAPI(), AsyncDrafts(store, [order], {"charge": print})
            app.include_router(drafts_router(drafts, owner=lambda: "firm", actor=lambda: "clerk"))
            async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app)) as client:
                await client.put("http://shop/order/a")
                await client.post("http://shop/order/a/advance", json=PEN)
            return [entry.actor for entry in await drafts.at("firm", "order", "a").history()]

    assert asyncio.run(actors()) == ["clerk"]


def test_an_unforeseen_exception_goes_to_the_log_alone(app, fastapi_client, monkeypatch, caplog):
    def fail(*_, **__):
        raise RuntimeError(SECRET)

    monkeypatch.setattr(app.state.drafts, "at", fail)
    response = fastapi_client.put("/order/a")
    assert (response.status_code, response.json()["code"]) == (422, "internal-error")
    assert SECRET not in response.text
    assert SECRET in caplog.text


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    monkeypatch.delitem(sys.modules, "trax_sm.http.fastapi")
    with pytest.raises(ImportError, match=r"pip install 'trax-sm\[http\]'"):
        from trax_sm.http import drafts_router  # noqa: F401
