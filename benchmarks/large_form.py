"""A generated journey with the shape of a real grant application.

For each 89 pages it has 18 sections, 36 conditions that nest up to three deep, and 121 questions.
"""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

PAGES = 89
_SECTIONS, _QUESTIONS = 18, 121

_OPENING = """\
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from trax_sm import MachineBuilder, State, Trigger


class Address(BaseModel):
    line_1: str = Field(min_length=1)
    line_2: str | None = None
    town: str = Field(min_length=1)
    postcode: str = Field(pattern=r"^[A-Z0-9 ]{5,8}$")


class Cost(BaseModel):
    description: str = Field(min_length=1, max_length=200)
    amount: int = Field(ge=0)

"""
_LONG_TEXT = "str = Field(min_length=1, max_length=3000)"
_KINDS = [
    *(_LONG_TEXT, "str = Field(min_length=1, max_length=200)", _LONG_TEXT, "str | None = None"),
    *('Literal["buy", "lease", "own"]', _LONG_TEXT, "list[Cost] = Field(min_length=1)", _LONG_TEXT),
    *("Address", _LONG_TEXT, 'list[Literal["hall", "shop", "park"]]', _LONG_TEXT, "date"),
    *("int = Field(ge=0)", _LONG_TEXT, "str = Field(min_length=1, max_length=200)"),
]


def write_large_form(folder: Path, pages: int = PAGES) -> Path:
    """Writes a module whose `flow` is the builder, and whose `form` is the machine."""
    path = folder / f"form_{pages}.py"
    path.write_text("\n".join(_lines(pages)) + "\n", encoding="utf-8")
    return path


def _falls_on(page: int, count: int) -> bool:
    """Spreads `count` things evenly over each 89 pages."""
    return (page + 1) * count // PAGES > page * count // PAGES


def _is_conditional(page: int) -> bool:
    """Two or three in a row, each of which follows from a yes on the page before it."""
    return page % PAGES >= 3 and (page % PAGES - 3) % 12 in (0, 1, 2, 6, 7) and page % PAGES < 88


def _lines(pages: int) -> Iterator[str]:
    yield _OPENING
    kinds = cycle(_KINDS)
    for page in range(pages):
        yield f"class Page{page}(BaseModel):"
        types = ["bool" if _is_conditional(page + 1) else next(kinds)]
        types += [next(kinds)] if _falls_on(page, _QUESTIONS - PAGES) else []
        yield from (f"    question_{at}: {type_}" for at, type_ in enumerate(types))
    yield "class Applying(State):"
    yield from (f"    page_{page}: Page{page} | None = None" for page in range(pages))
    yield "class Submitted(Applying): ..."
    yield "class Submit(Trigger): ..."
    yield 'flow = MachineBuilder("form", initial=Applying(), committed=[Submitted])'
    yield "journey = flow.journey(Applying)"
    for page in range(pages):
        if page == 0 or _falls_on(page - 1, _SECTIONS):
            yield f'section = journey.section("section_{page}", "Section")'
        before = f"a.page_{page - 1}"
        when = f", when=lambda a: {before} and {before}.question_0" * _is_conditional(page)
        yield f'section.page("page_{page}", "Page {page}"{when})'
    yield "flow.on(Applying, Submit).when_complete().to(Submitted)"
    yield "form = flow.build()"
