"""Works out which records and fields an expression reads, and the indexes that find them."""

from trax_sm.commits.reads.planner import plan
from trax_sm.commits.reads.routes import ORDER, Index, ReadRoute
from trax_sm.commits.reads.selections import ListQuery

__all__ = ["ORDER", "Index", "ListQuery", "ReadRoute", "plan"]
