"""Export's tables of features, against what each feature of the TypeScript engine really holds."""

import json
import subprocess

import pytest

from tests.fuzz.node import RUNTIME
from trax_sm.codegen.ts_features import features_used
from trax_sm.ir.expressions import OPERATORS, SIGNATURES, Operand

SCRIPT = """
    const { machineWithFeatures, ...features } = await import("./features/index.js");
    const { OPERATORS } = await import("./engine/operators.js");
    const { KEYWORDS } = await import("./engine/keywords.js");
    const all = { ...features, core: { operators: OPERATORS, keywords: KEYWORDS } };
    const owners = (part) => Object.fromEntries(Object.entries(all).flatMap(
        ([name, feature]) => Object.keys(feature[part] ?? {}).map((key) => [key, name])));
    console.log(JSON.stringify({
        operators: owners("operators"), keywords: owners("keywords"), formats: owners("formats"),
    }));
"""
# The compiler of expressions has these itself, since they do not just evaluate their operands.
SPECIAL_FORMS = {"const", "var", "get", "object", "if", "and", "or"}
BINDERS = {name for name, operands in SIGNATURES.items() if Operand.BODY in operands}


@pytest.fixture(scope="module")
def owners():
    """By operator, keyword and format, the feature that has it in TypeScript, or "core"."""
    command = ["node", "--input-type=module", "--eval", SCRIPT]
    return json.loads(subprocess.check_output(command, cwd=RUNTIME))


def chosen_for(schema):
    """The features of a document with just this state. Any field may need its wording too."""
    empty = {"version": 1, "triggers": {}, "$defs": {}, "edges": [], "migrations": []}
    return set(features_used({**empty, "states": {"Only": schema}})) - {"wording"} or {"core"}


def test_each_operator_brings_the_feature_that_has_it(owners):
    handlers = dict.fromkeys(("customGuard", "customReducer"), "customHandlers")
    expected = owners["operators"] | handlers
    assert expected.keys() == OPERATORS - SPECIAL_FORMS - BINDERS
    for operator, feature in expected.items():
        operands = [None] * len(SIGNATURES.get(operator, ()))
        assert chosen_for({"derived": [operator, *operands]}) == {feature}, operator


def test_each_keyword_and_format_brings_the_feature_that_has_it(owners):
    for keyword, feature in owners["keywords"].items():
        assert chosen_for({keyword: ""}) == {feature}, keyword
    for name, feature in owners["formats"].items():
        assert chosen_for({"format": name}) == {feature}, name
