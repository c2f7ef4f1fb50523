"""The part of an IR that goes to the browser, where anyone can read it."""

from trax_sm.ir.document import Document, EdgeIr
from trax_sm.ir.expressions import walk
from trax_sm.ir.sites import expression_sites


def without_server_rules(document: Document) -> Document:
    """A copy that has no rule of a server-only edge, nor any function that only those call."""
    edges = [_withheld(edge) if edge.get("serverOnly") else edge for edge in document["edges"]]
    public: Document = {**document, "edges": edges}
    if functions := document.get("functions"):
        called = _called(public)
        public["functions"] = {name: each for name, each in functions.items() if name in called}
    return public


def _withheld(edge: EdgeIr) -> EdgeIr:
    """The edge keeps its place, so that the browser knows when the server may choose it."""
    public: EdgeIr = {**edge, "guards": [], "context": None, "withheld": True}
    public.pop("timer", None)
    return public


def _called(document: Document) -> set[str]:
    """The functions that the document's rules call, directly or through one another."""
    called: set[str] = set()
    waiting = [site.value for site in expression_sites(document)]
    while waiting:
        for node in walk(waiting.pop()):
            if node[0] == "call" and node[1] not in called:
                called.add(node[1])
                waiting.append(document["functions"][node[1]]["body"])
    return called
