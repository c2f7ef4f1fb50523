"""Makes the goldens of a journey, as docs/export.md describes them under "Tours".

A journey has far too many combinations of answers to walk through. A tour instead shows each page
being answered, refusing each kind of mistake, and leaving the path.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from trax_sm.corpus.answers.dependencies import conjunction
from trax_sm.corpus.answers.mistakes import mistakes_in
from trax_sm.corpus.answers.scenarios import Scenario, Scenarios
from trax_sm.corpus.cases import Tour, When
from trax_sm.corpus.outcomes import CaseResult, TourStop, changes
from trax_sm.engine import Issue, Machine, Rejected, Snapshot
from trax_sm.engine.edges import Edge
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import internal_error
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import Json, JsonObject


@dataclass
class Tours:
    """The tours of a machine's journeys, and the edges that they take, by position in the IR.

    `unshown` has words for each thing that no answers could be found for.
    """

    tours: list[Tour] = field(default_factory=list)
    unshown: list[str] = field(default_factory=list)
    taken_edges: set[int] = field(default_factory=set)


def tour_journeys(machine: Machine) -> Tours:
    """Makes the tours of every journey in a machine."""
    found = Tours()
    for state in program_of(machine).journeys:
        _TourWriter(machine, state, found).show_everything()
    return found


class _TourWriter:
    """Writes the tours of one journey: its pages, its edges, and the states that they lead to."""

    def __init__(self, machine: Machine, state: str, found: Tours) -> None:
        self._machine, self._state, self._found = machine, state, found
        self._program = program_of(machine)
        self._now = self._program.document["corpus"]["now"]
        self._scenarios = Scenarios(self._program, state)
        self._dependencies = self._scenarios.dependencies
        self._reached: dict[str, Snapshot] = {}  # The first snapshot of each later state.
        self._needing_attention: JsonObject | None = None

    def show_everything(self) -> None:
        start = self._stop_at(self._scenarios.context({}))
        if start is None:
            self._found.unshown.append(f"a valid {self._state}")
            return
        tour = self._begin(start)
        self._try_each_trigger(tour, start)
        for page in self._dependencies.pages:
            self._show_page(tour, page)
        self._show_edges()
        shown = {self._state}
        while waiting := [state for state in self._reached if state not in shown]:
            shown.add(waiting[0])
            later = TourStop(self._machine, self._reached[waiting[0]], self._now)
            self._try_each_trigger(self._begin(later), later)

    def _show_page(self, tour: Tour, page: str) -> None:
        on_path, checks = self._dependencies.on_path[page], self._dependencies.checks(page)
        accepted = self._scenarios.answering[page]
        stop = accepted and self._stop_at(self._scenarios.context(accepted.fields))
        if not (accepted and stop and _is_taken(self._add(tour, stop, page, accepted.input))):
            self._found.unshown.append(f"the page {page!r} being answered")
            return
        self._show_mistakes(tour, stop, page, accepted.input)
        for at, check in enumerate(self._dependencies.pages[page].get("checks", ())):
            if not self._show_failing(tour, page, [on_path, *checks[:at], ["not", checks[at]]]):
                self._found.unshown.append(f"the page {page!r} refusing with {check['message']!r}")
        if on_path is not True and not self._show_leaving(tour, page, accepted):
            self._found.unshown.append(f"the page {page!r} off the path")

    def _show_mistakes(self, tour: Tour, stop: TourStop, page: str, valid: JsonObject) -> None:
        """Adds a case for each wrong input that has an issue which no earlier one had."""
        validator, met = self._program.routes[self._state][page].input_validator, set[object]()
        values = self._scenarios.search.values
        for input in mistakes_in(values, self._program.triggers[page], valid):
            try:
                validator.admit_input(input, self._now)
            except Exception as error:
                issues = internal_error(error).rejected.issues
                if not met.issuperset(kinds := {_kind(issue) for issue in issues}):
                    met |= kinds
                    self._add(tour, stop, page, input)

    def _show_failing(self, tour: Tour, page: str, tests: list[Expression]) -> bool:
        """Adds a case in which a check refuses the page, and returns whether it could.

        The failing answer is in the snapshot already, so the case also pins that the page needs
        attention.
        """
        failing = self._scenarios.find(conjunction(tests), page)
        fields = failing and failing.fields | {page: failing.input}
        if not (failing and fields and (stop := self._stop_at(self._scenarios.context(fields)))):
            return False
        self._needing_attention = self._needing_attention or fields
        return not _is_taken(self._add(tour, stop, page, failing.input))

    def _show_leaving(self, tour: Tour, page: str, accepted: Scenario) -> bool:
        """Adds cases that take the page off the path, and returns whether it could.

        They change earlier answers until this page's is set aside, and then try to answer it again.
        """
        answered = self._scenarios.context(accepted.fields | {page: accepted.input})
        off = self._scenarios.find(["not", self._dependencies.on_path[page]], near=answered)
        stop = self._stop_at(answered)
        for name, value in off.fields.items() if off else ():
            if not stop or stop.snapshot.context[page] is None:
                break
            is_new_answer = value not in (None, stop.snapshot.context[name])
            if name in self._dependencies.pages and is_new_answer:
                result = self._add(tour, stop, name, value)
                stop = (
                    None
                    if isinstance(result, Rejected)
                    else self._stop_at(result.transitioned.snapshot.context)
                )
        # With no such answers, the page may still be off the path while others are unanswered.
        stop = self._stop_at(self._scenarios.context(off.fields if off else {}))
        if not stop or page in stop.progress["pages"]:
            return False
        self._add(tour, stop, page, accepted.input)
        return True

    def _show_edges(self) -> None:
        """Adds cases from a complete journey: each edge taken, and each guard failing."""
        complete = self._stop_at(self._scenarios.completed({}))
        if complete is None:
            self._found.unshown.append(f"a complete {self._state}")
            return
        tour = self._begin(complete)
        self._try_each_trigger(tour, complete)
        for edge in self._program.edges:
            if edge.source == self._state:
                for context, input in self._calls_on(edge, complete.snapshot.context):
                    if stop := self._stop_at(context):
                        self._add(tour, stop, edge.trigger, input)

    def _calls_on(
        self, edge: Edge, complete: JsonObject
    ) -> Iterator[tuple[JsonObject | None, Json]]:
        """Yields a context and an input that fail each guard, and one that passes them all."""
        tests = [guard["test"] for guard in edge.ir["guards"]]
        rivals = self._program.routes[self._state][edge.trigger].edges
        is_tried = [
            ["not", conjunction(guard["test"] for guard in rival.ir["guards"])]
            for rival in rivals
            if rival.position < edge.position and rival.ir["guards"]
        ]
        goals = [[*tests[:at], ["not", test]] for at, test in enumerate(tests)]
        if edge.position not in self._found.taken_edges:
            goals.append([*is_tried, *tests])
        for goal in goals:
            if scenario := self._scenarios.find(conjunction(goal), edge.trigger, near=complete):
                yield self._scenarios.completed(complete | scenario.fields), scenario.input
        if edge.completes and self._needing_attention:
            unfinished = self._scenarios.context(complete | self._needing_attention)
            yield unfinished, self._scenarios.usual_input(edge.trigger)

    def _try_each_trigger(self, tour: Tour, stop: TourStop) -> None:
        document = self._program.document
        for trigger in document["triggers"]:
            samples = [s["input"] for s in document["corpus"]["samples"] if s["trigger"] == trigger]
            for input in samples or [self._scenarios.usual_input(trigger)]:
                self._add(tour, stop, trigger, input)

    def _stop_at(self, context: JsonObject | None) -> TourStop | None:
        if context is None:
            return None
        snapshot = Snapshot(self._machine.id, self._machine.version, self._state, context)
        return TourStop(self._machine, snapshot, self._now)

    def _begin(self, stop: TourStop) -> Tour:
        start = json.loads(self._machine.serialize(stop.snapshot))
        tour: Tour = {"start": start, "now": self._now, "progress": stop.progress, "cases": []}
        self._found.tours.append(tour)
        return tour

    def _add(self, tour: Tour, stop: TourStop, trigger: str, input: Json) -> CaseResult:
        """Runs one case, adds it to the tour, and returns its result."""
        when: When = {"trigger": trigger, "input": input}
        result = stop.attempt(when)
        given = changes(tour["start"]["context"], stop.snapshot.context)
        tour["cases"].append({"given": given, "when": when, "expect": stop.outcome(when, result)})
        if not isinstance(result, Rejected):
            self._found.taken_edges.add(result.edge.position)
            self._reached.setdefault(result.edge.target, result.transitioned.snapshot)
        return result


def _is_taken(result: CaseResult) -> bool:
    return not isinstance(result, Rejected)


def _kind(issue: Issue) -> object:
    """What makes two issues count as the same mistake.

    A position in a list is ignored. The message counts, since it alone tells two invariants apart.
    """
    path = tuple(step for step in issue.path if isinstance(step, str))
    return path, len(issue.path), issue.code, issue.message
