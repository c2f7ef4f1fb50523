"""A generated journey with the shape of a real grant application.

For each 89 pages it has 18 sections, 36 conditions that nest up to three deep, and 121 questions.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

PAGES = 89
_SECTIONS, _QUESTIONS = 18, 121

_OPENING = """\
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, EmailStr, Field, HttpUrl

from trax_sm import MachineBuilder, MaxWords, Money, PhoneNumber, State, Trigger

Text = Annotated[str, Field(min_length=1, max_length=200)]
Essay = Annotated[str, Field(min_length=1), MaxWords(500)]
Pounds = Annotated[int, Field(ge=0), Money("GBP")]


class Address(BaseModel):
    line_1: Text
    line_2: Text | None = None
    town: Text
    postcode: str = Field(pattern=r"^[A-Z0-9 ]{5,8}$")


class Cost(BaseModel):
    description: Text
    amount: Pounds

"""
_ESSAY = (
    "The hall's roof has leaked for two winters, so the café and the youth club have had to close."
    "\nWe will mend it first."
)
# Each kind of question: its type, and an answer to it.
KINDS: dict[str, tuple[str, Any]] = {
    "yes or no": ("bool", True),
    "essay": ("Essay", _ESSAY),
    "text": ("Text", "Village hall trust"),
    "optional text": ("Text | None = None", None),
    "one choice": ('Literal["buy", "lease", "own"]', "lease"),
    "many choices": ('list[Literal["hall", "shop", "park"]]', ["hall", "park"]),
    "address": (
        "Address",
        {"line_1": "1 High Street", "line_2": None, "town": "Town", "postcode": "AB1 2CD"},
    ),
    "costs": (
        "list[Cost] = Field(min_length=1)",
        [{"description": "Roof", "amount": 1_250_000}, {"description": "Doors", "amount": 80_000}],
    ),
    "money": ("Pounds", 25_000_000),
    "date": ("date", "2027-03-31"),
    "website": ("HttpUrl", "https://example.org/hall"),
    "email": ("EmailStr", "hall@example.org"),
    "phone": ("PhoneNumber", "01632960000"),
}
# How often each kind stands among the 85 questions that no condition reads.
_MIX = {
    "essay": 39,
    "text": 17,
    "optional text": 2,
    "one choice": 4,
    "many choices": 5,
    "address": 4,
    "costs": 4,
    "money": 3,
    "date": 2,
    "website": 3,
    "email": 1,
    "phone": 1,
}


@dataclass(frozen=True)
class Page:
    """If it `follows` another page, it is asked only after a yes to that one's `question_0`."""

    name: str
    section: str
    follows: str | None
    questions: dict[str, str]  # The kind of each, by its name.

    def answer(self) -> dict[str, Any]:
        return {name: KINDS[kind][1] for name, kind in self.questions.items()}


def pages_of_form(count: int = PAGES) -> Iterator[Page]:
    kinds = cycle(Random(0).sample(list(_MIX), counts=_MIX.values(), k=sum(_MIX.values())))
    for at in range(count):
        asked = ["yes or no" if _is_conditional(at + 1) else next(kinds)]
        asked += [next(kinds)] if _falls_on(at, _QUESTIONS - PAGES) else []
        yield Page(
            name=f"page_{at}",
            section=f"section_{at * _SECTIONS // PAGES}",
            follows=f"page_{at - 1}" if _is_conditional(at) else None,
            questions={f"question_{number}": kind for number, kind in enumerate(asked)},
        )


def write_large_form(folder: Path, pages: int = PAGES) -> Path:
    """Writes a module whose `flow` is the builder, and whose `form` is the machine."""
    path = folder / f"form_{pages}.py"
    path.write_text("\n".join(_lines(list(pages_of_form(pages)))) + "\n", encoding="utf-8")
    return path


@cache
def import_large_form() -> ModuleType:
    with TemporaryDirectory() as folder:
        sys.path.append(folder)
        try:
            return import_module(write_large_form(Path(folder)).stem)
        finally:
            sys.path.remove(folder)


def _falls_on(page: int, count: int) -> bool:
    """Spreads `count` things evenly over each 89 pages."""
    return (page + 1) * count // PAGES > page * count // PAGES


def _is_conditional(page: int) -> bool:
    """Two or three in a row, each of which follows from a yes on the page before it."""
    return page % PAGES >= 3 and (page % PAGES - 3) % 12 in (0, 1, 2, 6, 7) and page % PAGES < 88


def _lines(pages: list[Page]) -> Iterator[str]:
    yield _OPENING
    for page in pages:
        yield f"class {page.name.title()}(BaseModel):"
        yield from (f"    {name}: {KINDS[kind][0]}" for name, kind in page.questions.items())
    yield "class Applying(State):"
    yield from (f"    {page.name}: {page.name.title()} | None = None" for page in pages)
    yield "class Submitted(Applying): ..."
    yield "class Submit(Trigger): ..."
    yield 'flow = MachineBuilder("form", initial=Applying(), committed=[Submitted])'
    yield "journey = flow.journey(Applying)"
    for section in dict.fromkeys(page.section for page in pages):
        yield f'{section} = journey.section("{section}", "Section")'
    for page in pages:
        when = f", when=lambda a: a.{page.follows} and a.{page.follows}.question_0"
        yield f'{page.section}.page("{page.name}", "{page.name}"{when if page.follows else ""})'
    yield "flow.on(Applying, Submit).when_complete().to(Submitted)"
    yield "form = flow.build()"
