"""Works out, once for each machine, its pages, its buttons and which states count as submitted."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from trax_sm.engine import FieldDescription, Machine
from trax_sm.engine.edges import Edge
from trax_sm.engine.forms.fields import FormField
from trax_sm.engine.forms.form import amounts_of
from trax_sm.engine.machine import program_of
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.journeys import journeys_of, pages_of


class StepButton(NamedTuple):
    """A trigger that gets a button. One with an effect is taken by `send`, not by `advance`."""

    trigger: str
    has_effect: bool


class Outline:
    """What the pages need to know about a machine.

    Attributes:
        title: The site's name.
        describe: A cached function from a trigger and a language to the description of its form.
        journeys: The states that are journeys.
        sections: The title of each page's section, with the pages in order.
        amounts: The money fields of each state.
        steps: The buttons of each state, by trigger.
        submitted: The states that follow a submission and have no button. They show the
            confirmation.
    """

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._program = program = program_of(machine)
        document = program.document
        if not journeys_of(document):
            remedy = "Declare its pages with flow.journey(State). docs/journeys.md shows how."
            raise DefinitionError(f"{machine.id} has no journey, so it has no pages.", remedy)
        given = document["wording"].get("title") if "wording" in document else None
        self.title = given or machine.id.replace("_", " ").replace("-", " ").capitalize()
        self.describe = cache(self._describe)
        self.journeys = frozenset(program.journeys)
        self.sections = {
            page["name"]: section["title"]
            for state in journeys_of(document)
            for section, page in pages_of(document, state)
        }
        self.amounts = {state: amounts_of(document, state) for state in program.states}
        self.steps: dict[str, dict[str, StepButton]] = {state: {} for state in program.states}
        for edge in filter(self._has_button, program.edges):
            self.steps[edge.source].setdefault(
                edge.trigger, StepButton(edge.trigger, bool(edge.effect))
            )
        self.submitted = {state for state in self._after_submitting() if not self.steps[state]}
        for trigger in (*self.sections, *(name for each in self.steps.values() for name in each)):
            _check_drawable(machine.describe(trigger), trigger)

    def _describe(self, trigger: str, language: str) -> FieldDescription:
        form = self._program.forms[trigger].root
        return _requiring_yes_or_no(self._machine.describe(trigger, language), form)

    def _has_button(self, edge: Edge) -> bool:
        """Whether a person can take this edge from a page.

        In a journey only the edges that submit it get a button. A reset does not belong beside
        Submit.
        """
        if edge.server_only or edge.timer or edge.source in self._program.committed:
            return False
        return edge.source not in self.journeys or self._submits(edge)

    def _submits(self, edge: Edge) -> bool:
        is_final = edge.completes or edge.effect or edge.target in self._program.committed
        return edge.source in self.journeys and bool(is_final)

    def _after_submitting(self) -> set[str]:
        """The states that follow a submission.

        A state that only a timer reaches is left out, since the draft may have lapsed unsubmitted.
        """
        leaving = (edge for edge in self._program.edges if edge.target not in self.journeys)
        onward = [edge for edge in leaving if not edge.timer]
        found = {edge.target for edge in onward if self._submits(edge)}
        while more := {edge.target for edge in onward if edge.source in found} - found:
            found |= more
        return found


def _requiring_yes_or_no(described: FieldDescription, field: FormField) -> FieldDescription:
    """Mark each bool that has no default as required, at any depth, so that it gets radios."""

    def each_of(fields: list[FieldDescription], group: FormField | None) -> list[FieldDescription]:
        return list(map(_requiring_yes_or_no, fields, group.fields if group else []))

    match described.kind:
        case "boolean" if "default" not in field.written:
            return replace(described, required=True)
        case "group":
            return replace(described, fields=each_of(described.fields, field))
        case "list" if described.item:
            return replace(described, item=_requiring_yes_or_no(described.item, field.item))
        case "union":
            choices = [
                replace(choice, fields=each_of(choice.fields, option.branch))
                for choice, option in zip(described.choices, field.options, strict=True)
            ]
            return replace(described, choices=choices)
    return described


def _check_drawable(form: FieldDescription, trigger: str) -> None:
    for field in fields_in(form):
        if field.kind == "json":
            raise DefinitionError(
                f"No control can ask for {field.name} in {trigger}, which has no fixed fields.",
                "Make it a model, a list of models, or a union of models with a tag.",
            )


def fields_in(field: FieldDescription) -> Iterator[FieldDescription]:
    """The field, and all that are inside it."""
    yield field
    in_branches = (inner for choice in field.choices for inner in choice.fields)
    for inner in (*field.fields, *in_branches, *([field.item] if field.item else [])):
        yield from fields_in(inner)
