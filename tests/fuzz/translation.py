"""Calls random Python functions, runs their translations, and stops at the first difference."""

import ast
import math
import operator
import re
import runpy
from collections import Counter
from datetime import UTC, datetime
from functools import cache, reduce
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from pydantic import create_model

from tests.conformance.runner import outcome
from tests.fuzz import subjects
from tests.fuzz.difference import Difference
from tests.fuzz.sources import SourceWriter
from trax_sm import (
    DefinitionError,
    MachineBuilder,
    Snapshot,
    State,
    add_months,
    now,
    today,
    years_between,
)
from trax_sm.engine.validation import CONTEXT_ROOM
from trax_sm.ir.values import MAX_INTEGER, adopt

CALLS = 30
NOW = datetime(2024, 2, 29, 22, 30, tzinfo=UTC)

_NAMES = {
    **vars(subjects),
    "math": math,
    **{function.__name__: function for function in (now, today, years_between, add_months)},
}


def compare_translations(seed, numbers):
    """Counts outcomes. A function and its arguments follow from the seed and its number."""
    counts = Counter()
    for number in numbers:
        random = Random(f"{seed}/{number}")
        kind = random.choice(list(subjects.RESULTS))
        source = SourceWriter(random).module(kind)
        try:
            machine = _translated(source, kind)
        except DefinitionError as error:
            # Some are right, as for a comparison that can never hold. None is a wrong answer.
            counts["refused", re.sub("`.*`", "...", error.problem)] += 1
            continue
        function = _watched(source)
        for facts, given, context, input in random.sample(_arguments(seed), CALLS):
            try:
                called = _call(machine, function, kind, facts, given)
            except _BeyondDoubles:
                counts["skipped", "beyond doubles"] += 1
                continue
            before = Snapshot("m", 1, "Facts", context)
            ran = outcome(machine, machine.advance(before, "Given", input, NOW))
            if ran != called:
                others = "--machines 0 --journeys 0 --models 0"
                options = f"--seed {seed} --first {number} --sources 1 {others}"
                raise Difference.of(options, source, s=context, t=input, called=called, ran=ran)
            counts["translation", ran.get("code", "ok")] += 1
    return counts


@cache
def _arguments(seed):
    random = Random(seed)
    pairs = [subjects.arguments(random) for _ in range(300)]
    return [(s, t, adopt(_json(s), CONTEXT_ROOM), _json(t)) for s, t in pairs]


@cache
def _holder(kind):
    return create_model("Result", __base__=State, value=(subjects.RESULTS[kind], ...))


def _json(model):
    return model.model_dump(mode="json", by_alias=True)


def _translated(source, kind):
    with TemporaryDirectory() as folder:
        path = Path(folder, "generated.py")
        path.write_text(source, "utf-8")
        function = runpy.run_path(path, _NAMES)["function"]
        flow = MachineBuilder("m", initial=_arguments(0)[0][0], zone="UTC")
        flow.on(subjects.Facts, subjects.Given).to(_holder(kind), value=function)
        return flow.build()


def _call(machine, function, kind, facts, given):
    try:
        value = function(facts, given)
    except (ArithmeticError, LookupError, ValueError):
        return {"code": "internal-error"}
    context = _json(_holder(kind)(value=value))
    return {"wire": machine.serialize(Snapshot("m", 1, "Result", context))}


class _BeyondDoubles(Exception):
    """Python met a number that the engines do not have, so it is no oracle for this call."""


def _watch(value):
    if isinstance(value, subjects.Line):
        _watch(value.doubled)  # The engines work it out at once, and Python only when asked.
    if type(value) is int and abs(value) > MAX_INTEGER:
        raise _BeyondDoubles
    if type(value) is float and not math.isfinite(value):
        raise _BeyondDoubles
    return value


class _Watcher(ast.NodeTransformer):
    def visit(self, node):
        self.generic_visit(node)
        if isinstance(node, ast.BinOp | ast.Call):
            return ast.Call(ast.Name("watch", ast.Load()), [node], [])
        if isinstance(node, ast.AugAssign):
            return [node, *ast.parse(f"watch({node.target.id})").body]
        return node


def _watched(source):
    """The function as written, with a fixed clock, a left-to-right sum, and its numbers watched."""
    names = {
        **_NAMES,
        "watch": _watch,
        "now": lambda: NOW,
        "today": lambda zone=UTC: NOW.astimezone(zone).date(),
        "sum": lambda items, start=0: reduce(operator.add, items, start),
    }
    exec(ast.unparse(_Watcher().visit(ast.parse(source))), names)
    return names["function"]
