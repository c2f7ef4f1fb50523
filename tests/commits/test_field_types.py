"""Records take the fields that a machine's states take."""

from datetime import date, time
from typing import Annotated, Literal

import pytest
from pydantic import (
    ConfigDict,
    EmailStr,
    Field,
    HttpUrl,
    PastDate,
    StringConstraints,
    create_model,
)

from tests.commits.harness import created, unproved
from trax_sm import DefinitionError, Money
from trax_sm.commits import Act, Shape, SystemBuilder
from trax_sm.persistence import StoreError


class Book(Act):
    at: time
    site: HttpUrl
    by: set[Literal["post", "email"]]
    born: PastDate
    code: str


class Ticket(Shape):
    booking: Book
    code: Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True)]


def test_times_urls_sets_and_tidied_text_are_stored_and_found(store):
    builder = SystemBuilder("hall", [Book, Ticket], zone="UTC")

    @builder.when(Book, lambda book: book.at < time(12) and "post" in book.by)
    def issue(book):
        Ticket(booking=book, code=book.code)

    books = builder.build().open(store)
    given = {"site": "https://Example.org", "born": date(1990, 1, 1), "code": " ab "}
    result = books.commit(Book(at=time(9, 30), by={"email", "post"}, **given))
    books.commit(Book(at=time(14), by={"post"}, **given))
    assert created(result, Ticket).code == "AB"
    [early] = books.find(Book, lambda book: book.at <= time(9, 30))
    assert (early.at, early.site) == (time(9, 30), HttpUrl("https://example.org/"))
    assert list(books.find(Book, lambda book: book.by == {"post", "email"})) == [early]
    assert list(books.find(Book, lambda book: book.at == time(9, 30))) == [early]


def opened(store, annotation):
    order = create_model("Order", __base__=Act, value=annotation)
    return unproved(SystemBuilder("shop", [order], zone="UTC")).open(store)


def matching(pattern):
    return Annotated[str, Field(pattern=pattern)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (int, Annotated[int, Money("GBP")]),
        (date, PastDate),
        (EmailStr, Annotated[EmailStr, StringConstraints(to_lower=True)]),
        (matching("^a$"), matching(r"^a$|^\w+$")),
        (Annotated[time, Field(ge=time(9))], Annotated[time, Field(ge=time(8))]),
    ],
    ids=["money", "past", "tidying", "another alternative", "an earlier bound"],
)
def test_a_change_that_keeps_every_stored_value_needs_no_migration(store, old, new):
    opened(store, old)
    assert opened(store, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (Annotated[int, Money("GBP")], Annotated[int, Money("EUR")]),
        (matching("^a$|^b$"), matching("^a$")),
        (Annotated[time, Field(le=time(9))], Annotated[time, Field(le=time(8))]),
    ],
    ids=["currency", "one alternative fewer", "a tighter bound"],
)
def test_any_other_change_is_refused(store, old, new):
    opened(store, old)
    with pytest.raises(StoreError, match="no longer admits"):
        opened(store, new)


def test_a_shapes_settings_are_allowed_by_list():
    class Note(Act):
        model_config = ConfigDict(coerce_numbers_to_str=True)

    with pytest.raises(DefinitionError, match="coerce_numbers_to_str"):
        SystemBuilder("notes", [Note]).build()
