"""The operators on text, which give the same answer in every version of Python and browser."""

import re

MAX_TEXT_LENGTH = 1_000_000

# Each release of Unicode adds letters, and Pythons and browsers follow it at their own pace. These
# ranges hold every letter that had another case in Unicode 14, and the marks that stand among
# them. Other characters are left as they are, so that all engines agree.
_CASED_RUN = re.compile(
    "[\x00-\u0294\u0296-\u0587\u10a0-\u10ff\u13a0-\u13fd\u1c80-\u1c88\u1c90-\u1cbf\u1d00-\u2071"
    "\u20d0-\u20f0\u2102-\u2184\u24b6-\u24e9\u2c00-\u2d2d\ua640-\ua7ca\ua7d0\ua7d1\ua7d6-\ua7d9"
    "\ua7f5\ua7f6\uab53\uab70-\uabbf\ufb00-\ufb17\ufe00-\ufe2f\ufeff-\uff5a\U00010400-\U000104fb"
    "\U00010570-\U000105bc\U00010c80-\U00010cf2\U000118a0-\U000118df\U00016e40-\U00016e7f"
    "\U0001e900-\U0001e943]+"
)


def lower(text: str) -> str:
    """Converts whole runs of letters, since the small form of a sigma depends on its neighbours."""
    return _CASED_RUN.sub(lambda run: run[0].lower(), text)


def upper(text: str) -> str:
    return text.upper() if text.isascii() else "".join(map(_capital, text))


def _capital(character: str) -> str:
    """Keeps a letter whose capital is outside the ranges, since Unicode added that one later."""
    capital = character.upper()
    return capital if _CASED_RUN.fullmatch(character + capital) else character


def replace(text: str, old: str, new: str, most: int) -> str:
    found = text.count(old)
    times = found if most < 0 else min(found, most)
    _check_length(len(text) + times * (len(new) - len(old)))
    return text.replace(old, new, most)


def join(separator: str, parts: list[str]) -> str:
    _check_length(sum(map(len, parts)) + len(separator) * (len(parts) - 1))
    return separator.join(parts)


def _check_length(length: int) -> None:
    """A result can be as long as the product of two inputs, so it is measured before it is made."""
    if length > MAX_TEXT_LENGTH:
        raise OverflowError("the text would be too long")
