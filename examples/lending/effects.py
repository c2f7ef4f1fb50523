"""Where the lending system meets the loan machine, and the outside world."""

import logging
from collections.abc import Callable
from datetime import datetime

from examples.lending.system import Application, Apply, Letter, Reminder, lending
from machines.loan.loan import Submit, Summary
from trax_sm.commits import Books, RecordCall
from trax_sm.persistence import EffectCall, Store

log = logging.getLogger(__name__)

Mailer = Callable[[str, str, str], None]  # Takes an address, a text and an idempotency key.


def log_mail(address: str, text: str, key: str) -> None:
    """Stands in for a mail provider."""
    log.info("Mail %s: %s", key, text)


def open_books(
    store: Store, mail: Mailer = log_mail, clock: Callable[[], datetime] | None = None
) -> Books:
    def send_letter(call: RecordCall[Letter]) -> None:
        mail(call.record.email, "Your loan is repaid in full.", call.key)

    def send_reminder(call: RecordCall[Reminder]) -> None:
        mail(call.record.email, "Your loan is overdue.", call.key)

    return lending.open(store, clock, effects={Letter: send_letter, Reminder: send_reminder})


def submitter(books: Books) -> Callable[[EffectCall[Summary]], Submit]:
    """The handler of the loan machine's "submit" effect."""

    def submit(call: EffectCall[Summary]) -> Submit:
        summary, key = call.state, call.key
        result = books.commit(
            Apply(
                key=key,
                applicant=call.owner,
                name=summary.applicant.name,
                email=summary.applicant.email,
                amount_cents=summary.amount_cents,
            )
        )
        # A retry is refused as a repeat, and then finds the application of the earlier attempt.
        for application in books.find(Application, lambda each: each.key == key):
            return Submit(reference=application.id)
        raise RuntimeError(f"The application was not recorded: {result}")  # So it is tried again.

    return submit
