"""Puts the proofs' questions to the solver, under one fixed limit on its work."""

from __future__ import annotations

from trax_sm.analysis.logic.solver import SolverResult, solve
from trax_sm.analysis.logic.terms import SmtTerm
from trax_sm.commits.proofs.states import SymbolicState

_ROUNDS = 3  # Enough for a list within a list. Each further round costs many times the last.

# Several times what a question about an ordinary system takes. A question that the solver cannot
# answer uses up all of these steps, so a higher limit would slow down each refusal.
_STEPS = 400_000


def ask(state: SymbolicState, *claims: SmtTerm) -> SolverResult:
    """Asks whether the claims can all be true in the state."""
    return solve(state.given, *claims, limit=_STEPS, rounds=_ROUNDS)


def possible(state: SymbolicState, *claims: SmtTerm) -> bool:
    """Whether the claims may all be true in the state. It is False only with a proof."""
    return not ask(state, *claims).impossible
