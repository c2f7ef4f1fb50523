"""Two releases with different nevers that write to one database at the same time."""

import pytest
from pydantic import create_model

from tests.commits.harness import created, refusal, unproved
from trax_sm.commits import Act, Rejected, SystemBuilder, inverse
from trax_sm.persistence import StoreError


class Account(Act):
    entries: list["Entry"] = inverse("account")


class Entry(Act):
    account: Account
    cents: int


def release(*conditions):
    builder = SystemBuilder("bank", [Account, Entry])
    for condition in conditions:
        builder.never(Account, condition, "Overdrawn.")
    return unproved(builder)


def is_overdrawn(account):
    return sum(entry.cents for entry in account.entries) < 0


def enter(books, cents):
    [account] = list(books.find(Account)) or books.commit(Account()).created
    return books.commit(Entry(account=account, cents=cents))


def test_a_running_earlier_release_obeys_a_new_never(store):
    old = release().open(store)
    assert enter(old, 5).ok
    new = release(is_overdrawn).open(store)
    assert refusal(enter(old, -6)) == ("never", "Overdrawn.")
    assert enter(old, -5).ok and enter(new, 1).ok


def test_a_refused_commit_is_false_and_still_a_rejected(store):
    books = release(is_overdrawn).open(store)
    refused = enter(books, -1)
    assert enter(books, 1) and not refused
    assert refused == Rejected("never", "Overdrawn.") == refused
    assert refused != Rejected("never", "Other.") and isinstance(refused, Rejected)


def test_a_release_whose_never_was_lifted_goes_on_until_a_record_breaks_it(store):
    strict = release(is_overdrawn).open(store)
    lenient = release().open(store)  # A rollback, or a later release that drops the never.
    assert enter(lenient, 5).ok and enter(strict, -5).ok
    assert enter(strict, -1).code == "never"

    assert enter(lenient, -1).ok
    code, message = refusal(enter(strict, 100))
    assert (code, "lifted the never 'Overdrawn.'" in message) == ("unavailable", True)
    with pytest.raises(StoreError, match="Overdrawn"):
        release(is_overdrawn).open(store)

    assert enter(lenient, 1).ok
    release(is_overdrawn).open(store)
    assert enter(strict, 1).ok and enter(lenient, -2).code == "never"


def test_a_dropped_never_whose_condition_fails_stops_no_commit(store):
    release(lambda account: any(10 // entry.cents > 10 for entry in account.entries)).open(store)
    assert enter(release().open(store), 0).ok


def test_a_never_about_a_new_field_stops_only_the_commits_that_bear_on_it(store):
    class Memo(Act): ...

    before = create_model("Loan", __base__=Act, cents=int)
    after = create_model("Loan", __base__=Act, cents=int, limit=(int, 100))
    earlier, later = (SystemBuilder("bank", [loan, Memo]) for loan in (before, after))
    later.never(after, lambda loan: loan.cents > loan.limit, "Over the limit.")
    old, new = unproved(earlier).open(store), unproved(later).open(store)
    assert old.commit(Memo()).ok
    assert old.commit(before(cents=101)).code == "unavailable"

    rolled_back = unproved(earlier).open(store)
    assert created(rolled_back.commit(before(cents=101)), before).cents == 101
    assert new.commit(after(cents=1)).code == "unavailable"


def test_a_never_about_a_list_that_only_the_later_release_declares_is_not_passed_over(store):
    account = create_model("Account", __base__=Act)
    entry = create_model("Entry", __base__=Act, account=account, cents=int)
    old = unproved(SystemBuilder("bank", [account, entry])).open(store)
    [opened] = old.commit(account()).created
    release(is_overdrawn).open(store)
    assert old.commit(entry(account=opened, cents=-1)).code == "unavailable"
