"""What a seat costs with 300 people waiting, and with 30,000. Both databases call fsync.

Run it as `python -m benchmarks.waiting_list`.
"""

import sys
from functools import partial
from statistics import median

from pydantic import Field

from benchmarks.commits import timed, two_databases
from trax_sm.commits import Act, Books, Shape, SystemBuilder, parts
from trax_sm.persistence import Store
from trax_sm.persistence.database.statements import Statement
from trax_sm.persistence.store import runner_of

SIZES = (300, 30_000)
SEATS = 100
MOST_SLOWDOWN = 1.5


class Event(Act):
    seats: int
    bookings: list["Booking"] = parts("event")


class Booking(Shape):
    event: Event = Field(init=False)
    seated: bool = False


class AddSeat(Act, transient=True):
    event: Event


def is_next(booking: Booking) -> bool:
    event = booking.event
    free = event.seats - sum(1 for each in event.bookings if each.seated)
    waiting = [each for each in event.bookings if not each.seated]
    return not booking.seated and free > 0 and waiting[0] == booking


builder = SystemBuilder("venue", [Event, Booking, AddSeat])


@builder.when(AddSeat)
def add_seat(act: AddSeat) -> None:
    act.event.seats += 1


@builder.when(Booking, is_next, after_commit=True)
def seat(booking: Booking) -> None:
    booking.seated = True


def lined_up(store: Store, books: Books, size: int) -> Event:
    """An event with this many waiting. A scan would first meet as many of an earlier one."""
    for _ in range(2):
        result = books.commit(Event(seats=0, bookings=[Booking() for _ in range(size)]))
        assert result.ok, result
        event = Event.ref(result.created[0].id)
    if store.dialect == "postgres":
        runner_of(store).database.execute(Statement("vacuum analyze")())  # As autovacuum would.
    return event


def main() -> int:
    system, ratios = builder.build(), []
    for kind in ("sqlite", "postgres"):
        with two_databases(kind) as stores:
            venues = [system.open(store) for store in stores]
            events = list(map(lined_up, stores, venues, SIZES))
            seats = [
                partial(books.commit, AddSeat(event=event))
                for books, event in zip(venues, events, strict=True)
            ]
            rounds = [[timed(add)[0] for add in seats] for _ in range(SEATS)]
            assert all(books.count(Booking, lambda it: it.seated) == SEATS for books in venues)
        few, many = map(median, zip(*rounds, strict=True))
        ratios.append(many / few)
        print(f"{kind}: {few * 1000:.2f} ms, then {many * 1000:.2f} ms: {many / few:.2f}x")
    return any(ratio > MOST_SLOWDOWN for ratio in ratios)


if __name__ == "__main__":
    sys.exit(main())
