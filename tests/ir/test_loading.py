import json
import math
import pickle
from functools import reduce
from types import MappingProxyType

import pytest

from tests.conformance.runner import FREE, record
from tests.ir.samples import FULL, GONE, changed
from trax_sm import DefinitionError, Machine
from trax_sm.ir.errors import IrError, Location

NOTE, ROW, TEST = "/states/Cart/properties/note", "/$defs/Row", "/edges/0/guards/0/test"
TWICE = f"{ROW}/properties/twice/derived"
TAGGED = record({"kind": {"const": "a"}})
READS_CLOCK = ["eq", ["var", "now"], ""]


def nested(wrap, times, start):
    return reduce(lambda inner, _: wrap(inner), range(times), start)


# The place that is changed, its new value, the fault's path from there, and words of the message.
FAULTS = [
    ("/irFormat", 3, "", "reads formats 1 to 2, not 3"),
    ("/irFormat", True, "", "not one of [1, 2]"),
    ("/timers", [], "", "'timers' is not supported"),
    ("/id", "", "", "empty"),
    ("/id", "a\0", "", "NUL"),
    ("/version", 0, "", "minimum"),
    ("/initial/state", "Nope", "", "not a declared state"),
    ("/initial", {"state": "Cart", "context": {"note": None}}, "/context/rows", "required"),
    ("/initial/context/a", math.nan, "", "finite"),
    ("/committed/0", "Nope", "", "not a declared state"),
    ("/states/Paid", {"type": "array"}, "", '"type": "object"'),
    ("/triggers/Go", {}, "", '"type": "object"'),
    ("/edges/0/from", "Nope", "", "not a declared state"),
    ("/edges/0/to", "Nope", "", "not a declared state"),
    ("/edges/0/trigger", "Nope", "", "not a declared trigger"),
    ("/edges/0", {**FULL["edges"][0], "to": "Paid"}, "", "without any effect"),
    ("/edges/1/effect/request", {"type": "string"}, "", '"type": "object"'),
    ("/edges/0/context", ["var", "self"], "/1", "not bound"),
    (TEST, {}, "", "is not of type"),
    (TEST, ["not", {}], "/1", "not an expression"),
    (TEST, ["not", []], "/1/0", "known operator"),
    (TEST, ["eval", "1"], "/0", "known operator"),
    (TEST, ["and", True], "", "at least 2"),
    (TEST, ["not", True, True], "", "takes 1, not 2"),
    (TEST, ["var", 1], "/1", "a string"),
    (TEST, ["object", []], "/1", "an object of expressions"),
    (TEST, ["isType", 1, "int"], "/2", "not a JSON type"),
    (TEST, ["let", "x", ["var", "x"], True], "/2/1", "not bound"),
    (TEST, nested(lambda inner: ["not", inner], 101, True), "/1" * 100, "100 deep"),
    (NOTE, {"oneOf": []}, "/oneOf", "not supported"),
    (NOTE, {"format": "uri"}, "/format", "is not one of"),
    (NOTE, {"multipleOf": 0.1}, "/multipleOf", "integer"),
    (NOTE, {"const": []}, "/const", "is not of type"),
    (NOTE, {"$ref": "#/$defs/Nope"}, "/$ref", "no definition"),
    (NOTE, {"$ref": "#/$defs/Row", "minItems": 1}, "/minItems", "beside $ref"),
    (NOTE, {"anyOf": [FREE], "type": "object"}, "/type", "beside anyOf"),
    (NOTE, {"anyOf": [{}]}, "/anyOf/0", "state its type"),
    (NOTE, {"anyOf": [{"type": "integer"}, {"type": "number"}]}, "/anyOf/1", "must differ"),
    (NOTE, {"anyOf": [TAGGED, TAGGED], "discriminator": "kind"}, "/anyOf/1", "must differ"),
    (NOTE, {"anyOf": [TAGGED, FREE], "discriminator": "kind"}, "/anyOf/1", "require 'kind'"),
    (NOTE, {"items": {"default": 1}}, "/items/default", "required field"),
    (NOTE, {"properties": {"a": {"derived": 1}}}, "/properties/a/derived", "required field"),
    (NOTE, {"pattern": "(?P<a>.)"}, "/pattern", "ECMAScript"),
    (NOTE, {"pattern": r"\-"}, "/pattern", "ECMAScript"),
    (NOTE, {"pattern": "(?i:a)"}, "/pattern", "inline flags"),
    (NOTE, {"pattern": "(?<a>.)|(?<a>.)"}, "/pattern", "group name"),
    (ROW, {"type": "string"}, "", '"type": "object"'),
    (ROW, record({"next": {"$ref": "#/$defs/Row"}}), "", "contain itself"),
    (ROW, nested(lambda inner: {**FREE, "items": inner}, 64, {}), "", "64 deep"),
    (TWICE, ["var", "now"], "/1", "not bound"),
    (TWICE, ["neg", ["get", ["var", "self"], "twice"]], "", "reads the derived field 'twice'"),
    ("/states/Paid", {**FREE, "invariants": [{"test": READS_CLOCK, "message": ""}]}, "", "clock"),
    ("/migrations/1/from", 3, "", "not an earlier one"),
    ("/migrations/1/from", 1, "", "declared twice"),
    ("/migrations/1/states/Mid/to", "Old", "", "neither a current state"),
    ("/migrations/0/states/Old/context", ["var", "input"], "/1", "not bound"),
    ("/corpus/now", "2026-02-30T00:00:00.000Z", "", "clock can show"),
    ("/corpus/samples/0/now", "1998-12-31T23:59:60.000Z", "", "clock can show"),
    ("/corpus/samples/0/trigger", "Nope", "", "not a declared trigger"),
    ("/corpus/seeds/0/state", "Nope", "", "not a declared state"),
    ("/corpus/seeds/0/context/note", 1, "", "not valid"),
]


