"""Reads the table `trax_file`, which records each upload and the draft that it belongs to."""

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
    """One uploaded file.

    `lineage` tells the file's draft from a later draft with the same id. `is_kept` says that the
    application's own records may refer to the file, so it must outlive the draft.
    """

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


def as_json_array(ids: Iterable[str]) -> str:
    """The ids as a JSON array, which is how a statement takes its `:files` parameter."""
    return orjson.dumps(sorted(ids)).decode()


def read_files(draft: Mapping[str, str], ids: Iterable[str]) -> Operation[dict[str, FileRow]]:
    """The rows of those `ids` that were uploaded to `draft`, which is an owner, machine and id."""
    rows = yield sql.read_files(**draft, files=as_json_array(ids))
    return {row[0]: FileRow(*row) for row in rows}
