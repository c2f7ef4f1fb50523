"""Connects the lending system to the application form that feeds it, and to the mail it sends."""

import json
import logging
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any

from examples.lending.system import Apply, Letter, Reminder, lending
from machines.application.application import Submitted, application
from trax_sm.commits import AsyncBooks, Books, RecordCall
from trax_sm.persistence import Declined, Entry, Store

log = logging.getLogger(__name__)

Mailer = Callable[[str, str, str], None]  # Takes an address, a text and an idempotency key.


def log_mail(address: str, text: str, key: str) -> None:
    """Stands in for a mail provider."""
    log.info("Mail %s: %s", key, text)


def letters(mail: Mailer = log_mail) -> dict[Any, Any]:
    """The handler of each record that has an effect."""

    def send_letter(call: RecordCall[Letter]) -> None:
        mail(call.record.email, "Your loan is repaid in full.", call.key)

    def send_reminder(call: RecordCall[Reminder]) -> None:
        mail(call.record.email, "Your loan is overdue.", call.key)

    return {Letter: send_letter, Reminder: send_reminder}


def open_books(
    store: Store, mail: Mailer = log_mail, clock: Callable[[], datetime] | None = None
) -> Books:
    return lending.open(store, clock, effects=letters(mail))


def recorder(books: AsyncBooks) -> Callable[[Entry[Submitted]], Awaitable[None]]:
    """Makes the `on_enter` hook that turns a submitted form into an `Application`.

    The hook commits in the draft's own transaction, so both are stored or neither is.
    """

    async def record(entry: Entry[Submitted]) -> None:
        form = entry.state
        apply = Apply(
            key=key_of(entry.owner, entry.id),
            applicant=entry.owner,
            name=form.applicant.name,
            email=form.applicant.email,
            amount_cents=form.amount.cents,
            answers=application.serialize(entry.snapshot),
        )
        if not (result := await books.using(entry.connection).commit(apply)).ok:
            raise Declined(result.message)

    return record


def key_of(owner: str, draft_id: str) -> str:
    """The key of the application that a draft becomes."""
    return json.dumps([owner, draft_id])
