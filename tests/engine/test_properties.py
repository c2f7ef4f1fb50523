import json
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator, ValidationError, validators
from regress import Regex

from tests.conformance.runner import HANDLERS
from tests.engine.strategies import json_values, machines, python_objects, randoms, seeded
from tests.fuzz.values import damaged
from trax_sm import Machine, Snapshot, canonical_json
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.fastpath import FastPath
from trax_sm.engine.validation import CONTEXT_ROOM, Mode, SchemaCompiler, validate
from trax_sm.ir.values import MAX_INTEGER, NotJsonError, adopt

NOW = datetime(2026, 1, 1, tzinfo=UTC)
CLOCK = "2026-01-01T00:00:00.000Z"


def assert_sound(machine: Machine, result):
    """A refusal has a code; a success has a snapshot that can be stored and read back."""
    if result.ok:
        assert machine.rehydrate(machine.serialize(result.snapshot)).snapshot == result.snapshot
    else:
        assert result.code and result.message and len(result.issues) <= 100


@seeded
@given(machines, randoms, python_objects)
def test_advance_never_raises_or_changes_its_arguments(subject, random, junk):
    for state, held in subject.states.items():
        for trigger, taken in subject.triggers.items():
            context, input = held.value(random), taken.value(random, as_input=True)
            fields, call = ["m", subject.version, state, context], [trigger, input, NOW]
            spoilt = random.choice([fields, call, context, context, input, input])
            spoilt[random.choice(list(spoilt) or ["a"]) if isinstance(spoilt, dict) else -1] = junk
            before = repr((fields, call))
            result = subject.machine.advance(Snapshot(*fields), *call)
            assert repr((fields, call)) == before
            assert_sound(subject.machine, result)


@seeded
@given(machines, st.lists(python_objects, min_size=4, max_size=4))
def test_no_operation_raises_on_arguments_of_any_type(subject, junk):
    machine = subject.machine
    for snapshot in (junk[0], Snapshot(*junk), machine.initial()):
        assert machine.can(snapshot, *junk[1:]) == machine.advance(snapshot, *junk[1:]).ok
        assert isinstance(machine.triggers(snapshot), list)
    assert_sound(machine, machine.rehydrate(junk[0]))


@seeded
@given(machines, randoms, json_values, st.binary(max_size=4))
def test_rehydrate_never_raises(subject, random, junk, noise):
    for state, shape in subject.states.items():
        context = shape.value(random)
        context[random.choice(list(context))] = junk
        version = random.randint(1, subject.version)
        text = json.dumps({"machine": "m", "version": version, "state": state, "context": context})
        at = random.randrange(len(text))
        for stored in (text, text[:at].encode() + noise + text[at + 1 :].encode()):
            assert_sound(subject.machine, subject.machine.rehydrate(stored))


def candidates(shape, random, count):
    """Values for a shape, half of them slightly damaged."""
    for _ in range(count):
        value = shape.value(random)
        yield damaged(random, value) if random.random() < 0.5 else value


def in_full(check, value, mode):
    value = adopt(value, CONTEXT_ROOM)
    assert validate(check, value, mode, CLOCK) == []
    return value


def attempt(accept, value):
    try:
        return accept(value, CLOCK)
    except Exception:
        return None


@seeded
@given(machines, randoms)
def test_the_fast_path_accepts_only_what_full_validation_gives(subject, random):
    checks = SchemaCompiler(subject.ir["$defs"], Compiler(HANDLERS, HANDLERS))
    shape = random.choice([*subject.states.values(), *subject.triggers.values()])
    check = checks.compile(shape.schema)
    modes = Mode.INPUT, Mode.FRESH, Mode.STORED
    entered, fresh, stored = (FastPath(checks, mode).compile(shape.schema) for mode in modes)
    for value in candidates(shape, random, 15):
        if (accepted := attempt(entered, value)) is not None:
            assert typed(accepted) == typed(in_full(check, value, Mode.INPUT))
            assert containers(accepted).isdisjoint(
                containers([value, checks.definitions, shape.schema])
            )
        if (accepted := attempt(fresh, value)) is None:
            continue
        assert typed(accepted) == typed(in_full(check, value, Mode.FRESH))
        assert typed(accepted) == typed(in_full(check, value, Mode.MIGRATED))
        assert containers(accepted).isdisjoint(containers(value))
        for kept in (accepted, damaged(random, accepted)):
            if is_value(kept) and (read := attempt(stored, json.loads(json.dumps(kept)))):
                assert typed(read) == typed(in_full(check, kept, Mode.STORED))


def containers(value):
    """The identity of every list and dict in a value."""
    if not isinstance(value, dict | list):
        return set()
    return {id(value)}.union(*map(containers, value.values() if isinstance(value, dict) else value))


def typed(value):
    """Text that tells 1 from 1.0 and from True, as equality does not."""
    return json.dumps(value, sort_keys=True)


def is_value(value):
    try:
        adopt(value, CONTEXT_ROOM)
    except NotJsonError:
        return False
    return True


def _pattern(validator, pattern, instance, schema):
    is_matched = isinstance(instance, str) and len(instance) <= schema.get("maxLength", MAX_INTEGER)
    if is_matched and not Regex(pattern, "u").find(instance):
        yield ValidationError("pattern")


# The oracle is told the two things that the specification defines otherwise.
Oracle = validators.extend(
    Draft202012Validator,
    {"pattern": _pattern},
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: type(value) is int and abs(value) <= MAX_INTEGER
    ),
)


def standard(schema):
    """The schema without what jsonschema does not check. No generated field has such a name."""
    if isinstance(schema, list):
        return [standard(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    unchecked = ("derived", "invariants", "format", "earliest", "latest", "maxWords")
    return {k: standard(v) for k, v in schema.items() if k not in unchecked}


@seeded
@given(machines, randoms)
def test_validation_agrees_with_jsonschema(subject, random):
    shape = random.choice([*subject.states.values(), *subject.triggers.values()])
    written = [standard(shape.schema), standard(subject.ir["$defs"])]
    schema, definitions = adopt(written, CONTEXT_ROOM)  # As loading does, so that 8.0 is 8.
    check = SchemaCompiler(definitions, Compiler()).compile(schema)
    oracle = Oracle({**schema, "$defs": definitions})
    for value in filter(is_value, candidates(shape, random, 10)):
        normal = adopt(value, CONTEXT_ROOM)
        issues = validate(check, normal, Mode.STORED, None)
        assert (issues == []) == oracle.is_valid(normal), canonical_json(normal)
