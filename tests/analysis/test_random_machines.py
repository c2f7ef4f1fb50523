"""No run of the engine contradicts what `check` proves of a random machine.

Wherever `check` reports nothing, it claims a proof. For a longer run, set TRAX_SOUNDNESS_SEEDS.
"""

import os
from contextlib import suppress
from random import Random

import pytest

from tests.conformance.runner import HANDLERS
from tests.fuzz.machines import RandomMachine
from trax_sm import Machine, Snapshot
from trax_sm.analysis.machines import check_machine
from trax_sm.engine.dates import parse_date_time
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal

SEEDS = range(int(os.environ.get("TRAX_SOUNDNESS_SEEDS", "3")))
TRIES = 60
CLOCKS = ["2024-02-29T23:59:59.999Z", "0001-01-01T00:00:00.000Z", "2026-01-01T00:30:00.123Z"]


def is_accident(result):
    """Whether a refusal is of a kind that the checks leave out, such as an overflow."""
    return "OverflowError" in result.message or "The custom" in result.message


class Trial:
    """The edges from one state of a random machine, its migrations, and what `check` said."""

    def __init__(self, random):
        self.random, self.source = random, RandomMachine(random)
        self.program = program_of(self.source.machine)
        self.contexts = {state: list(self._contexts(state)) for state in self.source.states}
        self.state = max(self.contexts, key=lambda state: len(self.contexts[state]))

        ir = self.source.machine.ir
        ir["edges"] = [edge for edge in ir["edges"] if edge["from"] == self.state]
        for edge in ir["edges"]:
            self._sharpen(edge)
        self.machine = Machine.from_ir(ir, HANDLERS, HANDLERS)
        self.program = program_of(self.machine)
        # As if the same states had been stored at some version before.
        self.committed = ir | {"version": random.randint(1, ir["version"])}
        self.findings = check_machine(self.machine, self.committed)

    def _sharpen(self, edge):
        """Narrower guards and a stricter target, so that there is more to find."""
        random, source = self.random, self.source
        for guard in edge["guards"]:
            guard["test"] = random.choice([guard["test"], guard["test"][1]])
        if edge["to"] == "Free" and random.random() < 0.7:
            shapes = {
                "context": source.states[self.state],
                "input": source.triggers[edge["trigger"]],
            }
            scope, to = source.writer.scope(True, **shapes), random.choice(list(source.states))
            context = source.writer.record(source.states[to], scope, 1, derived=False)
            edge |= {"to": to, "context": context, "serverOnly": "effect" not in edge}

    def _contexts(self, state):
        for _ in range(TRIES):
            with suppress(Exception):
                value = self.source.states[state].value(self.random)
                yield self.program.states[state].admit_context(value)

    def _calls(self, trigger, route):
        for context in self.contexts[self.state]:
            now = self.random.choice(CLOCKS)
            with suppress(Exception):
                value = self.source.inputs[trigger].value(self.random, as_input=True)
                yield context, route.input_validator.admit_input(value, now), now

    def said(self, check, *edges):
        """The severities of this check's findings that start with these edges."""
        places = [f"/edges/{edge.position}" for edge in edges]
        return [
            finding.severity
            for finding in self.findings
            if finding.check == check
            and [each.name.partition(":")[0] for each in finding.subjects[: len(edges)]] == places
        ]

    def run_all(self):
        """Gives the number of runs, each of which could have contradicted a proof."""
        advances = [
            self.advance(trigger, route, call)
            for trigger, route in self.program.routes[self.state].items()
            for call in list(self._calls(trigger, route))
        ]
        stored = self.committed["version"]
        olds = [move for move in self.source.moves if move[0] != stored]
        olds += [(stored, state, state) for state in self.contexts]
        rehydrates = [
            self.rehydrate(Snapshot("m", version, name, context))
            for version, name, like in olds
            for context in self.contexts[like]
        ]
        return len(advances) + len(rehydrates)

    def advance(self, trigger, route, call):
        context, input, now = call
        snapshot = Snapshot("m", self.machine.version, self.state, context)
        result = self.machine.advance(snapshot, trigger, input, parse_date_time(now))
        self.time(route.edges[0], context, now)
        chosen = None
        for edge in route.edges:
            try:
                holds = all(guard.holds(*call) for guard in edge.guards)
            except Exception:
                assert chosen or is_accident(result) or self.said("guard-fault", edge), call
                return
            if holds:
                assert "warning" not in self.said("never-taken", edge), call
            if holds and chosen:
                overlaps = self.said("overlap", edge, chosen) or self.said("shadowed", edge)
                assert overlaps or not edge.guards, call
            elif holds:
                chosen = edge
                assert not self.said("shadowed", edge), call
                assert result.ok or is_accident(result) or self.said("broken-result", edge), call

    def time(self, edge, context, now):
        try:
            if edge.timer:
                edge.timer.time(context, parse_date_time(now))
        except Refusal as refusal:
            assert is_accident(refusal.rejected) or self.said("timer-fault", edge), context

    def rehydrate(self, snapshot):
        result = self.machine.rehydrate(self.machine.serialize(snapshot))
        if not result.ok and result.code != "version-mismatch" and not is_accident(result):
            what = f"a {snapshot.state} that was stored at version {snapshot.version}"
            assert any(what in finding.problem for finding in self.findings), snapshot


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engine_contradicts_no_proof(seed):
    random = Random(seed)
    while not (trial := Trial(random)).contexts[trial.state]:
        pass  # No state of that machine can be entered.
    assert trial.run_all() > 0
