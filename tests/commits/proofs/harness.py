"""Assertions about whether a system builds, which the tests of each check share."""

import pytest

from trax_sm import DefinitionError


def accepted(builder):
    """Asserts that it builds without a warning."""
    assert builder.build().warnings == ()


def refused(builder, check):
    """Asserts that this check, and no other, refuses the system. Returns the first finding."""
    with pytest.raises(DefinitionError) as caught:
        builder.build()
    findings = caught.value.findings
    assert {finding.check for finding in findings} == {check}, str(caught.value)
    for finding in findings:
        assert finding.remedy
        assert all(subject.location.file.endswith(".py") for subject in finding.subjects)
    return findings[0]


def judged(builder, check, problem):
    """Asserts that the check refuses the system with these words, or with None, that it builds."""
    if problem is None:
        accepted(builder)
    else:
        assert problem in refused(builder, check).problem
