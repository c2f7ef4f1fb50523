"""Stand-ins for a sign-in and a payment provider. Replace this whole file in a real app."""

import asyncio
import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Annotated, Literal
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Header
from pydantic import BaseModel

from trax_sm.persistence import Declined

LEDGER = os.environ.get("EXAMPLE_LEDGER", "example-ledger.db")
SLOW_SECONDS = 2


class Settings(BaseModel):
    behaviour: Literal["approve", "slow", "decline"] = "approve"
    is_signed_in: bool = True


class Account(Settings):
    """What the stand-ins know of one person."""

    calls: int = 0
    charged_cents: dict[str, int] = {}  # By receipt.
    receipts: dict[str, str] = {}  # By idempotency key.


@contextmanager
def account_of(name: str) -> Iterator[Account]:
    """Lends one account, and saves any change. It is on disk, as a provider outlives a restart."""
    with closing(sqlite3.connect(LEDGER)) as ledger, ledger:
        ledger.execute("create table if not exists account (name text primary key, json text)")
        ledger.execute("begin immediate")
        row = ledger.execute("select json from account where name = ?", [name]).fetchone()
        account = Account.model_validate_json(row[0]) if row else Account()
        before = account.model_dump_json()
        yield account
        if (after := account.model_dump_json()) != before:
            ledger.execute("replace into account values (?, ?)", [name, after])


async def claimed_name(x_stand_in_user: Annotated[str, Header()] = "") -> str:
    return unquote(x_stand_in_user)


Name = Annotated[str, Depends(claimed_name)]


async def signed_in(name: Name) -> str:
    """NOT AUTHENTICATION: it believes whatever name the browser gives."""
    with account_of(name) as account:
        return name if account.is_signed_in else ""


async def charge(customer: str, cents: int, *, idempotency_key: str) -> str:
    """Gives a receipt. As with a real provider, a known key gives its first receipt again."""
    with account_of(customer) as account:
        account.calls += 1
        if idempotency_key not in account.receipts and account.behaviour != "decline":
            receipt = account.receipts[idempotency_key] = f"R-{secrets.token_hex(4).upper()}"
            account.charged_cents[receipt] = cents
    if idempotency_key not in account.receipts:
        raise Declined("Your card was declined. Nothing was charged.")
    if account.behaviour == "slow":
        await asyncio.sleep(SLOW_SECONDS)
    return account.receipts[idempotency_key]


router = APIRouter(tags=["stand-in"])


@router.get("/account")
async def show_account(name: Name) -> Account:
    with account_of(name) as account:
        return account


@router.put("/account")
async def change_settings(name: Name, settings: Settings) -> Account:
    with account_of(name) as account:
        for setting in settings.model_fields_set:
            setattr(account, setting, getattr(settings, setting))
        return account
