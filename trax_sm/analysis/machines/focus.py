"""Keeps an edge's formulas small, by leaving out the pages that the edge only carries over.

A journey may have hundreds of pages, of which an edge's guards and reducer read a few. The others
cannot change the outcome, so they are left out, and put back when an example is run on the engine.
"""

from collections.abc import Iterator, Mapping, Sequence

from trax_sm.analysis.logic.terms import BOOL, FALSE, INT, SmtTerm, Symbol, all_of
from trax_sm.analysis.machines.schema_fields import fields_in_rules, without_fields
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.objects import MergedObject, object_of
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.analysis.symbolic.values import NONE, Value, choose
from trax_sm.corpus.answers.scenarios import Scenarios
from trax_sm.engine.program import Program
from trax_sm.ir.committed import target_schema
from trax_sm.ir.document import EdgeIr
from trax_sm.ir.expressions import Expression, fields_read
from trax_sm.ir.journeys import pages_held
from trax_sm.ir.schemas import Schema, fields_of
from trax_sm.ir.values import JsonObject


class PageFocus:
    """The pages that matter to the edges that leave one state on one trigger.

    `ignored` holds the other pages, and `source_schema` is the state's schema without them.
    `scenarios` has an entry for each journey, by the name of its state.
    """

    def __init__(
        self, program: Program, edges: Sequence[EdgeIr], scenarios: Mapping[str, Scenarios]
    ) -> None:
        self._document, self._scenarios = program.document, scenarios
        self._source = edges[0]["from"]
        stored = program.stored_schemas[self._source]
        needed = fields_in_rules(stored)
        for edge in edges:
            needed |= self._needed_by(edge)
        for state in (self._source, *(edge["to"] for edge in edges)):
            if state in scenarios:
                needed |= set(scenarios[state].dependencies.fields_behind(map(_field, needed)))
        self._needed = needed
        self.ignored = set(pages_held(self._document, self._source)) - needed

        self.source_schema = without_fields(stored, self.ignored)
        if pruned := self._rules_of_path():
            self.source_schema["invariants"] = [*stored.get("invariants", ()), *pruned]
        self._are_others_complete = Symbol("the other pages are complete", BOOL)()

    def target_schema(self, edge: EdgeIr) -> Schema:
        """The schema of the edge's target, in which an ignored page takes any value."""
        schema = target_schema(self._document, edge)
        if not (carried := self.ignored.intersection(fields_of(schema))):
            return schema
        return {**schema, "properties": schema["properties"] | {name: {} for name in carried}}

    def is_complete(self, scope: Mapping[str, Value]) -> SmtTerm:
        """Whether the journey is complete. One unknown stands for the ignored pages."""
        dependencies = self._scenarios[self._source].dependencies
        settled = (dependencies.is_settled(page) for page in self._needed_pages(self._source))
        return self._are_others_complete & all_of(translate(each, scope).holds for each in settled)

    def pruned(self, edge: EdgeIr, result: Evaluation) -> Evaluation:
        """The edge's new context, without the answers that the engine would set aside."""
        schemas, context, faults = SymbolicSchemas(self._document["$defs"]), result.value, FALSE
        is_reopened = self._source in self._document["committed"]
        for page in self._needed_pages(edge["to"]):
            dependencies, answer = self._scenarios[edge["to"]].dependencies, context.field(page)
            on_path = translate(dependencies.on_path[page], {"context": context})
            stays, faults = on_path.value.truth, faults | on_path.mistake
            if is_reopened:
                stays &= schemas.admits(dependencies.fields[page], answer)
            context = MergedObject(context, object_of({page: choose(stays, answer, NONE)}))
        if is_reopened:
            # The engine tries to get past a faulty condition by setting old answers aside. Whether
            # it does, and what is then left, are both unknown.
            context = choose(faults, Value(Symbol("what is left", INT)()), context)
            faults &= Symbol("still faults", BOOL)()
        return Evaluation(context, result.mistake | faults, result.accident)

    def fill(self, example: JsonObject) -> Iterator[JsonObject]:
        """Completes an example: first with the ignored pages unanswered, and then answered."""
        context = example["context"]
        yield {**example, "context": dict.fromkeys(self.ignored) | context}
        for scenarios in self._scenarios.values() if self.ignored else ():
            known = {name: value for name, value in context.items() if name in scenarios.start}
            if complete := scenarios.completed(known):
                answers = {name: complete.get(name) for name in self.ignored}
                yield {**example, "context": answers | context}

    def _needed_by(self, edge: EdgeIr) -> set[str]:
        """The fields that an edge reads, or that its target may refuse."""
        rules = [*(guard["test"] for guard in edge["guards"]), edge.get("timer", {}).get("at")]
        match edge["context"]:
            case ["object", fields] | ["merge", ["object", fields], _] if self._carries_safely(
                edge
            ):
                rules += [value for name, value in fields.items() if value != _field(name)]
            case reducer:
                rules.append(reducer)
        read = fields_read(["list", *rules], "context")
        held = set(pages_held(self._document, self._source))
        return (held if read is None else read) | fields_in_rules(
            target_schema(self._document, edge)
        )

    def _carries_safely(self, edge: EdgeIr) -> bool:
        """Whether the target is sure to accept the answers that the edge copies over.

        A committed state may hold answers from an older version. Only a journey, which asks again,
        or an edge that keeps them as they were submitted is sure to accept those.
        """
        is_old = self._source in self._document["committed"] and self._document["version"] > 1
        return not is_old or "keeps" in edge or edge["to"] in self._scenarios

    def _needed_pages(self, state: str) -> list[str]:
        pages = self._scenarios[state].dependencies.pages if state in self._scenarios else ()
        return [page for page in pages if page in self._needed]

    def _rules_of_path(self) -> list[JsonObject]:
        """Invariants which say that the context holds no answer that is off the path."""
        pages = self._needed_pages(self._source)
        tests = (self._scenarios[self._source].dependencies.is_pruned(page) for page in pages)
        return [
            {"test": ["let", "context", ["var", "self"], test], "message": ""} for test in tests
        ]


def _field(name: str) -> Expression:
    return ["get", ["var", "context"], name]
