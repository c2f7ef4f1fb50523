"""Makes the edges that leave a committed state carry its values over as they were committed.

Without this, an edge from Paid to Shipped would work the total out again at today's prices, and
would refuse an answer that today's journey no longer offers.
"""

from typing import Literal

from trax_sm.ir.document import Document, EdgeIr, Submission
from trax_sm.ir.expressions import Expression, fields_read, nameless
from trax_sm.ir.schemas import Definitions, Schema, fields_of, reachable

_NO_PAGES: Submission = {"pages": []}


def keep_committed_fields(document: Document) -> None:
    """Changes the edges in place. Version 1 has no older snapshots, so it needs nothing."""
    for edge in document["edges"] if document["version"] > 1 else ():
        if edge["from"] in document["committed"] and edge["context"][0] == "object":
            _keep_on_edge(document, edge)


def _keep_on_edge(document: Document, edge: EdgeIr) -> None:
    """Sets one edge's `keeps`, and makes its reducer allow for absent and dropped pages."""
    fields: dict[str, Expression] = edge["context"][1]
    source = document.get("submissions", {}).get(edge["from"], _NO_PAGES)
    target = document.get("submissions", {}).get(edge["to"], _NO_PAGES)
    carried = [name for name, value in fields.items() if value == _stored(name)]
    kept = (
        _unchanged_derived_fields(document, edge, carried)
        if edge["to"] in document["committed"]
        else []
    )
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


def _unchanged_derived_fields(document: Document, edge: EdgeIr, carried: list[str]) -> list[str]:
    """The fields whose derived values can stay, since the edge changes nothing they read."""
    before, after = (fields_of(document["states"][state]) for state in (edge["from"], edge["to"]))
    kept = []
    for name, field in after.items():
        if "derived" in field:
            read = fields_read(field["derived"], "self")
            is_unchanged = read is not None and read.issubset(carried)
        else:
            is_unchanged = name in carried and _holds_formula(field, document["$defs"])
        if (
            is_unchanged
            and name in before
            and _comparable_schema(before[name]) == _comparable_schema(field)
        ):
            kept.append(name)
    return kept


def _whole_fields(submission: Submission, kind: Literal["absent", "dropped"]) -> list[str]:
    """The state's own fields, such as whole pages, that are absent or dropped."""
    return [path[0] for path in submission.get(kind, ()) if len(path) == 1]


def _stored(name: str) -> Expression:
    return ["get", ["var", "context"], name]


def _holds_formula(field: Schema, definitions: Definitions) -> bool:
    return any("derived" in inner for inner in reachable(field, definitions))


def _comparable_schema(field: Schema) -> Schema:
    """The field's schema, apart from its default and the names of its formula's variables."""
    return {**field, "default": None, "derived": nameless(field.get("derived"))}
