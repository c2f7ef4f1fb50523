"""Works out which records and fields an expression reads, and the indexes that find them."""

from trax_sm.commits.reads.planner import plan
from trax_sm.commits.reads.routes import ORDER, Index, Route
from trax_sm.commits.reads.selections import Question

__all__ = ["ORDER", "Index", "Question", "Route", "plan"]
