"""On random systems the books agree with the oracle, and the proofs refuse any that misbehave."""

import pytest

from tests.commits.proofs import trials
from tests.commits.proofs.random_systems import builder_of, source_of
from trax_sm.commits import proofs
from trax_sm.commits.builder import lower
from trax_sm.commits.proofs.checks import coverage, deletion, one_writer, order, quiescence
from trax_sm.commits.proofs.reporting import cited_expressions
from trax_sm.commits.reads import held_records, planner
from trax_sm.commits.runtime import changes
from trax_sm.ir.expressions import OPERATORS, walk


@pytest.mark.parametrize("seed", range(16))
def test_a_random_system_matches_the_oracle_and_is_refused_if_it_misbehaves(seed):
    print(source_of(seed, disguised=True))
    assert trials.trial(seed)["steps"]


@pytest.mark.parametrize(
    ("check", "seed", "promise"),
    [
        (coverage, 475, "unanswered"),
        (one_writer, 262, "order matters"),
        (order, 975, "order matters"),
        (quiescence, 31, "endless"),
        (deletion, 753, "dangling"),
    ],
    ids=["coverage", "one-writer", "order", "quiescence", "deletion"],
)
def test_without_a_check_a_system_is_accepted_that_breaks_its_promise(
    monkeypatch, check, seed, promise
):
    model = lower(builder_of(seed))
    with pytest.raises(trials.BrokenPromise, match=promise):
        trials.audit(model, seed)
    assert trials.is_refused(model, [check])
    monkeypatch.setattr(proofs, "CHECKS", [each for each in proofs.CHECKS if each is not check])
    assert not trials.is_refused(model, [])


def forgetting_models(node, operands):
    is_a_model = isinstance(node, list) and node[0] == "object"
    return held_records.DATA if is_a_model else held_records.result_of(node, operands)


def only_the_present_head(line, owners, writes, world):
    return [view for owner in owners for view in changes.answer(line, owner, world)]


@pytest.mark.parametrize(
    ("module", "name", "fault", "seed"),
    [
        (planner, "result_of", forgetting_models, 155),
        (changes, "_near_the_end", only_the_present_head, 12),
    ],
)
def test_a_fault_in_watching_shows_as_a_difference(monkeypatch, module, name, fault, seed):
    models = [lower(builder_of(seed, disguised=each)) for each in (False, True)]
    trials.compare(*models, seed)
    monkeypatch.setattr(module, name, fault)
    with pytest.raises(AssertionError, match="step"):
        trials.compare(*models, seed)


def test_the_systems_use_every_operator_that_a_rule_can():
    used = {
        node[0]
        for seed in [*range(30), 42, 56, 82, 87, 211]
        for expression, _ in cited_expressions(lower(builder_of(seed, disguised=True)))
        for node in walk(expression)
    }
    # The first comes only from the upstream format, and the others only from a machine's edges.
    assert OPERATORS - used == {"utf16Length", "customGuard", "customReducer"}
