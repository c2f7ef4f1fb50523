"""Letter case is the same on every Python, and is Python 3.11's. So is it in TypeScript."""

import hashlib
import sys
import unicodedata

import pytest

from trax_sm.engine.text import lower, upper

CHARACTERS = [chr(code) for code in range(1, sys.maxunicode + 1) if not 0xD800 <= code <= 0xDFFF]

# ts-runtime/test/engine/text.test.ts expects the same digest.
DIGEST = "ca834216a758e0ec41060ebd14bdbddb70565572ea0201e62f52fc4bc72be84f"


def test_case_does_not_depend_on_the_hosts_unicode_tables():
    text = " ".join(f"aΣ{each} aΣ{each}a" for each in CHARACTERS)
    converted = lower(text) + upper("".join(CHARACTERS))
    assert hashlib.sha256(converted.encode()).hexdigest() == DIGEST


@pytest.mark.skipif(unicodedata.unidata_version != "14.0.0", reason="needs Unicode 14's tables")
def test_every_character_has_the_case_that_python_gives_it():
    text = " ".join(CHARACTERS)
    assert lower(text) == text.lower() and upper(text) == text.upper()


@pytest.mark.parametrize("convert", [lower, upper])
def test_converting_twice_changes_nothing_more(convert):
    once = convert("".join(CHARACTERS))
    assert convert(once) == once
