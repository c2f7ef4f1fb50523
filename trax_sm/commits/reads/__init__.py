"""Works out which records and fields an expression reads, and the indexes that find them."""

from trax_sm.commits.reads.planner import plan
from trax_sm.commits.reads.routes import Index, Route

__all__ = ["Index", "Route", "plan"]
