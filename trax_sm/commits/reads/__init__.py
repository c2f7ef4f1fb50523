"""Works out which records and fields an expression reads, and which indexes find them quickly.

Start at `planner.plan`. The runtime uses its result to tell which subjects a write can affect, and
the proofs use it to tell which rules can affect each other. Both are wrong if a read is missed, so
an expression whose reads cannot be followed is refused.

- `routes`: how records are reached from a subject, and the indexes that a search uses.
- `held_records`: which records the value of an expression may hold.
- `selections`: queries for a part of a long list, such as its length or its first record.
- `planner`: walks an expression with all three.
"""

from trax_sm.commits.reads.planner import plan
from trax_sm.commits.reads.routes import ORDER, Index, ReadRoute
from trax_sm.commits.reads.selections import ListQuery

__all__ = ["ORDER", "Index", "ListQuery", "ReadRoute", "plan"]
