"""A long list is not read whole for its length or its ends."""

from typing import Literal

import pytest
from pydantic import Field

from tests.commits.harness import created, unproved
from trax_sm.commits import Act, Shape, SystemBuilder, delete, parts
from trax_sm.commits.storage.tables import Table


class Event(Act):
    seats: int = 0
    bookings: list["Booking"] = parts("event")


class Booking(Shape):
    event: Event = Field(init=False)
    status: Literal["waiting", "seated"] = "waiting"
    seated: bool = False
    seat: int | None = None


class AddSeats(Act, transient=True):
    event: Event
    seats: int


class Join(Act, transient=True):
    event: Event


class Leave(Act, transient=True):
    booking: Booking


def by_a_flag(booking):
    event = booking.event
    free = event.seats - sum(1 for each in event.bookings if each.seated)
    waiting = [each for each in event.bookings if not each.seated]
    return not booking.seated and free > 0 and waiting[0] == booking


def by_a_status(booking):
    bookings = booking.event.bookings
    if len([each for each in bookings if each.status == "seated"]) >= booking.event.seats:
        return False
    return booking == next((each for each in bookings if each.status == "waiting"), None)


def by_an_absent_seat(booking):
    waiting = [each for each in booking.event.bookings if each.seat is None]
    taken = len([each for each in booking.event.bookings if each.seat == 1])
    return waiting and waiting[0] == booking and taken < booking.event.seats


def newest_first(booking):
    waiting = [each for each in booking.event.bookings if not each.seated]
    taken = sum(each.seated for each in booking.event.bookings)
    return waiting and waiting[-1] == booking and taken < booking.event.seats


def by_an_inequality(booking):
    waiting = [each for each in booking.event.bookings if each.status != "seated"]
    taken = len(booking.event.bookings) - len(waiting)
    return waiting and waiting[0] == booking and taken < booking.event.seats


def by_a_range(booking):
    waiting = [each for each in booking.event.bookings if each.seat is None or each.seat < 1]
    taken = sum(each.status in ("seated",) for each in booking.event.bookings)
    return waiting and waiting[0] == booking and taken < booking.event.seats


def by_a_text_method(booking):
    waiting = [each for each in booking.event.bookings if each.status.startswith("w")]
    taken = len(booking.event.bookings) - len(waiting)
    return waiting and waiting[0] == booking and taken < booking.event.seats


def venue(is_next):
    builder = SystemBuilder("venue", [Event, Booking, AddSeats, Join, Leave])
    builder.when(Join)(lambda act: Booking(event=act.event))
    builder.when(Leave)(lambda act: delete(act.booking))

    @builder.when(AddSeats)
    def add_seats(act):
        act.event.seats += act.seats

    @builder.when(Booking, is_next, after_commit=True)
    def seat(booking):
        booking.status = "seated"
        booking.seated = True
        booking.seat = 1

    return builder


def rows_read(books, size, monkeypatch):
    """How many, as two are seated, one joins, and one who was seated makes room for a third."""
    event, *line = books.commit(Event(bookings=[Booking() for _ in range(size)])).created
    rows, decode = [], Table.decode
    with monkeypatch.context() as patch:
        patch.setattr(Table, "decode", lambda table, row: rows.append(row) or decode(table, row))
        assert books.commit(AddSeats(event=event, seats=2)).ok
        line.append(created(books.commit(Join(event=event)), Booking))
    [first, _] = books.find(Booking, lambda it: it.event == event and it.seated)
    with monkeypatch.context() as patch:
        patch.setattr(Table, "decode", lambda table, row: rows.append(row) or decode(table, row))
        assert books.commit(Leave(booking=first)).ok
    seated = books.find(Booking, lambda it: it.event == event and it.seated)
    return len(rows), [line.index(booking) for booking in seated]


@pytest.mark.parametrize(
    "is_next",
    [by_a_flag, by_a_status, by_an_absent_seat, newest_first, by_an_inequality, by_a_range],
)
def test_a_seat_reads_as_many_rows_of_a_long_line_as_of_a_longer(store, monkeypatch, is_next):
    books = unproved(venue(is_next)).open(store)
    (few, _), (many, seated) = (rows_read(books, size, monkeypatch) for size in (120, 480))
    assert few == many < 30
    assert seated == ([479, 480] if is_next is newest_first else [1, 2])


def test_a_line_that_sql_cannot_find_is_read_once_for_each_transaction(store, monkeypatch):
    rows, seated = rows_read(unproved(venue(by_a_text_method)).open(store), 300, monkeypatch)
    assert seated == [1, 2] and rows < 7 * 300


def test_a_waiting_list_is_proved_with_no_flag_to_guard_it():
    assert venue(by_a_status).build().warnings == ()
