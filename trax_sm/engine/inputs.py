"""The schema keyword `input`: tidying and tests that apply only when a value is entered.

They never apply to a stored value. A date that had to be in the future stays valid once it has
passed.
"""

from collections.abc import Iterator

from trax_sm.engine.dates import is_date
from trax_sm.engine.formats import normal_form
from trax_sm.engine.keywords import is_among
from trax_sm.engine.text import lower, upper
from trax_sm.engine.zones import local_time
from trax_sm.ir.matching import matcher
from trax_sm.ir.schemas import Schema
from trax_sm.ir.values import Json

# Unicode's White_Space, which pydantic strips. Python's own strip() takes four characters more.
_WHITE_SPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
_CASES = {"lower": lower, "upper": upper}


def tidied(schema: Schema, value: Json) -> Json:
    """Trims and normalizes an entered value. Returns None for text that is not of its format."""
    rules = schema["input"]
    if isinstance(value, list):
        choices = schema["items"]["enum"]
        is_valid = all(is_among(item, choices) for item in value)
        return [choice for choice in choices if is_among(choice, value)] if is_valid else value
    text = value.strip(_WHITE_SPACE) if rules.get("trim") else value
    return normal_form(schema["format"], text) if rules.get("normalize") else text


def broken_rules(schema: Schema, text: str, now: str | None) -> Iterator[str]:
    """The codes of the tests that tidied text fails."""
    rules = schema["input"]
    if "pattern" in rules and not matcher(rules["pattern"])(text):
        yield "pattern"
    if now and is_date(text):
        if "past" in rules and text >= local_time(now, rules["past"])[:10]:
            yield "past"
        if "future" in rules and text <= local_time(now, rules["future"])[:10]:
            yield "future"


def in_case(schema: Schema, text: str) -> str:
    """Puts text in upper or lower case, if asked. As in pydantic, this follows the tests."""
    rules = schema["input"]
    return _CASES[rules["case"]](text) if "case" in rules else text
