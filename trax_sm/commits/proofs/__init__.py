"""The proofs that `SystemBuilder.build` runs on a commit system. docs/proofs.md describes them.

Start at `prove`, and then read one of the `checks`: each is a module that says what it proves and
why its argument holds. A typical check writes a bad outcome as a formula, and asks the solver
whether it is possible. Whatever the solver cannot rule out is reported. So a check may refuse a
good system, but does not accept one that has the fault which it looks for.

The checks share these modules, which are best read in this order:

- `acts` and `places`: what can be told with no solver, such as which fields a rule reads.
- `fields`, `states` and `later_states`: all the records at one moment, as formulas.
- `solving`: the one way in which a question is put to the solver.
- `firings`: one rule firing for one record, and the writes that it makes.
- `cascades`: which firings lead to which, and which can run in either order.
- `latches` and `rankings`: the two reasons why a rule cannot fire for ever.
- `decisions` and `ordered_lists`: further facts about a system, which some checks need.
- `reporting`, `example_records` and `examples`: the subjects and the example of a finding.

They also share some words. A *firing* is one run of a rule's body for one record, its *subject*. A
*commit* is one indivisible change: the arrival of an act, or the writes of one firing. The firings
that one commit causes are *siblings*. Two firings of a transaction are *rivals* if neither leads to
the other, so that either could run first.
"""

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.logic.solver import load_z3
from trax_sm.commits.model import SystemModel, Verdict
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.checks import (
    clock,
    coverage,
    deletion,
    drift,
    frozen,
    isolation,
    one_writer,
    order,
    quiescence,
)
from trax_sm.commits.proofs.decisions import decisions

CHECKS = (coverage, one_writer, order, quiescence, deletion, frozen, clock, drift)


def prove(model: SystemModel) -> Verdict:
    """Runs every check on a system, and returns the findings with any nevers that they rely on.

    Raises MissingSolverError if Z3 is not installed.
    """
    # Z3 is required even by a system that needs no solver, so that adding a rule later cannot
    # break a deployment that lacks it.
    load_z3()
    if leaks := tuple(isolation.check(model)):
        return Verdict(leaks)  # The other checks assume that transient acts are isolated.
    cascades = Cascades(model)
    verdict = Verdict(_findings(cascades))
    # Relying on a decision adds a never that the stored records must obey. So decisions are
    # looked for only if the system cannot be proved without them.
    if verdict.errors and (decided := list(decisions(cascades))):
        cascades = Cascades(model, [decision.undecided for decision in decided])
        return Verdict(_findings(cascades), tuple(decision.never for decision in decided))
    return verdict


def _findings(cascades: Cascades) -> tuple[Finding, ...]:
    return tuple(finding for each in CHECKS for finding in each.check(cascades))
