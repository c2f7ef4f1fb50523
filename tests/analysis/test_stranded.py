"""Changes that strand a stored snapshot, and near twins that do not."""

import json

import pytest
from pydantic import BaseModel, Field

from machines.order.history import v1, v2
from machines.order.order import order
from trax_sm import MachineBuilder, State, Trigger, derived
from trax_sm.analysis.machines import check_machine


class Stay(Trigger): ...


class Pay(Trigger): ...


def form(least=1, fee=0, name="Form"):
    class Form(State, name=name):
        age: int = Field(default=30, ge=least)

        @derived
        def price(self) -> int:
            return self.age + (fee if self.age > 90 else 0)

    return Form


def builder(state, version=1):
    flow = MachineBuilder("m", version=version, initial=state())
    flow.on(state, Stay).to(state)
    return flow


OLD = builder(form()).build()


def stranded(flow, old=OLD):
    """The code with which the one finding's snapshot is refused, its context, and the remedy."""
    machine = flow.build()
    (finding,) = check_machine(machine, old.ir)
    assert (finding.check, finding.severity) == ("stranded", "error")
    snapshot = finding.example["snapshot"]
    assert old.rehydrate(json.dumps(snapshot)).ok
    return machine.rehydrate(json.dumps(snapshot)).code, snapshot["context"], finding.remedy


def is_clean(flow):
    return check_machine(flow.build(), OLD.ir) == []


def test_a_tighter_constraint():
    code, context, remedy = stranded(builder(form(least=2)))
    assert (code, context) == ("invalid-context", {"age": 1, "price": 1})
    assert "flow.migration(from_version=1)" in remedy
    assert is_clean(builder(form(least=0)))


def test_a_changed_formula_needs_a_step_even_if_an_empty_one():
    assert stranded(builder(form(fee=5)))[1] == {"age": 91, "price": 91}
    flow = builder(form(fee=5), version=2)
    assert stranded(flow)[0] == "version-mismatch"
    flow.migration(from_version=1)
    assert is_clean(flow)


def paying(model, version, *, nested):
    """Its one state after an effect holds the model's fields, or a list of such models."""

    class Unpaid(State): ...

    class Paid(State, *([] if nested else [model])):
        lines: list[model] = []

    flow = builder(Unpaid, version)
    flow.on(Unpaid, Pay).effect("charge").to(Paid)
    flow.on(Paid, Stay).to(Unpaid)
    if version > 1:
        flow.migration(from_version=1)
    return flow


class Priced(BaseModel):
    count: int = Field(default=1, ge=1, le=9)
    cents: int = 500


class NowDerived(BaseModel):
    count: int = Field(default=1, ge=1, le=9)

    @derived
    def cents(self) -> int:
        return self.count * 500


class WithNewFormula(Priced):
    @derived
    def is_bulk(self) -> bool:
        return self.count > 5


@pytest.mark.parametrize("nested", [False, True])
def test_a_stored_value_that_follows_an_effect_must_agree_with_its_new_formula(nested):
    old = paying(Priced, 1, nested=nested).build()
    assert stranded(paying(NowDerived, 2, nested=nested), old)[0] == "invalid-context"
    assert check_machine(paying(WithNewFormula, 2, nested=nested).build(), old.ir) == []


def test_a_field_with_a_default_that_is_added_to_a_nested_model_is_proved_safe():
    class WithNewDefault(Priced):
        is_gift: bool = False

    old = paying(Priced, 1, nested=True).build()
    assert check_machine(paying(WithNewDefault, 2, nested=True).build(), old.ir) == []


def test_a_renamed_state():
    renamed = form(name="Renamed")
    flow = builder(renamed, version=2)
    step = flow.migration(from_version=1)
    assert stranded(flow)[0] == "unknown-state"
    step.state(form()).to(renamed)
    assert is_clean(flow)


def test_a_version_that_goes_back():
    assert "cannot go back" in stranded(builder(form()), builder(form(), version=2).build())[2]


def migrating(old, least):
    """Version 3 needs an age of 18. Its second step raises the age to `least`."""
    adult = form(least=18)
    flow = builder(adult, version=3)
    flow.migration(from_version=1).state(old).to(form())
    flow.migration(from_version=2).state(form()).to(adult, age=lambda was: max(was.age, least))
    return flow


def test_a_chain_of_migrations_that_misses_a_case():
    findings = check_machine(migrating(form(), least=17).build(), OLD.ir)
    versions = [(each.severity, each.example["snapshot"]["version"]) for each in findings]
    assert versions == [("error", 1), ("warning", 2)]
    assert is_clean(migrating(form(), least=18))


def test_an_old_class_that_is_stricter_than_what_was_stored():
    assert stranded(migrating(form(least=2), least=18))[1]["age"] == 1


def test_a_migration_that_was_dropped():
    exported, flow = migrating(form(), least=18).build(), builder(form(least=18), version=3)
    flow.migration(from_version=2).state(form()).to(form(least=18), age=18)
    (finding,) = check_machine(flow.build(), exported.ir)
    assert (finding.severity, finding.example["snapshot"]["version"]) == ("warning", 1)
    assert "version-mismatch" in finding.problem


def test_an_empty_migration_that_was_dropped():
    def keeping(*versions):
        flow = builder(form(), version=3)
        for version in versions:
            flow.migration(from_version=version)
        return flow.build()

    def lost(*versions):
        findings = check_machine(keeping(*versions), keeping(1, 2).ir)
        assert all(each.severity == "warning" for each in findings)
        return [each.example["snapshot"]["version"] for each in findings]

    assert (lost(1, 2), lost(2), lost()) == ([], [1], [2, 1])


@pytest.mark.parametrize("old", [v1.order, v2.order], ids=["v1", "v2"])
def test_the_order_machine_opens_all_that_its_earlier_versions_stored(old):
    assert check_machine(order, old.ir) == []
