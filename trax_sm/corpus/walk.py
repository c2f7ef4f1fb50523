"""Makes differential.json by exploring a machine, as docs/export.md specifies under "The walk".

From the initial snapshot and each seed, it sends every trigger with every sample input, and goes on
from each new snapshot that results.
"""

import json
from collections import Counter, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from trax_sm.corpus.cases import Case, Differential, When
from trax_sm.corpus.outcomes import CaseResult, attempt, outcome_of
from trax_sm.corpus.tours import tour_journeys
from trax_sm.engine import Machine, Rejected, Snapshot
from trax_sm.engine.machine import program_of
from trax_sm.ir.document import Document
from trax_sm.ir.values import utf16, wire_order

SNAPSHOTS_PER_EDGE = 64
MAX_WIRE_LENGTH = 16_384
MAX_UNTHINNED_CASES = 500
TRANSITIONS_PER_KIND = 3


@dataclass(frozen=True, slots=True)
class Walk:
    """A machine's golden, and what it leaves out. Edges are named by their position in the IR."""

    differential: Differential
    tried: int  # The number of cases that were run, before any were thinned out.
    bounded_edges: list[int]  # Those that led to more or larger snapshots than the walk follows.
    untaken_edges: list[int]  # Those that no case takes.
    unshown: list[str]  # What no answers to a journey were found for.


@dataclass(frozen=True, slots=True)
class _TriedCase:
    """One move that was tried on one snapshot. `move` is a position in the list of moves."""

    wire: str
    given: Snapshot
    move: int
    result: CaseResult


def walk(machine: Machine) -> Walk:
    """Explores a machine and tours its journeys. The same machine always gives the same result."""
    document = program_of(machine).document
    moves = _moves(document)
    bounded: set[int] = set()
    tries = list(_explore(machine, moves, bounded))
    kept = list(_thin(tries, moves)) if bounded or len(tries) > MAX_UNTHINNED_CASES else tries
    kept.sort(key=lambda one: (utf16(one.wire), one.move))
    taken = {one.result.edge.position for one in kept if not isinstance(one.result, Rejected)}
    cases = [_case(machine, one, moves[one.move]) for one in kept]
    differential: Differential = {"machine": machine.id, "version": machine.version, "cases": cases}
    toured = tour_journeys(machine)
    if toured.tours:
        differential["tours"] = toured.tours
    taken |= toured.taken_edges
    return Walk(
        differential,
        tried=len(tries) + sum(len(tour["cases"]) for tour in toured.tours),
        bounded_edges=sorted(bounded),
        untaken_edges=[edge for edge in range(len(document["edges"])) if edge not in taken],
        unshown=toured.unshown,
    )


def _moves(document: Document) -> list[When]:
    """Every trigger, first with no input and then with each of its samples."""
    corpus = document["corpus"]
    moves: list[When] = []
    for trigger in wire_order(document["triggers"]):
        moves.append({"trigger": trigger, "now": corpus["now"]})
        moves.extend(
            {"trigger": trigger, "input": sample["input"], "now": sample.get("now", corpus["now"])}
            for sample in corpus["samples"]
            if sample["trigger"] == trigger
        )
    return moves


def _explore(machine: Machine, moves: list[When], bounded: set[int]) -> Iterator[_TriedCase]:
    """Tries each move on each snapshot that can be reached, breadth first.

    It adds to `bounded` each edge that led to a snapshot which was not explored.
    """
    seeds = [
        Snapshot(machine.id, machine.version, seed["state"], seed["context"])
        for seed in program_of(machine).document["corpus"]["seeds"]
    ]
    seen = {machine.serialize(start): start for start in (machine.initial(), *seeds)}
    queue = deque(seen)
    added: Counter[int] = Counter()
    while queue:
        wire = queue.popleft()
        for position, move in enumerate(moves):
            result = attempt(machine, seen[wire], move)
            yield _TriedCase(wire, seen[wire], position, result)
            if isinstance(result, Rejected):
                continue
            edge, after = result.edge.position, result.transitioned.snapshot
            reached = machine.serialize(after)
            if reached in seen:
                continue
            if added[edge] == SNAPSHOTS_PER_EDGE or len(utf16(reached)) > 2 * MAX_WIRE_LENGTH:
                bounded.add(edge)
            else:
                added[edge] += 1
                seen[reached] = after
                queue.append(reached)


def _thin(tries: list[_TriedCase], moves: list[When]) -> Iterator[_TriedCase]:
    """Keeps only the first few cases of each kind of transition, and the first of each refusal."""
    counts: Counter[Hashable] = Counter()
    for one in tries:
        kind: Hashable
        if not isinstance(one.result, Rejected):
            kind, room = (one.move, one.result.edge.position), TRANSITIONS_PER_KIND
        elif one.result.code == "no-transition":
            kind, room = (one.given.state, moves[one.move]["trigger"]), 1
        else:
            issues = tuple((issue.path, issue.code) for issue in one.result.issues)
            kind, room = (one.given.state, one.move, one.result.code, issues), 1
        counts[kind] += 1
        if counts[kind] <= room:
            yield one


def _case(machine: Machine, one: _TriedCase, move: When) -> Case:
    """A tried case as the golden records it. The clock is left out unless the step can read it."""
    when = move.copy()
    route = program_of(machine).routes[one.given.state].get(move["trigger"])
    if not (route and route.reads_clock):
        del when["now"]
    return {"given": json.loads(one.wire), "when": when, "expect": outcome_of(machine, one.result)}
