"""Stores drafts in Postgres or SQLite, and runs their effects with one recorded outcome each.

Open a store with `open_store`, give it to `Drafts` with your machines, and get a handle on one
draft with `drafts.at`. `open_async_store` and `AsyncDrafts` do the same for asyncio.
"""

from typing import TYPE_CHECKING

from trax_sm.lazy import export_lazily
from trax_sm.persistence.database.steps import StoreError
from trax_sm.persistence.handlers import Attempt, Awaiting, Declined, EffectCall, Entry
from trax_sm.persistence.results import (
    Draft,
    DraftPage,
    DraftRejected,
    FoundDraft,
    History,
    HistoryEntry,
    LastStep,
    OpenedFile,
    SearchPage,
    Settlement,
    StillPending,
    Uploaded,
)

if TYPE_CHECKING:
    from trax_sm.persistence.effects.once import run_once, sweep_claims
    from trax_sm.persistence.files.storages import ObjectStorage, Storage
    from trax_sm.persistence.files.uploads import Uploads
    from trax_sm.persistence.handles import AsyncDraftHandle, AsyncDrafts, DraftHandle, Drafts
    from trax_sm.persistence.operations.inspection import (
        DraftCount,
        StoredDraft,
        UnsettledEffect,
        draft_history,
        draft_stats,
        list_effects,
        show_draft,
    )
    from trax_sm.persistence.operations.jobs import ListedJob, dismiss_job, list_jobs
    from trax_sm.persistence.operations.resolution import resolve_effect
    from trax_sm.persistence.operations.retention import Removed, erase_owner, purge_drafts
    from trax_sm.persistence.operations.upgrade import UpgradeFailure, UpgradeReport, upgrade_drafts
    from trax_sm.persistence.store import (
        AsyncStore,
        Store,
        migrate_database,
        open_async_store,
        open_store,
        schema_sql,
    )

export_lazily(
    __name__,
    {
        "trax_sm.persistence.effects.once": ["run_once", "sweep_claims"],
        "trax_sm.persistence.files.storages": ["ObjectStorage", "Storage"],
        "trax_sm.persistence.files.uploads": ["Uploads"],
        "trax_sm.persistence.handles": ["AsyncDraftHandle", "AsyncDrafts", "DraftHandle", "Drafts"],
        "trax_sm.persistence.operations.inspection": [
            "DraftCount",
            "StoredDraft",
            "UnsettledEffect",
            "draft_history",
            "draft_stats",
            "list_effects",
            "show_draft",
        ],
        "trax_sm.persistence.operations.jobs": ["ListedJob", "dismiss_job", "list_jobs"],
        "trax_sm.persistence.operations.resolution": ["resolve_effect"],
        "trax_sm.persistence.operations.retention": ["Removed", "erase_owner", "purge_drafts"],
        "trax_sm.persistence.operations.upgrade": [
            "UpgradeFailure",
            "UpgradeReport",
            "upgrade_drafts",
        ],
        "trax_sm.persistence.store": [
            "AsyncStore",
            "Store",
            "migrate_database",
            "open_async_store",
            "open_store",
            "schema_sql",
        ],
    },
)

__all__ = [
    "AsyncDraftHandle",
    "AsyncDrafts",
    "AsyncStore",
    "Attempt",
    "Awaiting",
    "Declined",
    "Draft",
    "DraftCount",
    "DraftHandle",
    "DraftPage",
    "DraftRejected",
    "Drafts",
    "EffectCall",
    "Entry",
    "FoundDraft",
    "History",
    "HistoryEntry",
    "LastStep",
    "ListedJob",
    "ObjectStorage",
    "OpenedFile",
    "Removed",
    "SearchPage",
    "Settlement",
    "StillPending",
    "Storage",
    "Store",
    "StoreError",
    "StoredDraft",
    "UnsettledEffect",
    "UpgradeFailure",
    "UpgradeReport",
    "Uploaded",
    "Uploads",
    "dismiss_job",
    "draft_history",
    "draft_stats",
    "erase_owner",
    "list_effects",
    "list_jobs",
    "migrate_database",
    "open_async_store",
    "open_store",
    "purge_drafts",
    "resolve_effect",
    "run_once",
    "schema_sql",
    "show_draft",
    "sweep_claims",
    "upgrade_drafts",
]
