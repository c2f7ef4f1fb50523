"""The translation to formulas is sound: it allows whatever the engine does with random values.

For a longer run, set TRAX_SOUNDNESS_SEEDS.
"""

import os
from random import Random

import pytest

from tests.conformance.runner import HANDLERS
from tests.fuzz import values
from tests.fuzz.expressions import Writer
from tests.fuzz.shapes import Shapes
from trax_sm.analysis.logic.solver import solve
from trax_sm.analysis.logic.terms import INT, Symbol, all_of, literal
from trax_sm.analysis.symbolic.comparisons import equal
from trax_sm.analysis.symbolic.constants import constant
from trax_sm.analysis.symbolic.dates import clock
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.analysis.symbolic.values import ARRAY, OBJECT, Value
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.validation import Mode, SchemaCompiler, validate
from trax_sm.ir.values import MAX_DEPTH, NotJsonError, adopt, wire_order

SEEDS = range(int(os.environ.get("TRAX_SOUNDNESS_SEEDS", "2")))
CASES = 25
NOW = "2024-02-29T23:59:59.999Z"
LIMIT = 200_000


def normal(value):
    return adopt(value, MAX_DEPTH)


def is_exactly(value, known):
    if isinstance(known, list):
        items = (is_exactly(value.at(literal(at)), item) for at, item in enumerate(known))
        return value.is_a(ARRAY) & value.length.eq(len(known)) & all_of(items)
    if isinstance(known, dict):
        fields = (
            value.key(literal(at)).eq(key)
            & value.has(literal(key))
            & is_exactly(value.field(key), known[key])
            for at, key in enumerate(wire_order(known))
        )
        return value.is_a(OBJECT) & value.length.eq(len(known)) & all_of(fields)
    return value.kind.eq(constant(known).kind) & equal(value, constant(known))


def pinned(random, known):
    """A symbolic value, and the formula that it equals `known`. It is a constant or an unknown."""
    value = constant(known) if random.random() < 0.25 else Value(Symbol("x", INT)())
    return value, is_exactly(value, known)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_expression_can_give_what_the_engine_gave(seed):
    random, decided = Random(seed), 0
    for _ in range(CASES):
        writer = Writer(random)
        shape = Shapes(random, writer).record(2, clock=False)
        scope = writer.scope(True, context=shape)
        expression = normal(writer.write(writer.some_shape(scope), scope, random.randint(1, 3)))
        context = normal(shape.value(random))
        (value, is_context), now = pinned(random, context), clock()
        evaluation = translate(expression, {"context": value, "now": now})
        run = Compiler(HANDLERS, HANDLERS).compile(expression, ("context", "now"))
        try:
            result = normal(run(context, NOW))
        except Exception:
            result, outcome = "a fault", evaluation.fault
        else:
            outcome = ~evaluation.fault & is_exactly(evaluation.value, result)
        given = is_context & is_exactly(now, NOW)
        assert not solve(given, outcome, limit=LIMIT).impossible, (expression, context, result)
        decided += solve(given, ~outcome, limit=LIMIT).impossible
    assert decided >= CASES // 4, "a translation that knows nothing is sound too"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_schema_can_give_the_verdict_that_the_engine_gave(seed):
    random, decided = Random(seed), 0
    for _ in range(CASES):
        shapes = Shapes(random, Writer(random))
        shape = shapes.record(random.randint(0, 2), clock=False)
        schema, definitions = normal([shape.schema, shapes.definitions])
        check = SchemaCompiler(definitions, Compiler(HANDLERS, HANDLERS)).compile(schema)
        known, mode = shape.value(random), random.choice([Mode.FRESH, Mode.STORED])
        try:
            known = adopt(values.damaged(random, known) if random.random() < 0.4 else known, 8)
        except NotJsonError:
            continue
        filled = normal(known)
        try:
            passed = not validate(check, filled, mode, None)
        except Exception:
            passed = False
        schemas, (value, given) = SymbolicSchemas(definitions), pinned(random, known)
        passes = (schemas.admits if mode is Mode.FRESH else schemas.verifies)(schema, value)
        result = is_exactly(schemas.filled(schema, value), filled)
        outcome = passes & result if passed else ~passes
        assert not solve(given, outcome, limit=LIMIT).impossible, (schema, known, mode)
        decided += solve(given, passes.eq(not passed), limit=LIMIT).impossible
    assert decided >= CASES // 4, "a translation that knows nothing is sound too"
