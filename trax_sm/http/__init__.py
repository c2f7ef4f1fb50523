"""Stored drafts over HTTP. The views need no web framework, and `drafts_router` is for FastAPI."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trax_sm.http.fastapi import drafts_router

__all__ = ["drafts_router"]


def __getattr__(name: str) -> object:
    """Imports FastAPI only for those who ask for its router, since a Django site may lack it."""
    if name != "drafts_router":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from trax_sm.http.fastapi import drafts_router

    return drafts_router
