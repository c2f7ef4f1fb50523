"""A system for each finding, with the edits that carry out each thing that its remedy says."""

from tests.commits.proofs.remedies import (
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

CHECKS = (isolation, coverage, one_writer, order, quiescence, deletion, frozen, clock, drift)
CASES = {name: case for check in CHECKS for name, case in check.CASES.items()}
