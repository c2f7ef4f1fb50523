"""The shapes of differential.json and migration.json, and reading them."""

import json
from typing import Literal, NotRequired, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict  # pydantic refuses typing's before Python 3.12.

from trax_sm.ir.values import MAX_DEPTH, Json, JsonObject, adopt

DIFFERENTIAL_FILE = "differential.json"
MIGRATION_FILE = "migration.json"

_KEEP_NOTES = ConfigDict(extra="allow")  # People add cases to migration.json, and keys to those.

_ROOM = 2 * MAX_DEPTH + 256  # A sample may be too deep on purpose, as deep as an IR allows.

Golden = TypeVar("Golden")


class GoldenError(ValueError):
    """A golden file is not JSON of the right shape."""


class Given(TypedDict):
    machine: str
    version: int
    state: str
    context: JsonObject


class When(TypedDict):
    trigger: str
    input: NotRequired[Json]
    now: NotRequired[str]


class ExpectedIssue(TypedDict):
    path: list[str | int]
    code: str


class Outcome(TypedDict):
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
    given: Given
    when: When
    expect: Outcome


class TourCase(TypedDict):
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
    machine: str
    version: int
    cases: list[Case]
    tours: NotRequired[list[Tour]]


@with_config(_KEEP_NOTES)
class MigrationCase(TypedDict):
    name: str
    stored: str
    expected: str
    setAside: NotRequired[JsonObject]


@with_config(_KEEP_NOTES)
class MigrationGolden(TypedDict):
    cases: list[MigrationCase]


def parse_golden(text: str, shape: type[Golden]) -> Golden:
    """Reads a `Differential` or a `MigrationGolden`. Unknown keys are no error."""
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
    return len(golden["cases"]) + sum(len(tour["cases"]) for tour in golden.get("tours", ()))
