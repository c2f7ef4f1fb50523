"""Real contexts and inputs to try as examples, made from the author's samples and seeds."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from trax_sm.corpus.answers.scenarios import Scenarios
from trax_sm.engine import Machine, Snapshot
from trax_sm.engine.dates import parse_date_time
from trax_sm.engine.machine import program_of
from trax_sm.ir.values import JsonObject

_CONTEXTS_A_STATE = 8


class SampleCalls:
    """The first few contexts that the samples lead to in each state, with the sample inputs."""

    def __init__(self, machine: Machine, scenarios: Mapping[str, Scenarios]) -> None:
        document = program_of(machine).document
        corpus = document["corpus"]
        self._calls = {name: [{"input": {}, "now": corpus["now"]}] for name in document["triggers"]}
        for sample in corpus["samples"]:
            call = {"input": sample["input"], "now": sample.get("now", corpus["now"])}
            self._calls.get(sample["trigger"], []).append(call)

        self.contexts: dict[str, list[JsonObject]] = defaultdict(list)
        starts = [document["initial"], *corpus["seeds"]]
        starts += [
            {"state": state, "context": complete}
            for state, each in scenarios.items()
            if (complete := each.completed({}))
        ]
        found = [Snapshot(machine.id, machine.version, **start) for start in starts]
        for snapshot in found:  # The loop appends to the list as it goes.
            known = self.contexts[snapshot.state]
            if len(known) < _CONTEXTS_A_STATE and snapshot.context not in known:
                known.append(snapshot.context)
                results = (
                    machine.advance(snapshot, trigger, call["input"], _clock(call))
                    for trigger in machine.triggers(snapshot)
                    for call in self._calls.get(trigger, ())
                )
                found.extend(result.snapshot for result in results if result.ok)

    def calls(self, state: str, trigger: str) -> list[JsonObject]:
        """The examples to try for a state and a trigger: each a context, input and clock."""
        contexts = self.contexts[state]
        return [{"context": each, **call} for each in contexts for call in self._calls[trigger]]


def _clock(call: JsonObject) -> datetime:
    return parse_date_time(call["now"])
