"""Serves stored drafts as a JSON API. `drafts_router` mounts the routes on FastAPI.

The views themselves need no web framework, so `trax_sm.django` serves the same ones.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trax_sm.http.fastapi import drafts_router

__all__ = ["drafts_router"]


def __getattr__(name: str) -> object:
    """Import FastAPI only when its router is asked for, since a Django site may not have it."""
    if name != "drafts_router":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from trax_sm.http.fastapi import drafts_router

    return drafts_router
