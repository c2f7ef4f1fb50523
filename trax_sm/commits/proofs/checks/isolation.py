"""Checks that nothing which outlives a transaction depends on a transient act.

A transient act is gone when its transaction closes. So no kept record may refer to it or list it,
no expression may search for it, and no rule may fire for it later. No rule may create one either,
since its own rules fire only as it arrives from a caller.

All of this can be read from the declarations, so the check needs no solver.
"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.commits.model import EVERY, Create, Rule, ShapeModel, SystemModel
from trax_sm.commits.proofs.reporting import cite, cited_expressions
from trax_sm.ir.expressions import walk

_COPY = "Let its rule create a record that copies the fields that are needed, and {} that."


def check(model: SystemModel) -> Iterator[Finding]:
    """Yields an error for each field, search, rule or step that depends on a transient act."""
    transient = {name for name, shape in model.shapes.items() if shape.transient}
    for shape in model.shapes.values():
        yield from _references(shape, model, transient)
    for expression, subject in cited_expressions(model):
        searched = (node[2] for node in walk(expression) if node[:2] == ["get", ["var", EVERY]])
        for name in dict.fromkeys(name for name in searched if name in transient):
            problem = f"{name} is transient, so every({name}) has no records to search."
            yield _error(problem, subject, _COPY.format("search"))
    for rule in model.rules:
        if rule.condition.shape in transient and (when := _later(rule)):
            problem = (
                f"{rule.name} fires {when}, when its transient {rule.condition.shape} is gone."
            )
            yield _error(problem, cite(rule), _COPY.format("put this rule on"))
        for step in rule.body:
            if isinstance(step, Create) and step.shape in transient:
                problem = (
                    f"{rule.name} creates {step.shape}, which is transient. "
                    "Only a caller may commit a transient act."
                )
                remedy = (
                    "Do its work in this rule, through a shared helper, or create a kept record."
                )
                yield _error(problem, cite(rule, step), remedy)


def _references(shape: ShapeModel, model: SystemModel, transient: set[str]) -> Iterator[Finding]:
    """Finds the shape's references to transient acts, and its lists of them."""
    for field in shape.fields.values():
        if field.target in transient:
            lists = model.shapes[field.target].inverses.values()
            is_part = any(i.parts and (i.shape, i.field) == (shape.name, field.name) for i in lists)
            if not (is_part and shape.transient):
                name = f"{shape.name}.{field.name}"
                problem = f"{name} refers to {field.target}, which is transient."
                remedy = "Copy the fields that are needed, or keep the act: drop transient=True."
                if is_part:
                    remedy = f"Declare the part as `class {shape.name}(Act, transient=True)`."
                yield _error(problem, Subject(name, field.location), remedy)
    for inverse in shape.inverses.values():
        if inverse.shape in transient and not (inverse.parts and shape.transient):
            name = f"{shape.name}.{inverse.name}"
            problem = f"{name} lists {inverse.shape}, which is transient and so is never stored."
            yield _error(problem, Subject(name, inverse.location), _COPY.format("list"))


def _later(rule: Rule) -> str:
    """Words for when the rule fires, if that is after its subject's arrival. Otherwise ""."""
    if rule.event != "entering":
        return "on leaving" if rule.event == "leaving" else "on deletion"
    return "after commit" if rule.after_commit else "at a tick" if rule.schedules else ""


def _error(problem: str, subject: Subject, remedy: str) -> Finding:
    return Finding("isolation", "error", problem, (subject,), remedy=remedy)
