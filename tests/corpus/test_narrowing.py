"""Which changes to a schema's keywords make it refuse values that it took before."""

import pytest

from trax_sm.corpus.narrowing import is_narrower

RULE = {"test": True, "message": "No."}
DATE = {"format": "date"}


@pytest.mark.parametrize(
    ("kind", "wide", "narrow"),
    [
        ("string", {}, {"maxLength": 50}),
        ("string", {}, {"minLength": 1}),
        ("string", {}, {"maxWords": 500}),
        ("string", {"maxWords": 500}, {"maxWords": 499}),
        ("string", {}, {"pattern": "^a"}),
        ("string", {}, {"format": "email"}),
        ("string", {"maxLength": 2}, {"enum": ["a", "bc"]}),
        ("string", {"enum": ["a", "b"]}, {"const": "a"}),
        ("string", DATE, DATE | {"earliest": "2027-01-01"}),
        ("string", DATE, DATE | {"latest": "2027-01-01"}),
        ("boolean", {}, {"const": True}),
        ("integer", {}, {"maximum": 10}),
        ("integer", {"minimum": 0}, {"exclusiveMinimum": 0}),
        ("integer", {}, {"multipleOf": 5}),
        ("integer", {"multipleOf": 5}, {"multipleOf": 10}),
        ("number", {}, {"multipleOf": 1}),
        ("number", {"maximum": 1}, {"exclusiveMaximum": 1}),
        ("number", {"exclusiveMinimum": 0}, {"minimum": 1}),
        ("array", {}, {"minItems": 1}),
        ("array", {}, {"uniqueItems": True}),
        ("object", {"invariants": [RULE]}, {"invariants": [RULE, RULE]}),
    ],
)
def test_a_new_or_tighter_limit_takes_less(kind, wide, narrow):
    wide, narrow = wide | {"type": kind}, narrow | {"type": kind}
    assert (is_narrower(narrow, wide), is_narrower(wide, narrow)) == (True, False)
    assert not is_narrower(narrow, narrow)


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("integer", {"exclusiveMinimum": 0}, {"minimum": 1}),
        ("integer", {"exclusiveMaximum": 10}, {"maximum": 9}),
        ("array", {}, {"minItems": 0}),
    ],
)
def test_a_limit_that_is_written_another_way_takes_no_less(kind, one, other):
    one, other = one | {"type": kind}, other | {"type": kind}
    assert not is_narrower(one, other) and not is_narrower(other, one)


def test_a_limit_must_leave_room_for_each_old_choice():
    assert is_narrower({"type": "string", "maxLength": 1}, {"type": "string", "enum": ["a", "bc"]})
