"""Calling a host's hook for a draft that has entered a state."""

from dataclasses import replace
from functools import partial

import orjson

from trax_sm.engine import Machine, State
from trax_sm.engine.program import program_of
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import DatabaseError, Lend, Operation
from trax_sm.persistence.handlers import Declined, Entry, Hook
from trax_sm.persistence.jobs.queue import Job
from trax_sm.persistence.results import Draft, log, refusal_with


def entry_of(job: Job, machine: Machine) -> Entry[State]:
    """The entry that a hook's job describes. Raises Refusal if the machine cannot read it."""
    assert job.owner and job.payload
    snapshot = program_of(machine).restore(orjson.loads(job.payload)["snapshot"]).snapshot
    read = partial(machine.read, snapshot)
    return Entry(job.id, job.owner, job.subject, job.actor, snapshot, None, read)


def call_on_enter(hook: Hook, entry: Entry[State], current: Draft | None = None) -> Operation[None]:
    """Call the hook in the open transaction. If it fails, raise Refusal to roll that back."""
    try:
        yield Lend(lambda connection: hook(replace(entry, connection=connection)))
    except Declined as declined:
        raise refusal_with(current, "declined", str(declined)) from None
    except DatabaseError:
        raise
    except Exception as error:
        log.exception("The on_enter hook of %s failed.", entry.snapshot.state)
        message = f"The step could not be recorded: its hook raised {type(error).__name__}."
        raise Refusal("internal-error", message) from None
