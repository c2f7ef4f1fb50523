"""Asks Z3 whether a claim can be true.

Each question has a Z3 context of its own, and is bounded by a count of steps and never by time. So
its answer depends on nothing but the claim and the release of Z3.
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
    try:
        import z3
    except ImportError as error:
        raise MissingSolverError("Proofs need Z3: pip install 'trax-sm[check]'") from error
    return z3


class Solution:
    """A value for every term, under which the claim is true."""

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
        """The text that has this identity, if the claim mentions it."""
        number = self.integer(identity)
        return self._session.texts[number] if 0 <= number < len(self._session.texts) else None

    def _evaluate(self, term: SmtTerm) -> Any:
        return self._solution.eval(self._session.lower(term), model_completion=True)


@dataclass(frozen=True, slots=True)
class SolverResult:
    """With neither a proof nor a model, the solver met its limit.

    Only `impossible` is certain. A model may give an unknown a value that it never has.
    """

    impossible: bool
    solution: Solution | None = None


def solve(*claims: SmtTerm, limit: int = RESOURCE_LIMIT, rounds: int | None = None) -> SolverResult:
    """Whether the claims can all be true, for arrays of any length. Fewer `rounds` prove less."""
    return _ask(all_of(claims), None, limit, rounds)


def search(*claims: SmtTerm, unroll: int, limit: int = RESOURCE_LIMIT) -> Solution | None:
    """A model that is likely real if no array is longer than `unroll`. None proves nothing."""
    return _ask(all_of(claims), unroll, limit).solution


def _ask(claim: SmtTerm, unroll: int | None, limit: int, rounds: int | None = None) -> SolverResult:
    z3 = load_z3()
    if claim is FALSE:
        return SolverResult(impossible=True)
    session = _Z3Session(z3)
    solver = z3.SimpleSolver(ctx=session.context)
    solver.set(rlimit=limit, ctrl_c=False)
    for facts in islice(facts_about(claim, unroll), rounds):
        solver.add(session.lower(facts))
        result = solver.check()
        if result == z3.unsat or (result != z3.sat and "incomplete" not in solver.reason_unknown()):
            break
    solution = Solution(session, solver.model()) if result == z3.sat else None
    return SolverResult(result == z3.unsat, solution)


class _Z3Session:
    """Terms in one context. It uses the C API, since Z3's wrappers cost more than most proofs."""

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
        self._lowered: dict[SmtTerm, Any] = {}

    def __del__(self) -> None:
        if context := self.context.ref():  # The collector of cycles may have ended it first.
            for node in self._lowered.values():
                self.z3.Z3_dec_ref(context, node)

    def lower(self, root: SmtTerm) -> Any:
        for term in subterms([root], self._lowered):
            node = self._node(term, [self._lowered[arg] for arg in term.args])
            self.z3.Z3_inc_ref(self.context.ref(), node)
            self._lowered[term] = node
        wrapper = self.z3.BoolRef if root.sort is BOOL else self.z3.ArithRef
        return wrapper(self._lowered[root], self.context)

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
