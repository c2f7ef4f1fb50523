"""Removes the text of deleted rows from SQLite's files, so that an erasure leaves no trace."""

from trax_sm.persistence.database.statements import Dialect, Statement
from trax_sm.persistence.database.steps import DatabaseError, Operation

# `pragma secure_delete` would be cheaper, but it misses pages freed by a connection that lacks the
# setting, such as the application's own. Only rebuilding the file leaves nothing but live rows.
_REBUILD = Statement("vacuum")
_EMPTY_LOG = Statement("pragma wal_checkpoint(truncate)")


def scrub(dialect: Dialect) -> Operation[None]:
    """Leave no deleted text in SQLite's file or its write-ahead log, or raise DatabaseError.

    It cannot run inside a transaction. Postgres's files are out of a client's reach.
    """
    if dialect != "sqlite":
        return
    try:
        yield _REBUILD()
        [(is_blocked, _, _)] = yield _EMPTY_LOG()
    except DatabaseError as error:
        raise _unfinished(str(error)) from error
    if is_blocked:
        raise _unfinished("another connection has a transaction open")


def _unfinished(cause: str) -> DatabaseError:
    return DatabaseError(
        f"The rows are deleted, but their text may still be in SQLite's files ({cause}). "
        "Erase again to finish."
    )
