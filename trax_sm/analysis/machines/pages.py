"""Checks a journey's pages, for conditions and checks that are faulty or can go only one way.

It finds a page that no answers reach, a condition that is always true, a check that no answer
passes, and a condition or a check that has a fault. The first three assume that the earlier pages
are complete, since only a complete journey is submitted. A fault is looked for in any snapshot.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

from trax_sm.analysis.examples.decider import Conclusion, Decider, Unknown
from trax_sm.analysis.findings import Finding, Subject
from trax_sm.analysis.logic.terms import TooLargeError, bounded
from trax_sm.analysis.machines.reporting import subject, too_large, undecided
from trax_sm.analysis.symbolic.dates import CLOCK_SCHEMA, clock
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.corpus.answers.dependencies import conjunction
from trax_sm.corpus.answers.scenarios import Scenarios
from trax_sm.engine import Machine
from trax_sm.engine.dates import parse_date_time, read_clock
from trax_sm.engine.machine import program_of
from trax_sm.engine.validation import Mode, SchemaCompiler
from trax_sm.engine.validators import admit_in_full
from trax_sm.ir.document import PageIr, SectionIr
from trax_sm.ir.expressions import EDGE_VARIABLES, Expression, walk
from trax_sm.ir.schemas import NO_FIELDS, Schema
from trax_sm.ir.values import JsonObject, Path


def check_pages(machine: Machine, state: str, scenarios: Scenarios) -> Iterator[Finding]:
    """Yields the findings for each section and page of the journey in `state`."""
    checker = _PageChecker(machine, scenarios)
    for at, section in enumerate(program_of(machine).document["journeys"][state]):
        path = ("journeys", state, at)
        yield from _bounded(
            subject(machine, f"the section {section['name']}", path), checker.section, section
        )
        for position, page in enumerate(section["pages"]):
            here = (*path, "pages", position)
            about = subject(machine, f"the page {page['name']}", here)
            yield from _bounded(about, checker.page, section, page, here)


def _bounded(
    about: Subject, check: Callable[..., Iterator[Finding]], *arguments: object
) -> list[Finding]:
    """Runs one check, or reports that its formulas are too large."""
    try:
        with bounded():
            return list(check(about, *arguments))
    except TooLargeError:
        return [too_large(about)]


class _PageChecker:
    """Checks the sections and the pages of one journey, which it must be given in order."""

    def __init__(self, machine: Machine, scenarios: Scenarios) -> None:
        self._machine, self._scenarios = machine, scenarios
        self._program, self._dependencies = program_of(machine), scenarios.dependencies
        self._checks = SchemaCompiler(self._program.document["$defs"], self._program.compiler)
        # The pages with a check that nothing passes. Later questions ignore those checks, or each
        # page that depends on one would be reported as unreachable too.
        self._unpassable: set[str] = set()

    def section(self, about: Subject, section: SectionIr) -> Iterator[Finding]:
        if "when" in section:
            yield from self._faults(about, True, section["when"])
            yield from self._always_true(about, True, section["when"])

    def page(
        self, about: Subject, section: SectionIr, page: PageIr, path: Path
    ) -> Iterator[Finding]:
        name, in_section = page["name"], section.get("when", True)
        on_path, is_answerable = self._dependencies.on_path[name], self._scenarios.answering[name]
        if "when" in page:
            yield from self._faults(about, in_section, page["when"])
        if not is_answerable and not (reached := self._can_hold(on_path)).example:
            if not reached.impossible:
                yield undecided("unreachable", "any answers reach this page", about)
                return
            problem = f"No answers to the earlier pages put {name} on the path."
            remedy = (
                "Compare its condition with its section's, and with those of the pages it reads."
            )
            yield Finding("unreachable", "warning", problem, (about,), remedy=remedy)
            return
        if "when" in page:
            yield from self._always_true(about, in_section, page["when"])
        checks = self._dependencies.checks(name)
        for at, check in enumerate(checks):
            about = subject(self._machine, f"a check of {name}", (*path, "checks", at))
            before = conjunction([on_path, *checks[:at]])
            yield from self._faults(about, before, check, name)
            if (
                is_answerable
                or (passed := self._can_hold(conjunction([before, check]), name)).example
            ):
                continue
            if not passed.impossible:
                yield undecided("never-passes", "any answer passes this check", about)
                return
            self._unpassable.add(name)
            problem = f"No answer to {name} passes this check, so the page cannot be completed."
            remedy = "Compare it with the page's fields, its condition and its earlier checks."
            yield Finding("never-passes", "warning", problem, (about,), remedy=remedy)
            return

    def _always_true(
        self, about: Subject, given: Expression, when: Expression
    ) -> Iterator[Finding]:
        """Yields a finding if the condition `when` holds whenever `given` does."""
        # A condition that reads no question, such as `a.intro`, is there to hold a page back.
        only_waits = not any(
            node[0] == "get" and node[1] != ["var", "context"] for node in walk(when)
        )
        conclusion = self._can_hold(conjunction([given, ["not", when]]), is_complete=not only_waits)
        if conclusion.example:
            return
        if not conclusion.impossible:
            yield undecided("always-true", "this condition can be false", about)
        elif self._can_hold(given).example:
            problem = "This condition is always true, once the earlier pages are answered."
            yield Finding(
                "always-true", "warning", problem, (about,), remedy="Correct it, or remove it."
            )

    def _faults(
        self, about: Subject, given: Expression, rule: Expression, page: str | None = None
    ) -> Iterator[Finding]:
        """Yields a finding if a condition or a check can have a mistake when `given` holds."""
        test = [
            "and",
            self._requirements(conjunction([given, rule]), is_complete=False),
            given,
            rule,
        ]
        decider = self._decider(test, page)
        run = self._runner(decider, test)
        conclusion = decider.counterexample(
            _evaluation(decider, test[:-1]).holds & _evaluation(decider, rule).mistake,
            lambda example: isinstance(run(example), Exception),
        )
        if conclusion.example:
            shown = {
                name: value for name, value in conclusion.example.items() if value and name != "now"
            }
            problem = "This condition or check can fail to give an answer, as by dividing by zero."
            remedy = "Rule this case out first, in the same function."
            yield Finding("guard-fault", "warning", problem, (about,), shown, remedy)
        elif not conclusion.impossible:
            yield undecided("guard-fault", "this can fail to give an answer", about)

    def _can_hold(
        self, goal: Expression, page: str | None = None, is_complete: bool = True
    ) -> Conclusion:
        """Decides whether `goal` can hold, with an input for `page` if one is named.

        The search that makes the goldens finds most examples. The solver is asked only about the
        rest.
        """
        test = ["and", self._requirements(goal, is_complete), goal]
        decider = self._decider(test, page)
        run = self._runner(decider, test)
        fields = decider.unknowns["context"].schema["properties"]
        tried = [{"context": {name: self._scenarios.start[name] for name in fields}, "input": {}}]
        if found := self._scenarios.find(goal, page):
            tried.append({"context": found.fields, "input": found.input or {}})
        for example in ({**each, "now": decider.usual["now"]} for each in tried):
            if run(example) is True:
                return Conclusion(False, example)
        return decider.witness(_evaluation(decider, test).holds, lambda each: run(each) is True)

    def _requirements(self, goal: Expression, is_complete: bool) -> Expression:
        """What the journey requires of the pages that bear on the goal."""
        dependencies = self._dependencies
        pages = [name for name in dependencies.fields_behind([goal]) if name in dependencies.pages]
        if not is_complete:
            return conjunction(map(dependencies.is_pruned, pages))
        return conjunction(
            dependencies.is_settled(p, () if p in self._unpassable else None) for p in pages
        )

    def _decider(self, test: Expression, page: str | None) -> Decider:
        """A decider whose unknown context has only the fields that bear on the test."""
        fields = {
            name: self._dependencies.fields[name]
            for name in self._dependencies.fields_behind([test])
        }
        context: Schema = {**NO_FIELDS, "properties": fields, "required": list(fields)}
        now = clock()
        schemas = SymbolicSchemas(self._program.document["$defs"], now)
        unknowns = {
            "context": Unknown(schemas, context),
            "input": Unknown(schemas, self._program.triggers[page] if page else NO_FIELDS),
            "now": Unknown(schemas, CLOCK_SCHEMA, now.identity),
        }
        return Decider(unknowns, [], {"now": self._program.document["corpus"]["now"]})

    def _runner(self, decider: Decider, test: Expression) -> Callable[[JsonObject], object]:
        """A function that runs the test on an example, with the real engine.

        It returns the test's result, or the exception of a fault, or None if the example is not
        valid.
        """
        holds = self._program.compiler.compile(test, EDGE_VARIABLES)
        checks = {
            name: self._checks.compile(decider.unknowns[name].schema)
            for name in ("context", "input")
        }

        def run(example: JsonObject) -> object:
            arguments = None
            with suppress(Exception):
                valid = [admit_in_full(checks[name], example[name], Mode.FRESH) for name in checks]
                arguments = [*valid, read_clock(parse_date_time(example["now"]))]
            try:
                return arguments and bool(holds(*arguments))
            except Exception as fault:
                return fault

        return run


def _evaluation(decider: Decider, test: Expression) -> Evaluation:
    return translate(test, {name: each.value for name, each in decider.unknowns.items()})
