"""The shape of an IR document, as typed dicts, and simple questions about its edges and steps."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import NotRequired, TypedDict

from trax_sm.ir.expressions import Expression, free_variables
from trax_sm.ir.schemas import Definitions, Schema, input_reads_clock
from trax_sm.ir.values import Json, JsonObject
from trax_sm.ir.wording import WordingIr

IR_FORMAT = 2  # The format that is written. Every earlier one is read too.
DEFAULT_CORPUS_CLOCK = "2026-01-01T00:00:00.000Z"
LONGEST_DELAY = timedelta(days=36_500)  # A timer's limit, which ir.schema.json repeats.


class RuleIr(TypedDict):
    """A guard, an invariant or a page's check: a test, and the issue to give if it is false."""

    test: Expression
    message: str
    at: NotRequired[list[str | int]]
    reads: NotRequired[list[str]]  # Only on an invariant: all the fields that its test reads.
    decisive: NotRequired[bool]  # Only on a page's edge: if false, no later guard is tried.


class EffectIr(TypedDict):
    name: str
    request: NotRequired[Schema]


class TimerIr(TypedDict):
    """A timer has either `after`, a delay in milliseconds, or `at`, an expression for a time."""

    after: NotRequired[int]
    at: NotRequired[Expression]


# "from" is a Python keyword, and "$defs" no identifier, so these use the functional form.
EdgeIr = TypedDict(
    "EdgeIr",
    {
        "from": str,
        "trigger": str,
        "to": str,
        "guards": list[RuleIr],
        "context": Expression,
        "whenComplete": NotRequired[bool],
        "keeps": NotRequired[list[str]],
        "reset": NotRequired[bool],
        "serverOnly": NotRequired[bool],
        "effect": NotRequired[EffectIr],
        "timer": NotRequired[TimerIr],
        "withheld": NotRequired[bool],  # Only in the browser's copy, which Python does not read.
    },
)


class PageIr(TypedDict):
    name: str
    title: str
    when: NotRequired[Expression]
    checks: NotRequired[list[RuleIr]]


class SectionIr(TypedDict):
    name: str
    title: str
    when: NotRequired[Expression]
    pages: list[PageIr]


class Submission(TypedDict):
    """The pages that a committed state holds, and how older snapshots of it may differ."""

    pages: list[str]
    absent: NotRequired[list[list[str]]]
    dropped: NotRequired[list[list[str]]]


class FunctionIr(TypedDict):
    parameters: list[str]
    body: Expression


class Move(TypedDict):
    """What one migration step does with one old state."""

    schema: Schema
    to: str
    context: Expression


class Edit(TypedDict):
    """Renames the field at `path` in these states, or drops it if `to` is None."""

    path: list[str]
    to: str | None
    states: list[str]


MigrationIr = TypedDict(
    "MigrationIr",
    {
        "from": int,
        "states": dict[str, Move],
        "reopens": NotRequired[dict[str, str]],
        "edits": NotRequired[list[Edit]],
    },
)


class Position(TypedDict):
    """A state and a context: a snapshot without its machine and version."""

    state: str
    context: JsonObject


class Sample(TypedDict):
    """An input that the goldens try."""

    trigger: str
    input: Json
    now: NotRequired[str]


class Corpus(TypedDict):
    """What the goldens are made from: a clock, inputs to try, and snapshots to start from."""

    now: str
    samples: list[Sample]
    seeds: list[Position]


Document = TypedDict(
    "Document",
    {
        "irFormat": int,
        "id": str,
        "version": int,
        "schemaHash": NotRequired[str],
        "autosave": bool | list[str],
        "zone": NotRequired[str],
        "initial": Position,
        "committed": list[str],
        "states": dict[str, Schema],
        "triggers": dict[str, Schema],
        "$defs": Definitions,
        "functions": NotRequired[dict[str, FunctionIr]],
        "journeys": NotRequired[dict[str, list[SectionIr]]],
        "submissions": NotRequired[dict[str, Submission]],
        "edges": list[EdgeIr],
        "migrations": list[MigrationIr],
        "wording": NotRequired[WordingIr],
        "corpus": Corpus,
    },
)


