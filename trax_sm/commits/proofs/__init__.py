"""What `build` proves about a system. Each check has a file, and yields findings.

They share `states` (records as formulas), `firings` (one rule on one record) and `cascades` (which
firings can follow or meet which). Whatever the solver cannot rule out is taken to be possible.
"""

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.logic.solver import load_z3
from trax_sm.commits.model import SystemModel, Verdict
from trax_sm.commits.proofs import (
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
from trax_sm.commits.proofs.cascades import Cascades
from trax_sm.commits.proofs.decisions import decisions

CHECKS = (coverage, one_writer, order, quiescence, deletion, frozen, clock, drift)


def prove(model: SystemModel) -> Verdict:
    load_z3()  # Even if this system asks it nothing, so that a later rule brings no surprise.
    if leaks := tuple(isolation.check(model)):
        return Verdict(leaks)  # The other checks rely on it.
    cascades = Cascades(model)
    verdict = Verdict(_findings(cascades))
    # A decision asks something of the stored records, so it is relied on only where it is needed.
    if verdict.errors and (decided := list(decisions(cascades))):
        cascades = Cascades(model, [decision.undecided for decision in decided])
        return Verdict(_findings(cascades), tuple(decision.never for decision in decided))
    return verdict


def _findings(cascades: Cascades) -> tuple[Finding, ...]:
    return tuple(finding for each in CHECKS for finding in each.check(cascades))
