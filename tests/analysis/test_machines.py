"""Each finding, on a machine that has it and on a near twin that does not."""

import linecache

import pytest

from machines.checkout.checkout import checkout
from machines.loan.loan import loan
from machines.order.order import order
from tests.analysis.flows import Done, Go, Middle, Positive, Start, builder, found, names, only
from trax_sm import (
    Machine,
    MachineBuilder,
    State,
    derived,
)
from trax_sm.analysis.machines import check_machine


def test_a_state_with_no_way_in():
    flow = builder(Done)
    flow.on(Start, Go).to(Done)
    flow.on(Middle, Go).to(Done)
    assert names(only(flow, "unreachable")) == ["Middle"]
    flow.on(Done, Go).to(Middle)
    assert found(flow) == []


def test_a_migration_is_a_way_in():
    class Old(State): ...

    flow = MachineBuilder("m", version=2, initial=Start(), committed=[Done])
    flow.on(Start, Go).to(Done)
    flow.on(Middle, Go).to(Done)
    flow.migration(from_version=1).state(Old).to(Middle)
    assert found(flow) == []


def test_a_dead_end_that_is_not_committed():
    flow, twin = builder(), builder(Done)
    flow.on(Start, Go).to(Done)
    twin.on(Start, Go).to(Done)
    assert names(only(flow, "dead-end")) == ["Done"]
    assert found(twin) == []


def test_an_edge_that_is_never_taken_is_no_way_in_or_out():
    def leaving_below(limit):
        flow = builder(Done)
        flow.on(Start, Go).when(lambda start, go: start.count + go.amount < limit, "No.").to(Done)
        return flow

    assert [check for check, _ in found(leaving_below(0))] == [
        "never-taken",
        "unreachable",
        "dead-end",
    ]
    assert found(leaving_below(1)) == []


def test_an_edge_whose_result_is_never_valid_is_no_way_in():
    flow = builder(Positive)
    flow.on(Start, Go).when(lambda _, go: go.amount == 0, "No.").to(Start)
    flow.on(Start, Go).to(Positive, count=lambda _, go: -go.amount)
    assert [check for check, _ in found(flow)] == ["broken-result", "unreachable"]


def split(first_from, second_from, second_to):
    flow = builder(Middle, Done)
    flow.on(Start, Go).when(lambda _, go: go.amount == 0, "No.").to(Start)
    flow.on(Start, Go).when(lambda _, go: go.amount >= first_from, "No.").to(Done)
    flow.on(Start, Go).when(lambda _, go: second_from <= go.amount <= second_to, "No.").to(Middle)
    flow.on(Done, Go).to(Middle)
    return flow


def test_a_shadowed_edge_names_only_those_that_shadow_it():
    finding = only(split(10, 10, 20), "shadowed")
    assert names(finding) == ["Start --Go--> Middle", "Start --Go--> Done"]


def test_an_edge_may_be_shadowed_by_two_together():
    assert len(only(split(1, 0, 20), "shadowed").subjects) == 3


def test_overlapping_guards():
    finding = only(split(10, 1, 10), "overlap")
    assert finding.example == {"context": {"count": 0, "items": []}, "input": {"amount": 10}}
    assert found(split(10, 1, 9)) == []


def test_a_last_edge_with_no_guard_overlaps_on_purpose_and_a_first_one_shadows():
    flow = builder(Done)
    flow.on(Start, Go).when(lambda _, go: go.amount > 5, "No.").to(Done)
    flow.on(Start, Go).to(Start)
    assert found(flow) == []
    flow.on(Start, Go).to(Done)
    only(flow, "shadowed")


def test_a_result_that_breaks_the_schema_is_shown_with_its_line():
    def needing(least):
        flow = builder(Positive)
        flow.on(Start, Go).when(lambda start, _: start.count >= least, "No.").to(Positive)
        return flow

    finding = only(needing(0), "broken-result")
    place = finding.subjects[0].location
    assert "start.count >= least" in linecache.getline(place.file, place.line)
    assert "exclusiveMinimum at count" in finding.problem
    assert found(needing(1)) == []


def test_on_an_effect_edge_it_is_an_error():
    flow, twin = builder(Positive), builder(Positive)
    flow.on(Start, Go).effect("charge").to(Positive, count=lambda _, go: go.amount)
    twin.on(Start, Go).effect("charge").to(Positive, count=lambda _, go: go.amount + 1)
    assert only(flow, "broken-result", "error").example["input"] == {"amount": 0}
    assert found(twin) == []


def test_an_edge_may_rely_on_an_earlier_one_not_being_taken():
    flow = builder(Positive)
    flow.on(Start, Go).when(lambda start, _: start.count == 0, "No.").to(Start, count=1)
    flow.on(Start, Go).to(Positive)
    assert found(flow) == []


def test_a_reducer_that_fails():
    def picking(slack):
        flow = builder()
        flow.on(Start, Go).when(lambda s, go: go.amount < len(s.items) + slack, "No.").to(
            Start, count=lambda start, go: abs(start.items[go.amount])
        )
        return flow

    assert "internal-error" in only(picking(1), "broken-result").problem
    assert found(picking(0)) == []


def test_a_guard_that_fails():
    flow, twin = builder(), builder()
    flow.on(Start, Go).when(lambda start, go: start.count % go.amount == 0, "No.").to(Start)
    twin.on(Start, Go).when(lambda _, go: go.amount > 0, "No.").when(
        lambda start, go: start.count % go.amount == 0, "No."
    ).to(Start)
    assert only(flow, "guard-fault").example["input"] == {"amount": 0}
    assert found(twin) == []


def test_a_derived_field_that_fails():
    class Mean(State):
        items: list[int]

        @derived
        def mean(self) -> int:
            return sum(self.items) // len(self.items)

    flow, twin = builder(Mean), builder(Mean)
    flow.on(Start, Go).to(Mean)
    twin.on(Start, Go).when(lambda start, _: start.items, "No.").to(Mean)
    assert only(flow, "broken-result").example["context"]["items"] == []
    assert found(twin) == []


def without_samples(machine):
    ir = machine.ir
    ir["corpus"] |= {"samples": [], "seeds": []}
    return Machine.from_ir(ir)


def test_checkout_passes_its_guard_with_items_and_a_total_of_0():
    (finding,) = check_machine(without_samples(checkout))
    assert (finding.check, finding.severity) == ("broken-result", "warning")
    assert names(finding) == ["/edges/0: Cart --Next--> Review"]
    context = {"currency": "USD", "items": ["a"], "total": 0, "receipt": None}
    assert finding.example == {"context": context, "input": {}}


@pytest.mark.parametrize("machine", [loan, without_samples(order)], ids=["loan", "order"])
def test_nothing_is_undecided_about_the_other_example_machines(machine):
    assert check_machine(machine, machine.ir) == []
