"""The waiting list of the manual, as an application would import it."""

from trax_sm.commits import Act, Shape, SystemBuilder, inverse


class Event(Act):
    seats: int
    bookings: list["Booking"] = inverse("event")


class Booking(Shape):
    event: Event
    seated: bool = False


class Book(Act, transient=True):
    event: Event


class AddSeats(Act, transient=True):
    event: Event
    seats: int


def is_next(booking: Booking) -> bool:
    event = booking.event
    free = event.seats - sum(1 for each in event.bookings if each.seated)
    waiting = [each for each in event.bookings if not each.seated]
    return not booking.seated and free > 0 and waiting[0] == booking


builder = SystemBuilder("venue", [Event, Booking, Book, AddSeats])


@builder.when(Book)
def join_the_line(book: Book) -> None:
    Booking(event=book.event)


@builder.when(AddSeats)
def add_seats(add: AddSeats) -> None:
    add.event.seats += add.seats


@builder.when(Booking, is_next, after_commit=True)
def seat(booking: Booking) -> None:
    booking.seated = True


venue = builder.build()
