"""Makes the edges out of a committed state carry its facts over as they were committed.

Without this, an edge from Paid to Shipped would work the total out again at today's prices, and
would refuse an answer that today's form no longer offers.
"""

from typing import Literal

from trax_sm.ir.document import Document, EdgeIr, Submission
from trax_sm.ir.expressions import Expression, fields_read, nameless
from trax_sm.ir.schemas import Definitions, Schema, fields_of, reachable

_NO_PAGES: Submission = {"pages": []}


def keep_committed_fields(document: Document) -> None:
    """Changes the edges in place. At version 1 nothing is older than the definition."""
    for edge in document["edges"] if document["version"] > 1 else ():
        if edge["from"] in document["committed"] and edge["context"][0] == "object":
            _keep(document, edge)


def _keep(document: Document, edge: EdgeIr) -> None:
    fields: dict[str, Expression] = edge["context"][1]
    source = document.get("submissions", {}).get(edge["from"], _NO_PAGES)
    target = document.get("submissions", {}).get(edge["to"], _NO_PAGES)
    carried = [name for name, value in fields.items() if value == _stored(name)]
    kept = _kept(document, edge, carried) if edge["to"] in document["committed"] else []
    kept += [name for name in carried if name in source["pages"] and name in target["pages"]]
    fields |= {name: _stored(name) for name in kept}

    # An older snapshot may lack a field, or hold a page that the form has dropped since.
    dropped = [
        name for name in _whole_fields(source, "dropped") if [name] in target.get("dropped", ())
    ]
    absent = [name for name in _whole_fields(source, "absent") if fields.get(name) == _stored(name)]
    for name in dict.fromkeys([*absent, *dropped]):
        is_there = ["contains", ["var", "context"], name]
        if name in dropped or [name] in target.get("absent", ()):
            fields.pop(name, None)
            kept.append(name)
            if_there = ["if", is_there, ["object", {name: _stored(name)}], ["object", {}]]
            edge["context"] = ["merge", edge["context"], if_there]
        else:
            fields[name] = ["if", is_there, _stored(name), None]
    if kept:
        edge["keeps"] = list(dict.fromkeys(kept))


def _kept(document: Document, edge: EdgeIr, carried: list[str]) -> list[str]:
    """The fields that hold a derived value, and that the edge gives no cause to work out again."""
    before, after = (fields_of(document["states"][state]) for state in (edge["from"], edge["to"]))
    kept = []
    for name, field in after.items():
        if "derived" in field:
            read = fields_read(field["derived"], "self")
            is_unchanged = read is not None and read.issubset(carried)
        else:
            is_unchanged = name in carried and _holds_formula(field, document["$defs"])
        if is_unchanged and name in before and _meaning(before[name]) == _meaning(field):
            kept.append(name)
    return kept


def _whole_fields(submission: Submission, kind: Literal["absent", "dropped"]) -> list[str]:
    return [path[0] for path in submission.get(kind, ()) if len(path) == 1]


def _stored(name: str) -> Expression:
    return ["get", ["var", "context"], name]


def _holds_formula(field: Schema, definitions: Definitions) -> bool:
    return any("derived" in inner for inner in reachable(field, definitions))


def _meaning(field: Schema) -> Schema:
    return {**field, "default": None, "derived": nameless(field.get("derived"))}
