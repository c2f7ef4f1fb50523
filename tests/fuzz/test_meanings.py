import pytest

from tests.fuzz.difference import Difference
from tests.fuzz.meanings import compare_meanings
from trax_sm.engine import formats, inputs

SEED, MODELS = 1, range(120)


def test_random_models_mean_what_they_do_in_pydantic():
    counts = compare_meanings(SEED, MODELS)
    assert counts["models", "built"] > 5 * counts["models", "refused"]
    assert min(counts["inputs", "ok"], counts["inputs", "guard-failed"]) > 1000


@pytest.mark.parametrize(
    ("table", "key", "fault"),
    [(vars(inputs), "_WHITE_SPACE", " "), (formats._NORMALIZERS, "email", str)],
    ids=["tidying", "email"],
)
def test_a_planted_fault_is_found(monkeypatch, table, key, fault):
    monkeypatch.setitem(table, key, fault)
    with pytest.raises(Difference, match="pydantic: "):
        compare_meanings(SEED, MODELS)
