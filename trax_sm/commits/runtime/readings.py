"""Stores what an effect's handler reads through its record, so that every attempt sees the same.

Each value is stored before the handler is given it. So whatever a provider may have been sent under
an idempotency key, a retry can send again, even after a crash.
"""

import json
from typing import Any

from trax_sm.commits.runtime.world import View, World
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.database.statements import Statements
from trax_sm.persistence.database.steps import Operation

sql = Statements("effects.sql", "trax_sm.commits")

_RECORD = "\0"  # The key that marks a record in an answer. No stored text holds a NUL.


def read_once(claim: str, question: str, world: World, read: Operation[object]) -> Operation[Any]:
    """The result of `read` from the first time that this claim's handler asked `question`."""

    def revived(found: JsonObject) -> object:
        if _RECORD not in found:
            return found
        shape, id, row = found[_RECORD]
        view = View(world, world.tables[shape], id)
        view.row = row and view.table.completed(row)
        return view

    if not (rows := (yield sql.recall(claim=claim, question=question))):
        answer = json.dumps((yield from read), default=_marked)
        # A handler may keep its record and read it after the effect has settled. Nothing is stored
        # then, and the fresh answer is used.
        rows = (yield sql.remember(claim=claim, question=question, answer=answer)) or [(answer,)]
    return json.loads(rows[0][0], object_hook=revived)


def _marked(view: View) -> JsonObject:
    return {_RECORD: [view.shape, view.id, view.row]}