@pytest.mark.parametrize(("at", "value", "further", "words"), FAULTS, ids=[f[3] for f in FAULTS])
def test_a_broken_document_is_refused_at_the_path_of_its_fault(at, value, further, words):
    with pytest.raises(DefinitionError) as refused:
        Machine.from_ir(changed(FULL, at, value))
    assert f"at {at}{further}: " in str(refused.value)
    assert words in str(refused.value)


@pytest.mark.parametrize("key", FULL)
def test_a_missing_key_is_named(key):
    with pytest.raises(IrError, match=f"at /: '{key.replace('$', '.')}' is a required"):
        Machine.from_ir(changed(FULL, f"/{key}", GONE))


def test_a_state_may_not_read_the_clock_through_a_definition():
    with pytest.raises(IrError, match=r"at /states/Cart: .* clock"):
        Machine.from_ir(changed(FULL, f"{ROW}/invariants/0/test", READS_CLOCK))


def test_a_formula_may_read_another_object_that_it_calls_self():
    formula = ["let", "self", ["const", {"twice": 1}], ["get", ["var", "self"], "twice"]]
    assert Machine.from_ir(changed(FULL, TWICE, formula)).id == "m"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "not JSON"),
        (b"\xff", "not JSON"),
        ("[]", "must be a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ("[" * 300 + "]" * 300, "nested too deeply"),
        (changed(FULL, NOTE, nested(lambda inner: {"items": inner}, 245, {})), "nested"),
    ],
    ids=["cut short", "not UTF-8", "array", "very deep", "deep", "deep schema"],
)
def test_what_is_no_document_is_refused(text, words):
    with pytest.raises(DefinitionError, match=words):
        Machine.from_ir(text)


def test_a_document_reads_alike_however_it_was_saved():
    saved = "\ufeff" + json.dumps(FULL, indent="\t", sort_keys=True).replace("\n", "\r\n")
    expected = Machine.from_ir(FULL).ir
    for source in (saved, saved.encode(), MappingProxyType(FULL), expected):
        assert Machine.from_ir(source).ir == expected


def test_a_path_is_a_json_pointer_and_survives_pickling():
    error = pickle.loads(pickle.dumps(IrError(("a/b", "~", 0), "it is wrong.", "Mend it.")))
    assert str(error) == "The IR is broken at /a~1b/~0/0: it is wrong.\nMend it."


def test_an_error_with_a_location_underlines_the_source(tmp_path):
    (path := tmp_path / "flow.py").write_text("if x:\n    y = a + b\n")
    error = DefinitionError("Wrong.", "Mend it.", Location(str(path), 2, (8, 13)))
    assert str(error) == f"{path}:2: Wrong.\n    y = a + b\n        ^^^^^\nMend it."
