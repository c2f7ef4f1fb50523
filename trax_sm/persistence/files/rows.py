"""A row of trax_file: a reference as the server made it, and the draft that it was given to."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import orjson

from trax_sm.ir.values import JsonObject
from trax_sm.persistence.database.statements import Statements
from trax_sm.persistence.database.steps import Operation

sql = Statements(
    "files.sql",
    erased="""owner = :owner and machine = coalesce(:machine, machine)
        and draft = coalesce(:id, draft) and not exists (
            select 1 from snapshot_draft as live
            where live.owner = :owner and live.machine = trax_file.machine and live.id = draft
        )""",
    files="select value from {json_texts}(:files)",
)


class FileRow(NamedTuple):
    """`lineage` tells its draft from a later one of that id. `is_kept` is for a host's record."""

    id: str
    name: str
    size: int
    type: str
    sha256: str
    lineage: str
    uploaded_at: float
    is_kept: bool

    @property
    def reference(self) -> JsonObject:
        return {name: getattr(self, name) for name in ("id", "name", "size", "type", "sha256")}


def listed(ids: Iterable[str]) -> str:
    return orjson.dumps(sorted(ids)).decode()


def read_files(draft: Mapping[str, str], ids: Iterable[str]) -> Operation[dict[str, FileRow]]:
    """Those of these files that were uploaded to the draft with this owner, machine and id."""
    rows = yield sql.read_files(**draft, files=listed(ids))
    return {row[0]: FileRow(*row) for row in rows}
