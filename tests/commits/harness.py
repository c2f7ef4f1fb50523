"""Helpers that the tests of commits share."""

import multiprocessing
import signal
from datetime import UTC, datetime, timedelta

from tests.persistence.harness import execute, in_processes
from trax_sm.commits import System
from trax_sm.commits.builder import lower
from trax_sm.commits.model import Verdict
from trax_sm.persistence.database.statements import Statement

__all__ = [
    "Clock",
    "count",
    "created",
    "execute",
    "in_processes",
    "killed",
    "recorded",
    "refusal",
    "unproved",
]


class Clock:
    def __init__(self):
        self.now = datetime(2026, 3, 1, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)


def unproved(builder):
    """A system that skips the proofs, for what the runtime does when they cannot help."""
    return System(lower(builder), Verdict(findings=()))


def created(result, shape):
    """The one record of the shape that an accepted commit made."""
    assert result.ok, result
    [record] = [each for each in result.created if type(each) is shape]
    return record


def refusal(result):
    assert not result.ok
    return result.code, result.message


def count(books, subject):
    return sum(1 for _ in books.find(subject))


def recorded(monkeypatch):
    """A list that gains the first word of each query that is made from now on."""
    words, make = [], Statement.__call__

    def record(statement, /, **parameters):
        words.append(statement.postgres.split()[0])
        return make(statement, **parameters)

    monkeypatch.setattr(Statement, "__call__", record)
    return words


def killed(work):
    """Runs `work` in a process of its own, which must die of SIGKILL on the way."""
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join(30)
    assert process.exitcode == -signal.SIGKILL
