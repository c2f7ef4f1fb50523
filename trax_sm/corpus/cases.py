"""The formats of the two golden files, differential.json and migration.json, and their parser."""

import json
from typing import Literal, NotRequired, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict  # pydantic refuses typing's before Python 3.12.

from trax_sm.ir.values import MAX_DEPTH, Json, JsonObject, adopt

DIFFERENTIAL_FILE = "differential.json"
MIGRATION_FILE = "migration.json"

_KEEP_NOTES = ConfigDict(extra="allow")  # Keeps the notes that people add to migration.json.

_ROOM = 2 * MAX_DEPTH + 256  # The deepest nesting. A sample may be too deep on purpose.

Golden = TypeVar("Golden")


class GoldenError(ValueError):
    """A golden file is not JSON of the right shape."""


class Given(TypedDict):
    """The snapshot that a case starts from."""

    machine: str
    version: int
    state: str
    context: JsonObject


class When(TypedDict):
    """The trigger that a case sends, with its input and the clock."""

    trigger: str
    input: NotRequired[Json]
    now: NotRequired[str]


class ExpectedIssue(TypedDict):
    """An issue that a refusal must have. Its message is not pinned."""

    path: list[str | int]
    code: str


class Outcome(TypedDict):
    """What a case must give: the new snapshot's `wire`, or the `reason` for a refusal."""

    outcome: Literal["transitioned", "rejected"]
    wire: NotRequired[str]
    reason: NotRequired[str]
    issues: NotRequired[list[ExpectedIssue]]
    setAside: NotRequired[JsonObject]
    # Only a page's case has these.
    page: NotRequired[str]
    changes: NotRequired[JsonObject]
    progress: NotRequired[JsonObject]


class Case(TypedDict):
    """One recorded step of a machine."""

    given: Given
    when: When
    expect: Outcome


class TourCase(TypedDict):
    """A case within a tour, whose snapshot is given as a change to the tour's start."""

    given: JsonObject  # The fields that differ from those of the tour's start.
    when: When
    expect: Outcome


class Tour(TypedDict):
    """Cases that share most of one snapshot, which would be too long to repeat in each."""

    start: Given
    now: str
    progress: JsonObject
    cases: list[TourCase]


class Differential(TypedDict):
    """The contents of differential.json."""

    machine: str
    version: int
    cases: list[Case]
    tours: NotRequired[list[Tour]]


@with_config(_KEEP_NOTES)
class MigrationCase(TypedDict):
    """A snapshot that an earlier version stored, and the wire that it must open as."""

    name: str
    stored: str
    expected: str
    setAside: NotRequired[JsonObject]


@with_config(_KEEP_NOTES)
class MigrationGolden(TypedDict):
    """The contents of migration.json."""

    cases: list[MigrationCase]


def parse_golden(text: str, shape: type[Golden]) -> Golden:
    """Reads a `Differential` or a `MigrationGolden`, or raises GoldenError.

    Unknown keys are allowed.
    """
    try:
        return TypeAdapter(shape).validate_python(adopt(json.loads(text), _ROOM), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise GoldenError(f"at /{'/'.join(map(str, first['loc']))}: {first['msg']}") from None
    except ValueError as error:
        raise GoldenError(f"it is not JSON that a golden can hold: {error}") from None
    except RecursionError:
        raise GoldenError("it is nested too deeply") from None


def count_cases(golden: Differential) -> int:
    """The number of cases in a golden, including those in its tours."""
    return len(golden["cases"]) + sum(len(tour["cases"]) for tour in golden.get("tours", ()))
