"""Both engines fill, read and describe random forms alike, down to each message."""

import json
from collections import Counter
from random import Random

import pytest

from tests.conformance.runner import document, edge
from tests.forms import fair
from tests.fuzz.expressions import Writer
from tests.fuzz.forms import form_in_python, mistyped, posted
from tests.fuzz.node import node_engine
from tests.fuzz.shapes import Shapes
from trax_sm import Machine
from trax_sm.authoring.languages.locales import make_locale
from trax_sm.engine.dates import is_date_time, parse_date_time
from trax_sm.engine.wording.locales import ENGLISH
from trax_sm.ir.values import MAX_DEPTH, adopt

NOW = "2026-01-01T00:00:00.000Z"
LOCALES = [ENGLISH, *(make_locale(name, None, ["GBP", "EUR"]) for name in ("cy", "de", "fr"))]


@pytest.fixture(scope="module")
def in_node():
    with node_engine() as run:
        yield run


def in_utc(value):
    """A box for a date-time keeps the instant, and not the offset that it was written with."""
    if isinstance(value, dict):
        return {in_utc(name): in_utc(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [in_utc(inner) for inner in value]
    return parse_date_time(value) if isinstance(value, str) and is_date_time(value) else value


def has_untrimmed_default(value, is_default=False):
    """No box gives such text back, since what is typed is trimmed."""
    if isinstance(value, dict):
        return any(has_untrimmed_default(v, is_default or k == "default") for k, v in value.items())
    if isinstance(value, list):
        return any(has_untrimmed_default(each, is_default) for each in value)
    return is_default and isinstance(value, str) and value != value.strip()


def compare(in_node, ir, trigger, answers, random):
    """Gives the number of readings that had each issue's code, were "ok", or were "reversed"."""
    machine = Machine.from_ir(ir, locales=LOCALES)
    calls, outcomes, counts = [], [], Counter()

    # A default, or text whose case was changed, need not pass the `input` rules if it is entered.
    is_reversible = '"input": {' not in json.dumps(ir) and not has_untrimmed_default(ir)

    def call(method, given=None):
        calls.append({"method": method, "trigger": trigger, "given": given, **options})
        outcomes.append(form_in_python(machine, calls[-1]))
        return outcomes[-1]

    for answer in answers:
        options = {"locale": random.choice(LOCALES), "plainHtml": random.random() < 0.5, "now": NOW}
        older = mistyped(random, answer)
        call("summarize", older)
        call("formatForm", older)
        typed = mistyped(random, call("formatForm", answer))
        is_posted = isinstance(typed, dict) and random.random() < 0.5
        read = call("parseForm", posted(typed) if is_posted else typed)
        counts.update({issue["code"] for issue in read.get("issues", ())})
        counts["ok"] += "input" in read
        if "input" in read and is_reversible:
            boxes = call("formatForm", read["input"])
            assert in_utc(call("parseForm", boxes)) == in_utc(read), boxes
            counts["reversed"] += 1
    call("describe")
    for asked, ours, theirs in zip(calls, outcomes, in_node(ir, calls), strict=True):
        assert ours == adopt(theirs, MAX_DEPTH), (asked | {"locale": asked["locale"]["name"]}, ir)
    return counts


def test_the_engines_agree_on_random_forms(in_node):
    counts = Counter()
    for seed in range(60):
        random = Random(seed)
        shapes = Shapes(random, Writer(random))
        shape = shapes.record(2, clock=True)
        ir = document(triggers={"Go": shape.schema}, edges=[edge("Go", ["var", "input"])])
        ir |= {"$defs": shapes.definitions, "zone": "Europe/London"}
        if '["custom' not in json.dumps(ir):
            answers = [shape.value(random, as_input=True) for _ in range(10)]
            counts += compare(in_node, ir, "Go", answers, random)
    assert min(counts[code] for code in ("reversed", "required", "type", "format", "enum")) > 5, (
        counts
    )


def test_the_engines_agree_on_a_form_that_has_words(in_node):
    counts = compare(in_node, fair.build().ir, "about", [fair.ANSWER] * 300, Random(0))
    assert min(counts[code] for code in ("ok", "required", "ambiguous", "minItems")) > 1, counts
