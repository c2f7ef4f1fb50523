"""Gives the same inputs to pydantic and to both engines, and stops at the first difference."""

import json
from collections import Counter
from datetime import UTC, datetime
from random import Random

from pydantic import ValidationError, create_model

from tests.conformance.runner import outcome
from tests.fuzz.difference import Difference
from tests.fuzz.models import RandomModel
from tests.fuzz.node import node_engine
from trax_sm import DefinitionError, MachineBuilder, State, Trigger

INPUTS = 30
NOW = datetime(2026, 1, 1, tzinfo=UTC)


class Empty(State): ...


def machine_for(model):
    """It carries one value of the model from a trigger into a state."""
    flow = MachineBuilder("m", initial=Empty(), zone="UTC")
    enter = create_model("Enter", __base__=Trigger, value=model)
    flow.on(Empty, enter).to(create_model("Held", __base__=State, value=model))
    return flow.build()


def _plain(name):
    """pydantic reports a field under the name that it was given by, and we under its alias."""
    return name.replace("_", "").lower()


def in_pydantic(model, value):
    try:
        return "ok", model.model_validate_json(json.dumps(value)).model_dump()
    except ValidationError as error:
        return "guard-failed", {_plain(each["loc"][0]) for each in error.errors()}


def in_machine(machine, result):
    if not result.ok:
        return result.code, {_plain(issue.path[1]) for issue in result.issues}
    stored = machine.rehydrate(machine.serialize(result.snapshot)).snapshot
    return "ok", machine.read(stored).value.model_dump()


def compare_meanings(seed, numbers):
    counts = Counter()
    with node_engine() as in_node:
        for number in numbers:
            others = "--machines 0 --journeys 0 --sources 0"
            options = f"--seed {seed} --first {number} --models 1 {others}"
            counts += _compare(RandomModel(Random(f"{seed}/{number}")).kind, in_node, options)
    return counts


def _compare(kind, in_node, options):
    try:
        machine = machine_for(kind.annotation)
    except DefinitionError as error:
        assert error.remedy
        return Counter([("models", "refused")])
    values = [kind.value() for _ in range(INPUTS)]
    start = machine.initial()
    call = {"snapshot": machine.serialize(start), "trigger": "Enter", "now": NOW.isoformat()}
    calls = [{**call, "input": json.dumps({"value": value})} for value in values]
    counts = Counter([("models", "built")])
    for value, node in zip(values, in_node(machine.ir, calls), strict=True):
        result = machine.advance(start, "Enter", {"value": value}, NOW)
        ours, theirs = in_machine(machine, result), in_pydantic(kind.annotation, value)
        if ours != theirs or node != outcome(machine, result):
            facts = {"node": node, "python": repr(ours), "pydantic": repr(theirs)}
            raise Difference.of(options, schemas=machine.ir["$defs"], input=value, **facts)
        counts["inputs", ours[0]] += 1
    return counts
