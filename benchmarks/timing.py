"""Interleaved rounds and medians, so that a slow moment on the machine falls on everyone alike."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median, quantiles
from time import perf_counter, process_time
from typing import TypeAlias

from benchmarks.sizes import scaled

Clock: TypeAlias = Callable[[], float]

ROUNDS = 41
TURN_SECONDS = 0.02
RUNS_A_TURN = 25


@dataclass(frozen=True)
class Contender:
    """One way to do a job. The last output of each of its turns must equal `expected`.

    `prepare` is told, off the clock, how many runs are coming.
    """

    run: Callable[[], object]
    expected: object
    prepare: Callable[[int], None] = lambda runs: None


def race(
    *contenders: Contender,
    rounds: int = ROUNDS,
    turn_seconds: float = TURN_SECONDS,
) -> list[float]:
    """The CPU seconds that each contender takes for one run. The collector stays on."""
    runs = [_runs_that_fill(scaled(turn_seconds, 0.001), contender) for contender in contenders]
    order = list(range(len(contenders)))
    timed = []
    for _ in range(scaled(rounds)):
        seconds = {at: _turn(contenders[at], runs[at]) / runs[at] for at in order}
        timed.append([seconds[at] for at in sorted(order)])
        order.append(order.pop(0))
    return _medians(timed)


def undisturbed(*contenders: Contender, rounds: int = ROUNDS) -> list[float]:
    """The wall time of each contender's run, at the fifth percentile of single runs.

    A run that waits for a server also waits for whatever else the machine is doing. That adds much
    the same to every contender, so on a busy machine medians would hide their differences.
    """
    timed: list[list[float]] = [[] for _ in contenders]
    for _ in range(scaled(rounds)):
        for contender, seconds in zip(contenders, timed, strict=True):
            seconds += [_turn(contender, 1, perf_counter) for _ in range(RUNS_A_TURN)]
    return [quantiles(seconds, n=20)[0] for seconds in timed]


def _medians(rounds: list[list[float]]) -> list[float]:
    """The first contender's median, and each other's by its median ratio to the first.

    Plain medians could come from rounds in which the machine ran at different speeds.
    """
    first = median(seconds[0] for seconds in rounds)
    ratios = ([each / seconds[0] for each in seconds] for seconds in rounds)
    return [first * median(column) for column in zip(*ratios, strict=True)]


def _runs_that_fill(seconds: float, contender: Contender) -> int:
    """Also warms the contender up."""
    runs = 1
    while (taken := _turn(contender, runs)) < seconds / 2:
        runs *= 2
    return max(1, round(runs * seconds / taken))


def _turn(contender: Contender, runs: int, clock: Clock = process_time) -> float:
    contender.prepare(runs)
    run = contender.run
    started = clock()
    for _ in range(runs):
        output = run()
    taken = clock() - started
    assert output == contender.expected, f"{output!r:.300} is not {contender.expected!r:.300}"
    return taken
