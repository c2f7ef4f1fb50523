"""Which cases the walk makes from a machine's samples and seeds, and where it stops."""

from collections import Counter
from itertools import pairwise

from tests.corpus.documents import (
    CLOCK,
    CONTEXT,
    INPUT,
    INTEGER,
    NOW,
    STRING,
    closed,
    document,
    edge,
    gate,
)
from trax_sm import Machine
from trax_sm.corpus.replay import replay_differential
from trax_sm.corpus.walk import walk


def walked(ir):
    return walk(Machine.from_ir(ir))


def counter(limit):
    count = ["get", CONTEXT, "n"]
    up = edge("S", "Up", "S", ["lt", count, limit], context=["object", {"n": ["add", count, 1]}])
    return document("counter", {"S": closed({"n": INTEGER})}, {"Up": closed()}, [up], {"n": 0})


def test_tries_every_move_on_every_snapshot_in_wire_order():
    result = walked(gate())
    rows = [
        (case["given"]["state"], case["when"], case["expect"].get("reason"))
        for case in result.differential["cases"]
    ]
    assert rows == [
        ("Open", {"trigger": "Coin"}, "no-transition"),
        ("Open", {"trigger": "Coin", "input": {"coin": 50}}, "no-transition"),
        ("Open", {"trigger": "Coin", "input": {"coin": 1}}, "no-transition"),
        ("Open", {"trigger": "Push"}, None),
        ("Shut", {"trigger": "Coin"}, "guard-failed"),
        ("Shut", {"trigger": "Coin", "input": {"coin": 50}}, None),
        ("Shut", {"trigger": "Coin", "input": {"coin": 1}}, "guard-failed"),
        ("Shut", {"trigger": "Push"}, "no-transition"),
    ]
    assert (result.tried, result.bounded_edges, result.untaken_edges) == (8, [], [])


def test_a_rejection_has_issues_only_when_there_are_some():
    expected = [case["expect"] for case in walked(gate()).differential["cases"]]
    assert expected[0] == {"outcome": "rejected", "reason": "no-transition"}
    assert expected[4]["issues"] == [{"path": ["coin"], "code": "required"}]


def test_seeds_are_walked_and_repeats_are_dropped():
    seeds = [("Open", {"coin": 50}), ("Open", {"coin": 7}), ("Open", {"coin": 7}), ("Shut", {})]
    assert len(walked(gate(seeds=seeds)).differential["cases"]) == 3 * 4


def test_names_sort_by_utf16_as_in_javascript():
    names = ["\uff5e", "2", "\U0001f600", "10"]
    ir = document("m", {"S": closed()}, dict.fromkeys(names, closed()), [])
    order = [case["when"]["trigger"] for case in walked(ir).differential["cases"]]
    assert order == ["10", "2", "\U0001f600", "\uff5e"]


def test_the_clock_is_written_only_where_the_route_reads_it():
    later = "2030-06-01T00:00:00.000Z"
    ir = document(
        "m",
        {"A": closed(), "B": closed()},
        {"Go": closed()},
        [edge("A", "Go", "B", ["ge", ["year", NOW], 2030]), edge("B", "Go", "A")],
        samples=[("Go", None, later)],
    )
    cases = walked(ir).differential["cases"]
    assert [(case["when"], case["expect"]["outcome"]) for case in cases] == [
        ({"trigger": "Go", "now": CLOCK}, "rejected"),
        ({"trigger": "Go", "input": None, "now": later}, "transitioned"),
        ({"trigger": "Go"}, "transitioned"),
        ({"trigger": "Go", "input": None}, "transitioned"),
    ]


def test_names_the_edges_that_no_case_takes():
    assert walked(gate(least=1000)).untaken_edges == [0, 1]


def test_an_edge_may_add_64_snapshots_and_no_more():
    whole, cut = walked(counter(64)), walked(counter(65))
    assert (len(whole.differential["cases"]), whole.bounded_edges) == (65, [])
    assert (cut.tried, cut.bounded_edges) == (65, [0])
    assert [case["given"]["context"]["n"] for case in cut.differential["cases"]] == [0, 1, 2]


def test_a_context_that_doubles_meets_the_bound_by_its_size():
    text = ["get", CONTEXT, "text"]
    double = edge("S", "Go", "S", context=["object", {"text": ["concat", text, text]}])
    ir = document("m", {"S": closed({"text": STRING})}, {"Go": closed()}, [double], {"text": "x"})
    result = walked(ir)
    assert (result.tried, result.bounded_edges) == (14, [0])  # Lengths 1, 2, 4 ... 8192.


def test_a_finite_walk_is_thinned_only_past_500_cases():
    def with_samples(count):
        samples = [("Go", {"n": n}) for n in range(count)]
        return walked(document("m", {"S": closed()}, {"Go": closed()}, [], samples=samples))

    assert len(with_samples(499).differential["cases"]) == 500
    assert len(with_samples(500).differential["cases"]) == 1


def test_a_growing_cart_does_not_starve_the_steps_after_it():
    items = ["get", CONTEXT, "items"]
    steps = [f"Step{n}" for n in range(6)]
    grow = ["object", {"items": ["concat", items, ["list", ["get", INPUT, "item"]]]}]
    ir = document(
        "form",
        dict.fromkeys(steps, closed({"items": {"type": "array"}})),
        {"Add": closed({"item": INTEGER}), "Back": closed(), "Next": closed()},
        [
            edge(steps[0], "Add", steps[0], context=grow),
            *(edge(a, "Next", b, ["ge", ["len", items], 3]) for a, b in pairwise(steps)),
            *(edge(b, "Back", a) for a, b in pairwise(steps)),
        ],
        {"items": []},
        samples=[("Add", {"item": n}) for n in range(4)],
    )
    machine = Machine.from_ir(ir)
    result = walk(machine)
    per_state = Counter(case["given"]["state"] for case in result.differential["cases"])
    assert (result.bounded_edges, result.untaken_edges) == ([0], [])
    assert per_state == {"Step0": 18, **dict.fromkeys(steps[1:5], 7), "Step5": 5}
    assert list(replay_differential(machine, result.differential)) == []
