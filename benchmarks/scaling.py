"""Build, export and a request at one size and at ten times it, in CPU time and traced memory."""

import gc
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import create_model

from benchmarks import workloads
from benchmarks.python import request
from benchmarks.results import Growth, Result
from benchmarks.sizes import scaled
from benchmarks.timing import Contender, race
from machines.checkout.checkout import Back, Next
from trax_sm import MachineBuilder, State, Trigger
from trax_sm.cli.machine_export import plan_machine

ROUNDS = 9


class Counting(State):
    count: int = 0


def with_lines(size: int) -> MachineBuilder:
    lines = [workloads.Line(**line) for line in workloads.lines(size)]
    flow = workloads.wholesale_flow(workloads.Cart(lines=lines))
    flow.seeds(workloads.Review(lines=lines))  # Export would not walk on from so long a wire.
    return flow


def with_fields(size: int) -> MachineBuilder:
    fields: dict[str, Any] = {f"answer_{at}": (str, "yes") for at in range(size)}
    return _chain([create_model(name, __base__=Counting, **fields) for name in ("Form", "Review")])


def with_states(size: int) -> MachineBuilder:
    return _chain([create_model(f"Page{at}", __base__=Counting) for at in range(size)])


def with_edges(size: int) -> MachineBuilder:
    """Two states, and a trigger for each edge between them."""
    first, second = (create_model(name, __base__=Counting) for name in ("First", "Second"))
    flow = _chain([first, second])
    for at in range(size - 2):
        trigger = create_model(f"Choose{at}", __base__=Trigger)
        flow.on(first, trigger).when(lambda page, _: page.count >= 0, "No.").to(second)
    return flow


def _chain(states: list[type[Counting]]) -> MachineBuilder:
    flow = MachineBuilder("chain", initial=states[0]())
    for here, there in pairwise(states):
        flow.on(here, Next).when(lambda page, _: page.count >= 0, "No.").to(there)
        flow.on(there, Back).to(here)
    return flow


SHAPES: dict[str, tuple[Callable[[int], MachineBuilder], int]] = {
    "lines in the context": (with_lines, scaled(100)),
    "fields in the context": (with_fields, scaled(30, 2)),
    "states": (with_states, scaled(30, 2)),
    "edges": (with_edges, scaled(30, 2)),
}


def growth() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        for name, (declare, size) in SHAPES.items():
            small, large = (_operations(declare(n), Path(folder)) for n in (size, 10 * size))
            for operation in small:
                pair = small[operation], large[operation]
                before, after = race(*pair, rounds=ROUNDS, turn_seconds=0.1)
                memory = _peak_bytes(pair[1]) / _peak_bytes(pair[0])
                label = f"{name}, {size} to {10 * size:,}"
                yield Growth(label, operation, after, after / before, memory)


def _operations(flow: MachineBuilder, out: Path) -> dict[str, Contender]:
    """Export works out every file's text, and writes none."""
    machine = flow.build()
    stored = machine.serialize(machine.initial()).encode()
    advanced = stored.decode().replace(machine.initial().state, machine.ir["edges"][0]["to"], 1)

    def export() -> object:
        plan = plan_machine(machine, out, out, with_runtime=False)
        return plan.refusals, plan.walk.untaken_edges, len(plan.outputs)

    return {
        "build": Contender(lambda: flow.build().schema_hash, machine.schema_hash),
        "export": Contender(export, ([], [], 4)),
        "request": Contender(lambda: request(machine, stored, "Next"), advanced),
    }


def _peak_bytes(contender: Contender) -> int:
    gc.collect()  # Also empties the free lists, whose objects would not be counted.
    tracemalloc.start()
    try:
        contender.run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
