"""Writes the TypeScript type of the custom guards and reducers that an app must supply."""

from collections import defaultdict
from collections.abc import Iterator

from trax_sm.codegen.ts_types import TypeWriter, literal, table, union
from trax_sm.ir.document import Document, EdgeIr
from trax_sm.ir.expressions import Expression, walk
from trax_sm.ir.journeys import journeys_of, pages_of
from trax_sm.ir.schemas import expressions_in, reachable
from trax_sm.ir.values import wire_order

_TYPES = {"customGuard": "CustomGuard", "customReducer": "CustomReducer"}
_OWN_ARGUMENTS = [["var", "context"], ["var", "input"]]


def handlers_type(document: Document, types: TypeWriter, prefix: str) -> str:
    """The type of the factory's `handlers`, or "" if the machine names none.

    `prefix` starts the names of the machine's own types, as `Order` starts `OrderContext`.
    """
    tables = {}
    for operator, generic in _TYPES.items():
        callers: dict[str, list[EdgeIr | None]] = defaultdict(list)
        for expression, edge in _expressions(document):
            for node in walk(expression):
                if node[0] == operator:
                    is_direct = node is expression and node[2:] == _OWN_ARGUMENTS
                    callers[node[1]].append(edge if is_direct else None)
        handlers = {
            name: types.imported(generic) + _arguments(callers[name], document, types, prefix)
            for name in wire_order(callers)
        }
        if handlers:
            tables[f"{operator}s"] = table(handlers)
    return table(tables) if tables else ""


def _arguments(
    callers: list[EdgeIr | None], document: Document, types: TypeWriter, prefix: str
) -> str:
    """A handler's type arguments.

    They are known only if every call passes an edge's own context and input. In `callers`, None
    stands for a call that does not.
    """
    edges = [edge for edge in callers if edge]
    if len(edges) < len(callers):
        return ""
    states = union(literal(edge["from"]) for edge in edges)
    # By now the input's defaults and derived fields are filled in, as a context's are.
    inputs = union(types.context(document["triggers"][edge["trigger"]]) for edge in edges)
    return f"<{prefix}Context<{states}>, {inputs}>"


def _expressions(document: Document) -> Iterator[tuple[Expression, EdgeIr | None]]:
    """Every expression, each with the edge whose guard or reducer it is, or else with None."""
    schemas = [*document["states"].values(), *document["triggers"].values()]
    for edge in document["edges"]:
        yield edge["context"], edge
        yield from ((guard["test"], edge) for guard in edge["guards"])
        if "effect" in edge:
            schemas.append(edge["effect"].get("request", {}))
    for state in journeys_of(document):
        for _, page in pages_of(document, state):
            yield from ((check["test"], None) for check in page.get("checks", ()))
            yield page.get("when"), None
        yield from ((section.get("when"), None) for section in journeys_of(document)[state])
    for step in document["migrations"]:
        for move in step["states"].values():
            yield move["context"], None
            schemas.append(move["schema"])
    for schema in reachable({"anyOf": schemas}, document["$defs"]):
        yield from ((expression, None) for _, expression in expressions_in(schema))
