"""The warnings that `trax-sm export` prints when it can still write a machine's goldens."""

from collections.abc import Iterator

from trax_sm.corpus.cases import Case, Differential
from trax_sm.corpus.walk import Walk
from trax_sm.engine import canonical_json
from trax_sm.ir.document import Document, EdgeIr
from trax_sm.ir.printing import print_edge


def warnings_for(document: Document, walk: Walk) -> Iterator[str]:
    """Yields lines about what the goldens leave out, and about faults that they would pin."""
    edges = document["edges"]
    if walk.bounded_edges:
        yield f"The walk met its bound on {len(walk.bounded_edges)} of {len(edges)} edges."
    yield from _untaken(edges, walk.untaken_edges)
    if walk.unshown:
        yield from (f"No case shows {what}." for what in walk.unshown)
        yield "Run trax-sm check. If it can happen, add flow.samples((page, answer)) that would."
    yield from _faults(walk.differential)
    yield from _gap(document)


def _untaken(edges: list[EdgeIr], untaken: list[int]) -> Iterator[str]:
    shadowed = _shadowed(edges)
    for at in sorted(shadowed):
        yield f"Nothing can take {print_edge(edges[at])}: an earlier edge has no guard."
    if unreached := [at for at in untaken if at not in shadowed]:
        yield from (f"No case takes {print_edge(edges[at])}" for at in unreached)
        yield "Add flow.samples(...) or flow.seeds(...) that would."


def _shadowed(edges: list[EdgeIr]) -> set[int]:
    """The positions of the edges that come after one with no guard, on the same trigger."""
    settled, shadowed = set(), set()
    for at, edge in enumerate(edges):
        route = edge["from"], edge["trigger"]
        if route in settled:
            shadowed.add(at)
        elif not edge["guards"]:
            settled.add(route)
    return shadowed


def _faults(golden: Differential) -> Iterator[str]:
    toured: list[Case] = [
        {**case, "given": {**tour["start"], "context": case["given"]}}
        for tour in golden.get("tours", ())
        for case in tour["cases"]
    ]
    examples: dict[tuple[str, str], Case] = {}
    for case in (*golden["cases"], *toured):
        if case["expect"].get("reason") == "internal-error":
            examples.setdefault((case["given"]["state"], case["when"]["trigger"]), case)
    for (state, trigger), case in examples.items():
        yield f"{trigger} from {state} gives internal-error, which the goldens would pin. As with:"
        yield f"  context {canonical_json(case['given']['context'])}"
        yield f"  input   {canonical_json(case['when'].get('input'))}"


def _gap(document: Document) -> Iterator[str]:
    """Warns if the migrations do not reach back to version 1."""
    steps = {step["from"] for step in document["migrations"]}
    version = document["version"] - 1
    while version in steps:
        version -= 1
    if version:
        yield f"No migration leads from version {version}, so no draft that old or older opens."
