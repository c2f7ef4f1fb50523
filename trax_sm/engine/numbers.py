"""Arithmetic that gives the same answer in Python and JavaScript, or raises.

Every result is normalized: 4 / 2 is the `int` 2, which can then be used as an index.
"""

from collections.abc import Iterable

from trax_sm.ir.values import MAX_INTEGER

MAX_DIGITS = 20


def safe(number: int) -> int:
    """The integer, unless it is too large for JavaScript to hold exactly."""
    if -MAX_INTEGER <= number <= MAX_INTEGER:
        return number
    raise OverflowError


def finite(number: float) -> float:
    """The number, as an `int` if it is a safe whole one. Raises for infinity and NaN."""
    if number % 1.0 > 0.0:  # The remainder is NaN for a number that is not finite.
        return number
    whole = int(number)  # Raises for such a number.
    return whole if -MAX_INTEGER <= whole <= MAX_INTEGER else number


def exact_sum(numbers: Iterable[int]) -> int:
    return safe(sum(numbers))


def fsum(numbers: Iterable[float]) -> float:
    """Adds left to right. The built-in sum compensates since Python 3.12; JavaScript does not."""
    total = 0.0
    for number in numbers:
        total += number
    return finite(total)


def round_whole(number: float) -> int:
    return safe(round(number))


def round_to(number: float, digits: int) -> float:
    if not 0 <= digits <= MAX_DIGITS:
        raise ValueError("digits out of range")
    return finite(round(number, digits))
