"""Checks the edges that have a timer."""

from trax_sm.ir.document import Document, EdgeIr
from trax_sm.ir.errors import IrError
from trax_sm.ir.expression_checks import check_expression
from trax_sm.ir.expressions import nameless
from trax_sm.ir.schemas import fields_of
from trax_sm.ir.values import JsonObject, Path


def check_timers(document: Document) -> None:
    timers: dict[tuple[str, str], JsonObject] = {}
    for at, edge in enumerate(document["edges"]):
        if "timer" in edge:
            _check_timer(document, edge, ("edges", at, "timer"))
        timer = timer_essence(edge)
        if timers.setdefault((edge["from"], edge["trigger"]), timer) != timer:
            raise IrError(
                ("edges", at),
                f"the edges from {edge['from']} on {edge['trigger']} differ in their timers.",
                "Give each timer a trigger of its own.",
            )


def timer_essence(edge: EdgeIr) -> JsonObject:
    """The edge's timer, without the names of local variables. It is empty if there is none."""
    return {key: nameless(value) for key, value in edge.get("timer", {}).items()}


def _check_timer(document: Document, edge: EdgeIr, path: Path) -> None:
    check_expression(edge["timer"].get("at"), frozenset({"context"}), (*path, "at"))
    if "effect" in edge:
        remedy = "Let the timer lead to a state, and start the work when that state is entered."
        raise IrError(path, "an edge with a timer cannot have an effect.", remedy)
    if not edge.get("serverOnly"):
        raise IrError(path, "an edge with a timer must be server-only.")
    if edge["from"] == edge["to"]:
        problem = f"a timer must leave its state, but this one stays in {edge['from']}."
        remedy = f"Lead it to a state of its own, which may be a subclass of {edge['from']}."
        raise IrError(path, problem, remedy)
    trigger = document["triggers"][edge["trigger"]]
    fields = fields_of(trigger)
    for name in trigger.get("required", ()):
        if not fields[name].keys() & {"default", "derived"}:
            problem = f"a timer has no input to give, but {edge['trigger']} needs {name!r}."
            raise IrError(path, problem, "Give the field a default, or use a trigger with none.")
