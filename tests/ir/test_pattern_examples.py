import pytest

from trax_sm.ir.pattern_examples import matching


@pytest.mark.parametrize(
    ("pattern", "first"),
    [
        (r"^\d{5}(-\d{4})?$", "00000"),
        (r"^\+[1-9]\d{1,14}$", "+10"),
        (r"^(?:ab){2,}?\.[^a-z\]]$", "abab.A"),
        (r"^\p{Lu}\p{Ll}+\b", "Aa"),
        (r"^(?<tag>[α-ω])\u00df\x41\u{1F600}$", "αßA😀"),  # noqa: RUF001
        (r"^(x|[])$", "x"),
        ("", ""),
    ],
)
def test_the_plainest_text_comes_first(pattern, first):
    assert matching(pattern)[0] == first


def test_lookaheads_are_met_by_trying():
    assert matching(r"^(?=.*\d)(?=.*[A-Z])(?!.*\s).{8,}$")


@pytest.mark.parametrize("pattern", ["a^", "[]", "^(a{9999}){9}$"])
def test_there_is_none_where_none_matches_or_all_are_huge(pattern):
    assert matching(pattern) == ()
