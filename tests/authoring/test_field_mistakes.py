"""A field that would mean one thing to pydantic and another to the engines is refused."""

from typing import Annotated

import pytest
from pydantic import create_model

from tests.authoring.mistakes import check_error, field, guard, state
from trax_sm import Accept, Box, DefinitionError, Labels, MaxWords, Messages, Money

PICKY = """\
class Picky:
    @classmethod
    def __get_pydantic_core_schema__(cls, source, handler):
        return AfterValidator(lambda value: value).__get_pydantic_core_schema__(source, handler)
"""


def settings(config, *fields):
    return state(f"model_config = ConfigDict({config})", *fields)


def setting(config):
    return settings(config).replace("e):", "e):  # here")


def carried(given, held):
    return (
        f"class Give(Trigger):\n    x: {given}\nclass Next(State):\n    x: {held}\n"
        "flow.on(Start, Give).to(Next)  # here"
    )


# Each is the source, words from the problem, and words from the remedy.
MISTAKES = {
    "extra keys ignored": (setting("extra='ignore'"), "extra='ignore'", "parse_form"),
    "aliases switched off": (setting("validate_by_alias=False"), "validate_by_alias", "aliases"),
    "numbers as text": (setting("coerce_numbers_to_str=True"), "coerce_numbers", "as text"),
    "a setting that nobody knows": (setting("tomorrows_setting=True"), "tomorrows", "Remove it"),
    "an alias only for writing": (
        field("first_name: str = Field('', serialization_alias='firstName')"),
        "one name for reading and another for writing",
        "Field(alias=",
    ),
    "generated aliases only for writing": (
        "from pydantic import AliasGenerator\n"
        + settings("alias_generator=AliasGenerator(None, None, str.upper)", "x: int = 0  # here"),
        "one name for reading and another for writing",
        "Field(alias=",
    ),
    "a marker as a default": (field("x: int = Money('GBP')"), "its default", "Annotated[int, "),
    "labels in a list": ("Labels(['Yes', 'No'])  # here", "not a list", "Labels({"),
    "an excluded field": (field("x: int = Field(0, exclude=True)"), "excluded", "elsewhere"),
    "a model's own core schema": (
        PICKY + "class Note(Picky, BaseModel):  # here\n    text: str\n" + state("note: Note"),
        "Note defines __get_pydantic_core_schema__",
        "@invariant",
    ),
    "an enum's own core schema": (
        PICKY + "class Grade(Picky, enum.Enum):\n    GOOD = 'good'\n" + field("grade: Grade"),
        "Grade defines __get_pydantic_core_schema__",
        "a member for each",
    ),
    "an enum that takes other values": (
        "class Grade(enum.StrEnum):\n    GOOD = 'good'\n    @classmethod\n"
        "    def _missing_(cls, value): return cls.GOOD\n" + field("grade: Grade"),
        "Grade defines _missing_",
        "a member for each",
    ),
    "a constraint with its own core schema": (
        f"import annotated_types\n{PICKY}class Odd(Picky, annotated_types.Gt): ...\n"
        + field("x: Annotated[int, Odd(0)]"),
        "Odd runs only in Python",
        "@invariant",
    ),
    "tidied keys": (
        settings("str_strip_whitespace=True", "x: dict[str, int] = {}  # here"),
        "keys of a dict",
        "StringConstraints",
    ),
    "a default that pydantic would refuse": (
        settings("validate_default=True", "x: str = Field('', min_length=1)  # here"),
        "its default is not valid",
        "Change the default",
    ),
    "Decimal": (field("price: Decimal"), "Decimal", "Money("),
    "money in a float": (field("x: Annotated[float, Money('GBP')]"), "Money", "minor units"),
    "a misspelt currency": ("Money('GPB')  # here", "GPB is not a currency", "digits=2"),
    "a symbol for a currency": ("Money('£')  # here", "not a currency's code", '"GBP"'),
    "too many decimals": ("Money('GBP', digits=9)  # here", "digits=9", "0 to 4"),
    "pounds into yen": (
        carried("Annotated[int, Money('GBP')]", "Annotated[int, Money('JPY')] | None"),
        "an amount in GBP",
        "convert",
    ),
    "no words": ("MaxWords(0)  # here", "not a limit", "1 or more"),
    "words of a list": (field("x: Annotated[list[str], MaxWords(5)]"), "MaxWords", "@invariant"),
    "stripping after a word limit": (
        field("x: Annotated[str, MaxWords(5), StringConstraints(strip_whitespace=True)]"),
        "before stripping",
        "MaxWords last",
    ),
    "two patterns that both apply": (
        field("x: Annotated[EmailStr, Field(pattern='a'), Field(pattern='b')]"),
        "has pattern twice",
        "Keep one",
    ),
    "a pattern after a word limit and a change of case": (
        settings("str_to_lower=True", "x: Annotated[str, MaxWords(5), Field(pattern='a')]  # here"),
        "before matching",
        "MaxWords last",
    ),
    "operators in a class": (field("x: str = Field(pattern='[a-z&&b]')"), "&&", "each once"),
    "a time with a zone as a bound": (
        field("x: time = Field(ge=time(9, tzinfo=UTC))"),
        "not a valid bound for a time",
        "no tzinfo",
    ),
    "no time is late enough": (field("x: time = Field(gt=time.max)"), "no value meets", "bound"),
    "a bound from the clock": (
        field("on: date = Field(ge=date.today())"),
        "`date.today()` is read once",
        "FutureDate",
    ),
    "a bound from the clock, in an alias": (
        "Soon = Annotated[date, Field(ge=date.today())]  # here\n" + state("on: list[Soon]"),
        "`date.today()` is read once",
        "FutureDate",
    ),
    "a limit from the clock": (
        "YEAR = date.today().year  # here\n" + state("born: Annotated[int, Field(le=YEAR)]"),
        "`date.today()` is read once",
        "invariant",
    ),
    "a past date with no zone": (
        "flow = MachineBuilder('m', initial=Start())\n" + field("born: PastDate"),
        "PastDate needs a time zone",
        "zone=",
    ),
    "a past date that nothing tests": (carried("date", "PastDate"), "only when", "the same type"),
    "a past date that a save would not test": (
        "class Me(State):\n    born: PastDate | None = None\n"
        "flow = MachineBuilder('m', initial=Me(), zone='UTC', autosave=['born'])  # here",
        "only on a trigger's input",
        "Leave it out",
    ),
    "a list into a set": (carried("list[Literal['a']]", "set[Literal['a']]"), "list[", "a set of"),
    "a set of look-alikes": (field("x: set[Literal[1, True]]"), "not supported", "Use a list"),
    "a set of values": (guard("{s.n} == {1}"), "non-constants", "Use a list"),
    "a time from a field": (guard("time(s.n) > time(9)"), "not a constant", ".hour"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_what_would_be_dropped_is_refused(define, name):
    check_error(define, *MISTAKES[name])


def test_a_setting_that_changes_no_value_is_taken(define):
    config = "strict=True, from_attributes=True, extra='forbid', use_enum_values=False, title='A'"
    module = define(settings(config, "x: int = Field(0, repr=False, examples=[1], frozen=True)"))
    assert module.flow.build().ir["states"]["Next"]["required"] == ["x"]


MARKERS = [Money("GBP"), MaxWords(5), Accept("pdf"), Labels({}), Messages(), Box()]


@pytest.mark.parametrize("marker", MARKERS, ids=lambda marker: type(marker).__name__)
def test_a_marker_that_is_not_called_or_stands_for_a_type_is_refused(marker):
    bare = type(marker)
    for annotation, problem in [
        (Annotated[str, bare], "is not called"),
        (list[Annotated[str, bare]], "is not called"),
        (bare, "is not called"),
        (marker, "is not a type"),
    ]:
        with pytest.raises(DefinitionError, match=f"{bare.__name__} {problem}") as raised:
            create_model("Ask", x=(annotation, ...))
        assert f", {bare.__name__}(" in raised.value.remedy
        assert raised.value.location.file == __file__
