import pytest

from tests.conformance.forms import form_comparisons, is_about_a_form
from tests.conformance.runner import comparisons, topics

CASES = [
    pytest.param(topic, case, id=f"{name}: {case['name']}")
    for name, topic in topics().items()
    for case in topic["cases"]
]


@pytest.mark.parametrize(("topic", "case"), CASES)
def test_the_engine_conforms(topic, case):
    pairs = form_comparisons(case) if is_about_a_form(case) else comparisons(topic, case)
    actual, expected = zip(*pairs, strict=True)
    assert actual == expected
