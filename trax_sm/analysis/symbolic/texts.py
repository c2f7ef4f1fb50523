"""The operators that make one text from others. Their results are unknown, but for a few laws."""

from trax_sm.analysis.logic.terms import INT, TRUE, SmtTerm, Symbol, ite, literal
from trax_sm.analysis.symbolic.containers import ComputedArray, built, text
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.sequences import has_part
from trax_sm.analysis.symbolic.values import NULL, TEXT, Value
from trax_sm.engine.text import MAX_TEXT_LENGTH, lower, upper
from trax_sm.ir.values import MAX_INTEGER, utf16

_LONGEST_CASE_MAPPING = 3  # The ligature ffi is one character, and its capitals are three.


def _length(identity: SmtTerm) -> SmtTerm:
    return Value(identity).length


def _no_longer(result: SmtTerm) -> SmtTerm:
    return Value(result).is_a(TEXT) & (_length(result) <= _length(result.args[0]))


def _case_law(result: SmtTerm) -> SmtTerm:
    assert isinstance(result.op, Symbol)
    (given,) = result.args
    stays = TRUE if given.op is result.op else result.op(result).eq(result)
    length = _length(result).between(_length(given), _length(given) * _LONGEST_CASE_MAPPING)
    return Value(result).is_a(TEXT) & stays & length


def _units_law(units: SmtTerm) -> SmtTerm:
    return units.between(_length(units.args[0]), _length(units.args[0]) * 2)


def _decimal_law(digits: SmtTerm) -> SmtTerm:
    length = _length(digits).between(1, len(str(-MAX_INTEGER)))
    # Two numbers never share one spelling.
    return Value(digits).is_a(TEXT) & length & built("number of", digits).eq(digits.args[0])


STRIP = Symbol("strip", INT, _no_longer, compute=str.strip, texts=lambda: (" ", " a"))
LOWER = Symbol("lower", INT, _case_law, compute=lower)
UPPER = Symbol("upper", INT, _case_law, compute=upper)
UTF16_LENGTH = Symbol("utf16Length", INT, _units_law, compute=lambda known: len(utf16(known)) // 2)
_DECIMAL = Symbol("decimal", INT, _decimal_law)
_FURTHER_PARTS = Symbol("further parts", INT, lambda count: count >= 0)


def decimal(number: Value) -> Value:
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
    return Evaluation(text(result), accident=_length(result) > MAX_TEXT_LENGTH)
