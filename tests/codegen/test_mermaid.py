import re

import pytest

from tests.corpus.documents import CONTEXT, closed, document, edge
from trax_sm.codegen.mermaid import mermaid_diagram


def test_edges_show_guards_and_effects():
    total = ["get", CONTEXT, "total_cents"]
    edges = [
        edge("Cart", "Pay", "Paid", ["gt", total, 0], ["lt", total, 9], effect={"name": "charge"}),
        edge("Paid", "Refund", "Cart", serverOnly=True),
        edge("Paid", "Restart", "Cart", reset=True),
        edge("Cart", "Expire", "Paid", serverOnly=True, timer={"after": 90_060_500}),
        edge("Cart", "Close", "Paid", serverOnly=True, timer={"at": ["get", CONTEXT, "closes"]}),
    ]
    states = dict.fromkeys(["Cart", "Paid", "Unused"], closed())
    assert mermaid_diagram(document("m", states, {}, edges, committed=["Paid"])).splitlines() == [
        "stateDiagram-v2",
        '    state "Unused" as Unused',
        "    [*] --> Cart",
        "    Cart --> Paid: Pay [context.total_cents > 0 and context.total_cents < 9] / charge",
        "    Paid --> Cart: Refund (server only)",
        "    Paid --> Cart: Restart (reset)",
        "    Cart --> Paid: Expire (after 1d 1h 1m 0.5s)",
        "    Cart --> Paid: Close (at context.closes)",
        "    classDef committed stroke-width:4px",
        "    class Paid committed",
    ]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("Note", "Note"),
        ("s1", "s1"),
        ('a"b', "a#34;b"),
        ("a\nb --> c", "a#10;b --> c"),
        ("a;b:c#1;", "a#59;b#58;c#35;1#59;"),
        ("%%{init}%%", "#37;#37;#123;init#125;#37;#37;"),
        ("<img src=x>", "#60;img src=x>"),
        ("__proto__", "#95;#95;proto#95;#95;"),
        ("direction LR", "direction#32;LR"),
        ("[[fork]]", "[#91;fork]]"),
    ],
)
def test_a_hostile_name_stays_text(name, label):
    ir = document("m", {name: closed()}, {}, [edge(name, name, name)])
    assert mermaid_diagram(ir).splitlines()[1:] == [
        f'    state "{label}" as s0',
        "    [*] --> s0",
        f"    s0 --> s0: {label}",
    ]
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == name