def is_plain(edge: EdgeIr) -> bool:
    """Whether a client may take this edge directly: it has no effect, and is not server-only."""
    return "effect" not in edge and not edge.get("serverOnly")


def reachable_states(document: Document, may_cross: Callable[[EdgeIr], bool]) -> set[str]:
    """The states that can be reached from the initial one, by edges that `may_cross` allows."""
    links = [(edge["from"], edge["to"]) for edge in document["edges"] if may_cross(edge)]
    return reached_from(document["initial"]["state"], links)


def reached_from(start: str, links: Iterable[tuple[str, str]]) -> set[str]:
    """The start, and each state that a chain of these links leads to from it."""
    targets = defaultdict(set)
    for source, target in links:
        targets[source].add(target)
    reached: set[str] = set()
    waiting = [start]
    while waiting:
        state = waiting.pop()
        if state not in reached:
            reached.add(state)
            waiting.extend(targets[state])
    return reached


def reserved_states(document: Document) -> frozenset[str]:
    """The states that a save may not enter, edit or leave.

    They are the committed states, and those that only an effect or the server can lead to.
    """
    guarded = document["states"].keys() - reachable_states(document, is_plain)
    return frozenset(guarded.union(document["committed"]))


def guards_of(edge: EdgeIr) -> tuple[list[RuleIr], list[RuleIr]]:
    """The guards that run first, and those that read an effect's result and so run last."""
    early: list[RuleIr] = []
    late: list[RuleIr] = []
    for rule in edge["guards"]:
        waits = "effect" in edge and "input" in free_variables(rule["test"])
        (late if waits else early).append(rule)
    return early, late


def edge_variables(edge: EdgeIr) -> set[str]:
    """The variables that the edge's guards and reducer read."""
    return free_variables(["list", edge["context"], *(rule["test"] for rule in edge["guards"])])


def edge_reads_clock(document: Document, edge: EdgeIr) -> bool:
    """Whether taking the edge, or validating its input, needs the time. Most edges do not."""
    pages = document["states"][edge["from"]].get("properties", {})
    inputs = [(pages | document["triggers"])[edge["trigger"]]]
    if "effect" in edge and "request" in edge["effect"]:
        inputs.append(edge["effect"]["request"])
    sections = document["journeys"][edge["from"]] if edge.get("whenComplete") else []
    checks = [
        rule for each in sections for page in each["pages"] for rule in page.get("checks", ())
    ]
    return (
        "now" in edge_variables(edge)
        or any("now" in free_variables(rule["test"]) for rule in checks)
        or any(input_reads_clock(schema, document["$defs"]) for schema in inputs)
    )


def state_after(step: MigrationIr, state: str) -> str:
    """The state that a migration step leaves a snapshot of `state` in."""
    if state in step["states"]:
        return step["states"][state]["to"]
    return step.get("reopens", {}).get(state, state)


def steps_from(document: Document, version: int) -> list[MigrationIr]:
    """The declared migration steps that a snapshot of this version goes through, in order."""
    later = (step for step in document["migrations"] if step["from"] >= version)
    return sorted(later, key=lambda step: step["from"])


def path_after(path: list[str], edits: Iterable[Edit]) -> list[str] | None:
    """Where these edits leave the field at `path`, or None if one of them drops it."""
    for edit in edits:
        length = len(edit["path"])
        if path[:length] == edit["path"]:
            if edit["to"] is None:
                return None
            path = [*path[: length - 1], edit["to"], *path[length:]]
    return path


def current_state(document: Document, version: int, state: str) -> str:
    """The state that a snapshot which was stored at this version is migrated to."""
    for step in steps_from(document, version):
        state = state_after(step, state)
    return state
