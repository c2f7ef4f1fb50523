import pytest

from tests.corpus.documents import CONTEXT, INPUT, NOW
from trax_sm.ir.expressions import DATA, FIELDS, NAME, OPERATORS, SIGNATURES, VALUE
from trax_sm.ir.printing import print_expression

A, B, C = (["var", name] for name in "abc")


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (["mul", ["add", A, B], C], "(a + b) * c"),
        (["sub", ["sub", A, B], ["sub", B, C]], "a - b - (b - c)"),
        (["neg", ["neg", -1]], "-(-(-1))"),
        (["and", ["or", A, B], ["not", ["lt", A, 1]]], "(a or b) and not a < 1"),
        (["eq", ["lt", A, B], True], "(a < b) == True"),
        (["not", ["eq", ["get", CONTEXT, "x"], None]], "context.x is not None"),
        (["not", ["contains", ["const", ["x"]], A]], "a not in ['x']"),
        (["if", A, ["if", B, 1, 2], ["if", C, 3, 4]], "(1 if b else 2) if a else 3 if c else 4"),
        (["get", INPUT, "first name\n"], r"input['first name\n']"),
        (["slice", ["concat", A, B], None, -1], "(a + b)[:-1]"),
        (["sum", ["map", "a", B, ["get", A, "n"]]], "sum([a.n for a in b])"),
        (["filter", "a", B, ["gt", A, 0]], "[a for a in b if a > 0]"),
        (["all", "a", B, ["startsWith", A, "x"]], "all(a.startswith('x') for a in b)"),
        (["let", "a", 1, ["add", A, A]], "(a + a where a = 1)"),
        (["yearsBetween", A, ["dateOf", NOW]], "years_between(a, today())"),
        (["dateIn", NOW, "Asia/Tokyo"], "today('Asia/Tokyo')"),
        (["join", "-", ["split", ["lower", A], None, -1]], "'-'.join(a.lower().split())"),
        (["split", ["replace", A, " ", "", -1], ",", 1], "a.replace(' ', '').split(',', 1)"),
        (["decimal", ["addMonths", ["makeDate", A, 1, 2], 3]], "str(add_months(date(a, 1, 2), 3))"),
        (["lt", ["instant", A], ["instant", NOW]], "a < now()"),
        (["merge", A, ["object", {"k": ["list"]}]], "{**a, **{'k': []}}"),
    ],
)
def test_reads_as_python(expression, text):
    assert print_expression(expression) == text


@pytest.mark.parametrize("operator", sorted(OPERATORS))
def test_no_operator_drops_an_operand(operator):
    kinds = SIGNATURES.get(operator, (VALUE, VALUE))
    marks = [f"mark{position}" for position in range(len(kinds))]
    operands = [
        mark if kind in (NAME, DATA) else {"k": mark} if kind is FIELDS else ["var", mark]
        for mark, kind in zip(marks, kinds, strict=True)
    ]
    text = print_expression([operator, *operands])
    assert all(mark in text for mark in marks)
    assert "'var'" not in text
