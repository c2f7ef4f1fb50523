"""The operators on texts. A text is known only by its length, and by the tests that it passes.

Z3's own theory of strings is not used. Each result here is an unknown function with a few laws,
which is computed exactly when its operand is a known text.
"""

from collections.abc import Callable
from functools import cache, partial

from trax_sm.analysis.logic.terms import BOOL, INT, TRUE, SmtTerm, Symbol, all_of, ite, literal
from trax_sm.analysis.symbolic.arrays import ComputedArray
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.values import NULL, TEXT, Value, built, length_of, text
from trax_sm.engine.text import MAX_TEXT_LENGTH, lower, upper
from trax_sm.ir.values import MAX_INTEGER, utf16

_LONGEST_CASE_MAPPING = 3  # The ligature ffi is one character, and its capitals are three.


def _no_longer(result: SmtTerm) -> SmtTerm:
    return Value(result).is_a(TEXT) & (length_of(result) <= length_of(result.args[0]))


def _case_law(result: SmtTerm) -> SmtTerm:
    """Changing the case twice is the same as changing it once, and never shortens a text."""
    assert isinstance(result.op, Symbol)
    (given,) = result.args
    stays = TRUE if given.op is result.op else result.op(result).eq(result)
    length = length_of(result).between(length_of(given), length_of(given) * _LONGEST_CASE_MAPPING)
    return Value(result).is_a(TEXT) & stays & length


def _units_law(units: SmtTerm) -> SmtTerm:
    return units.between(length_of(units.args[0]), length_of(units.args[0]) * 2)


def _decimal_law(digits: SmtTerm) -> SmtTerm:
    length = length_of(digits).between(1, len(str(-MAX_INTEGER)))
    # Two numbers never share one spelling.
    return Value(digits).is_a(TEXT) & length & built("number of", digits).eq(digits.args[0])


STRIP = Symbol("strip", INT, _no_longer, compute=str.strip, texts=lambda: (" ", " a"))
LOWER = Symbol("lower", INT, _case_law, compute=lower)
UPPER = Symbol("upper", INT, _case_law, compute=upper)
UTF16_LENGTH = Symbol("utf16Length", INT, _units_law, compute=lambda known: len(utf16(known)) // 2)
_DECIMAL = Symbol("decimal", INT, _decimal_law)
_FURTHER_PARTS = Symbol("further parts", INT, lambda count: count >= 0)


def decimal(number: Value) -> Value:
    """An integer's digits, as a text."""
    whole = number.whole
    return text(literal(str(whole.value)) if whole.op == "literal" else _DECIMAL(whole))


def split(whole: Value, separator: Value, most: Value) -> Evaluation:
    operands = whole.identity, separator.identity, most.whole
    at_spaces = separator.is_a(NULL)
    count = _FURTHER_PARTS(*operands)
    if at_spaces is not TRUE:
        is_split = has_part("contains", whole, separator) & ~most.whole.eq(0)
        count = ite(at_spaces, count, ite(is_split, count + 2, 1))
    parts = ComputedArray(count, lambda at: text(built("part", *operands, at)))
    return Evaluation(parts, ~at_spaces & separator.length.eq(0))


def replace(whole: Value, old: Value, new: Value, most: Value) -> Evaluation:
    return _bounded(built("replace", whole.identity, old.identity, new.identity, most.whole))


def join(separator: Value, parts: Value) -> Evaluation:
    return _bounded(built("join", separator.identity, parts.identity))


def _bounded(result: SmtTerm) -> Evaluation:
    """A text that is an accident if it is longer than the engine allows."""
    return Evaluation(text(result), accident=length_of(result) > MAX_TEXT_LENGTH)


_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "startsWith": str.startswith,
    "endsWith": str.endswith,
    "contains": str.__contains__,
}

_CODE_POINT = Symbol("code point", INT)  # A negative position counts from the end.


def _part_law(test: SmtTerm, whole: SmtTerm, part: SmtTerm) -> SmtTerm:
    """What holds of any test for a prefix, a suffix or a substring."""
    trivial = whole.eq(part) | length_of(part).eq(0)
    return trivial.implies(test) & test.implies(length_of(part) <= length_of(whole))


def _known_part_law(operator: str, part: str, test: SmtTerm) -> SmtTerm:
    """A known prefix or suffix is spelled out by code points, so that two can be compared."""
    (whole,) = test.args
    if operator == "contains":
        return _part_law(test, whole, literal(part))
    start = 0 if operator == "startsWith" else -len(part)
    spelled = (_CODE_POINT(whole, at).eq(ord(each)) for at, each in enumerate(part, start))
    return test.eq((length_of(whole) >= len(part)) & all_of(spelled))


@cache
def _text_test(operator: str, part: str | None) -> Symbol:
    """The symbol for a test. With a known `part` it takes one text, and so can be computed."""
    if part is None:
        return Symbol(operator, BOOL, lambda test: _part_law(test, *test.args))
    return Symbol(
        f"{operator} {part!r}",
        BOOL,
        partial(_known_part_law, operator, part),
        compute=lambda whole: _TEXT_TESTS[operator](whole, part),
        texts=lambda: (part, f"{part}a", f"a{part}"),
    )


def has_part(operator: str, whole: Value, part: Value) -> SmtTerm:
    """The operator `startsWith` or `endsWith`, or `contains` on a text."""
    if isinstance(known := part.identity.value, str):
        return _text_test(operator, known)(whole.identity)
    return _text_test(operator, None)(whole.identity, part.identity)
