"""Builds the `Entry` that a hook is given, and calls an `on_enter` hook in a transaction."""

from dataclasses import replace
from functools import partial
from typing import TypeVar

import orjson

from trax_sm.engine import Machine, State
from trax_sm.engine.machine import program_of
from trax_sm.engine.rehydration import restore
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import DatabaseError, LendConnection, Operation, Violation
from trax_sm.persistence.handlers import Declined, Entry, Hook
from trax_sm.persistence.jobs.queue import Job
from trax_sm.persistence.results import Draft, log, refusal_with

T = TypeVar("T")


def entry_of(job: Job, machine: Machine) -> Entry[State]:
    """The `Entry` that a hook's job describes. Raises Refusal if the machine cannot read it.

    The draft has already entered the state, so derived fields such as a total keep the values that
    they had then, even if a later release changed their formula.
    """
    assert job.owner and job.payload
    program, entered = program_of(machine), orjson.loads(job.payload)["snapshot"]
    snapshot = restore(program, entered, keeps_formulas=True).snapshot
    if snapshot.state != job.name and job.name in program.states:
        # Unlike a rename, this would call the hook of a state that the draft never entered.
        why = f"This release moves a {job.name} to {snapshot.state}."
        raise Refusal("version-mismatch", f"It waits for the release that queued it. {why}")
    read = partial(machine.read, snapshot)
    return Entry(job.id, job.owner, job.subject, job.actor, snapshot, None, read)


def call_on_enter(hook: Hook, entry: Entry[State], current: Draft | None = None) -> Operation[None]:
    """Call the hook in the open transaction. If it fails, raise Refusal to roll that back."""
    try:
        outcome = yield LendConnection(
            lambda connection: hook(replace(entry, connection=connection))
        )
        if isinstance(outcome, Declined):  # A hook may return it, as an effect's handler may.
            raise outcome
    except Declined as declined:
        raise refusal_with(current, "declined", str(declined)) from None
    except DatabaseError:
        raise
    except Exception as error:
        log.exception("The on_enter hook of %s failed.", entry.snapshot.state)
        message = f"The step could not be recorded: its hook raised {type(error).__name__}."
        raise Refusal("internal-error", message) from None


def with_deferred_constraints(transaction: Operation[T], state: str) -> Operation[T]:
    """Run a hook's transaction. A constraint that refuses its commit is a failure of the hook."""
    try:
        return (yield from transaction)
    except Violation as violation:
        log.error("The on_enter hook of %s broke a constraint. %s", state, violation)
        message = "The step could not be recorded: its hook broke a constraint."
        raise Refusal("internal-error", message) from None
