"""Works out which checks a step can skip, because it carries fields over unchanged.

A snapshot is plain data that a program can alter, so a step normally checks and copies its whole
new context. But a snapshot that the engine has just rehydrated, and that no caller has seen, is
known to be valid. A step from it need only check what the edge changes.
"""

from trax_sm.engine.edges import Edge
from trax_sm.engine.fastpath import ALREADY_VALID
from trax_sm.engine.wire import canonical_json
from trax_sm.ir.committed import target_schema
from trax_sm.ir.document import Document
from trax_sm.ir.expressions import Expression, fields_read
from trax_sm.ir.journeys import conditions_of, pages_of
from trax_sm.ir.schemas import Schema, fields_of, resolve
from trax_sm.ir.values import Json


def keeps_path(document: Document, edge: Edge) -> bool:
    """Whether the edge answers a page that no condition reads, so that it needs no pruning."""
    if edge.page is None:
        return False
    pages = pages_of(document, edge.source)
    conditions = (condition for each in pages for condition in conditions_of(*each))
    reads = (fields_read(condition, "context") for condition in conditions)
    return all(names is not None and edge.page not in names for names in reads)


def schema_left_to_check(document: Document, edge: Edge, source: Schema) -> Schema:
    """The schema of the edge's new context, less what follows from the old one being valid.

    `source` is the schema that the old context has passed.
    """
    source = resolve(source, document["$defs"])
    target = resolve(target_schema(document, edge.ir), document["$defs"])
    before, after = fields_of(source), fields_of(target)
    carried = {
        name
        for name in _copied_fields(edge.ir["context"], set(source.get("required", ())))
        if name in after and _is_same(before[name], after[name])
    }
    # Pruning may blank an answer. The page is then still valid, but its value has changed.
    pruned = edge.enters.pages if edge.enters and not keeps_path(document, edge) else {}

    def reads_only(expression: Expression, fields: set[str]) -> bool:
        names = fields_read(expression, "self")
        return names is not None and names <= fields and names.isdisjoint(pruned)

    valid = {name for name in carried if reads_only(after[name].get("derived"), carried)}
    passed = [rule["test"] for rule in source.get("invariants", ())]
    invariants = [
        rule
        for rule in target.get("invariants", ())
        if not (reads_only(rule["test"], valid) and any(_is_same(rule["test"], t) for t in passed))
    ]
    fields = after | dict.fromkeys(valid, ALREADY_VALID)
    return {**target, "properties": fields, "invariants": invariants}


def _copied_fields(reducer: Expression, fields: set[str]) -> set[str]:
    """Those of the old context's `fields` that the reducer always copies under the same name."""
    match reducer:
        case ["var", "context"]:
            return fields
        case ["object", values]:
            return {n for n in fields if values.get(n) == ["get", ["var", "context"], n]}
        case ["merge", base, ["object", values]]:
            return _copied_fields(base, fields).difference(values)
        case ["let", name, _, body] if name != "context":
            return _copied_fields(body, fields)
    return set()


def _is_same(one: Json, other: Json) -> bool:
    """Compares as JSON does, since Python holds True equal to 1."""
    return one is other or canonical_json(one) == canonical_json(other)
