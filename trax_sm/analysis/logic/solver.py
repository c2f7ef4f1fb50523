"""Asks Z3 whether a claim can be true.

Each question has a Z3 context of its own, and is limited by a count of steps and never by time. So
its result depends only on the claim and the release of Z3, and is the same on a slow computer.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

from trax_sm.analysis.logic.facts import facts_about
from trax_sm.analysis.logic.terms import BOOL, FALSE, INT, REAL, SmtTerm, Symbol, all_of, subterms

RESOURCE_LIMIT = 2_000_000

_VARIADIC = ("and", "or", "add", "mul")
_Z3_NAMES = {"real": "int2real"}


class MissingSolverError(ImportError):
    """Z3 is not installed."""


def load_z3() -> Any:
    """Imports and returns the `z3` module, or raises MissingSolverError."""
    try:
        import z3
    except ImportError as error:
        raise MissingSolverError("Proofs need Z3: pip install 'trax-sm[check]'") from error
    return z3


class Solution:
    """A value for every term, under which the claim is true. Z3 calls this a model."""

    def __init__(self, session: "_Z3Session", solution: Any) -> None:
        self._session = session
        self._solution = solution

    def holds(self, term: SmtTerm) -> bool:
        return bool(self._session.z3.is_true(self._evaluate(term)))

    def number(self, term: SmtTerm) -> Fraction:
        value = self._evaluate(term)
        if self._session.z3.is_algebraic_value(value):
            value = value.approx()
        return Fraction(value.as_string())

    def integer(self, term: SmtTerm) -> int:
        return int(self.number(term))

    def text(self, identity: SmtTerm) -> str | None:
        """The text that has this identity, or None if it is not one that the claim mentions."""
        number = self.integer(identity)
        return self._session.texts[number] if 0 <= number < len(self._session.texts) else None

    def _evaluate(self, term: SmtTerm) -> Any:
        return self._solution.eval(self._session.to_z3(term), model_completion=True)


@dataclass(frozen=True, slots=True)
class SolverResult:
    """A proof that a claim is `impossible`, or a `solution`, or neither if Z3 met its limit.

    Only `impossible` is certain. A solution may give an unknown function a value that the real
    operator never gives, so it must be confirmed on the engine.
    """

    impossible: bool
    solution: Solution | None = None


def solve(*claims: SmtTerm, limit: int = RESOURCE_LIMIT, rounds: int | None = None) -> SolverResult:
    """Asks whether the claims can all be true, for arrays of any length.

    `limit` counts Z3's steps. `rounds` limits the rounds of facts: fewer are quicker, and prove
    less.
    """
    return _ask(all_of(claims), None, limit, rounds)


def search(*claims: SmtTerm, unroll: int, limit: int = RESOURCE_LIMIT) -> Solution | None:
    """Looks for a solution that is likely to be real, if no array is longer than `unroll`.

    It assumes guesses, so a result of None proves nothing.
    """
    return _ask(all_of(claims), unroll, limit).solution


def _ask(claim: SmtTerm, unroll: int | None, limit: int, rounds: int | None = None) -> SolverResult:
    z3 = load_z3()
    if claim is FALSE:
        return SolverResult(impossible=True)
    session = _Z3Session(z3)
    solver = z3.SimpleSolver(ctx=session.context)
    solver.set(rlimit=limit, ctrl_c=False)
    for facts in islice(facts_about(claim, unroll), rounds):
        solver.add(session.to_z3(facts))
        result = solver.check()
        if result == z3.unsat or (result != z3.sat and "incomplete" not in solver.reason_unknown()):
            break
    solution = Solution(session, solver.model()) if result == z3.sat else None
    return SolverResult(result == z3.unsat, solution)


class _Z3Session:
    """Translates terms to Z3's nodes, within one context.

    It uses Z3's C API, since the Python wrappers would take longer than most proofs do.
    """

    def __init__(self, z3: Any) -> None:
        self.z3 = z3
        self.context = z3.Context()
        self.texts: list[str] = []
        self._sorts = {
            BOOL: z3.BoolSort(self.context),
            INT: z3.IntSort(self.context),
            REAL: z3.RealSort(self.context),
        }
        self._functions: dict[Symbol, Any] = {}
        self._nodes: dict[SmtTerm, Any] = {}

    def __del__(self) -> None:
        if context := self.context.ref():  # The garbage collector may have freed the context first.
            for node in self._nodes.values():
                self.z3.Z3_dec_ref(context, node)

    def to_z3(self, root: SmtTerm) -> Any:
        for term in subterms([root], self._nodes):
            node = self._node(term, [self._nodes[arg] for arg in term.args])
            self.z3.Z3_inc_ref(self.context.ref(), node)
            self._nodes[term] = node
        wrapper = self.z3.BoolRef if root.sort is BOOL else self.z3.ArithRef
        return wrapper(self._nodes[root], self.context)

    def _node(self, term: SmtTerm, args: list[Any]) -> Any:
        z3, context = self.z3, self.context.ref()
        if term.op == "literal":
            return self._literal(term)
        if isinstance(term.op, Symbol):
            if term.op not in self._functions:
                sorts = [self._sorts[each.sort] for each in (*term.args, term)]
                self._functions[term.op] = z3.Function(f"f{len(self._functions)}", *sorts)
            function = self._functions[term.op].ast
            return z3.Z3_mk_app(context, function, len(args), (z3.Ast * len(args))(*args))
        make = getattr(z3, f"Z3_mk_{_Z3_NAMES.get(term.op, term.op)}")
        if term.op in _VARIADIC:
            return make(context, len(args), (z3.Ast * len(args))(*args))
        return make(context, *args)

    def _literal(self, term: SmtTerm) -> Any:
        z3, context, value = self.z3, self.context.ref(), term.value
        if term.sort is BOOL:
            return z3.Z3_mk_true(context) if value else z3.Z3_mk_false(context)
        if isinstance(value, str):
            self.texts.append(value)
            value = len(self.texts) - 1
        return z3.Z3_mk_numeral(context, str(value), self._sorts[term.sort].ast)
