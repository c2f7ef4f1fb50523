"""Refuses an edge that is declared on a base class in the hope that its subclasses inherit it.

An edge belongs to one state. Inheriting it would be wrong wherever the base is a state too: with
`class Paid(Review)`, a paid order could be paid again.
"""

from collections.abc import Mapping

from trax_sm.ir.document import Document
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.values import Path


def refuse_inherited_edges(
    document: Document, state_classes: Mapping[str, type], origins: Mapping[Path, Location]
) -> None:
    """Refuses an edge from a state that nothing enters, if other states inherit from its class."""
    entered = _entered_states(document)
    for at, edge in enumerate(document["edges"]):
        if edge["from"] in entered:
            continue
        base = state_classes[edge["from"]]
        states = state_classes.values()
        if subclasses := [
            cls.__name__ for cls in states if cls is not base and issubclass(cls, base)
        ]:
            raise DefinitionError(
                f"No edge leads to {base.__name__}, and its subclasses do not inherit its edges.",
                f"Declare this edge in a loop: `for state in [{', '.join(subclasses)}]`. If stored "
                f"drafts are in {base.__name__} itself, pass one to flow.seeds(...).",
                origins["edges", at],
            )


def _entered_states(document: Document) -> set[str]:
    """The initial state, the seeds' states, and those that an edge or a migration leads to."""
    steps = document["migrations"]
    return {
        document["initial"]["state"],
        *(edge["to"] for edge in document["edges"] if edge["to"] != edge["from"]),
        *(move["to"] for step in steps for move in step["states"].values()),
        *(state for step in steps for state in step.get("reopens", {}).values()),
        *(seed["state"] for seed in document["corpus"]["seeds"]),
    }
