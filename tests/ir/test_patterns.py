import pytest

from trax_sm.ir.matching import matcher
from trax_sm.ir.patterns import pattern_fault


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"a\b+", "word boundary"),
        (r"(.)\1", "back reference"),
        (r"(?<a>.)\k<a>", "back reference"),
        (r"a\ud83d?", "lone surrogate"),
        (r"\u{DE00}", "lone surrogate"),
        (r"((ab){99999999999})+", "too often"),
        (r"((ab){0,1000};){1000}", "too often"),
    ],
)
def test_a_pattern_that_matchers_disagree_on_is_refused(pattern, words):
    assert words in pattern_fault(pattern)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"^([a-z]([a-z-]{0,61}[a-z])?\.)+[a-z]{2,}$", "a.b-c.example"),
        (r"^(\w+\s?)*(\d*)?$", "two words"),
        (r"^\\b+[\b]+[(*]+\(\?i:\)\\1$", "\\bb\b(*(?i:)\\1"),
        (r"^\ud83d\ude00+[^\ud800-\udfff]$", "😀😀a"),
        (r"^((ab){0,1000};)+$", "ab" * 200 + ";;"),
        (r"^(\w*\s?)*$", "two words"),
        (r"^((?=a)|b)+a$", "bba"),
        (r"^(ab){1000,100000}$", "ab" * 1000),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_pattern_that_only_looks_like_those_is_taken(pattern, text):
    assert pattern_fault(pattern) is None
    assert matcher(pattern)(text)
    assert not matcher(pattern)(f"{text}!")
