"""The large form as SurveyJS defines one, whole or a section at a time."""

from collections.abc import Iterable
from typing import Any

from benchmarks.large_form import Page

_TEXT = {"type": "text", "isRequired": True, "maxLength": 200}
_AT_MOST_500_WORDS = {"type": "regex", "regex": r"^\s*(\S+(\s+|$)){0,500}$"}
_QUESTIONS: dict[str, dict[str, Any]] = {
    "yes or no": {"type": "boolean", "isRequired": True},
    "essay": {"type": "comment", "isRequired": True, "validators": [_AT_MOST_500_WORDS]},
    "text": _TEXT,
    "optional text": _TEXT | {"isRequired": False},
    "one choice": {"type": "radiogroup", "isRequired": True, "choices": ["buy", "lease", "own"]},
    "many choices": {"type": "checkbox", "choices": ["hall", "shop", "park"]},
    "address": {
        "type": "multipletext",
        "items": [{"name": name} for name in ("line_1", "line_2", "town", "postcode")],
    },
    "costs": {
        "type": "matrixdynamic",
        "cellType": "text",
        "columns": [{"name": "description"}, {"name": "amount", "inputType": "number"}],
    },
    "money": _TEXT | {"inputType": "number", "min": 0},
    "date": _TEXT | {"inputType": "date"},
    "website": _TEXT | {"inputType": "url"},
    "email": _TEXT | {"inputType": "email"},
    "phone": _TEXT | {"inputType": "tel"},
}


def survey(pages: Iterable[Page]) -> dict[str, Any]:
    return {"pages": [_page(page) for page in pages]}


def _page(page: Page) -> dict[str, Any]:
    asked = page.questions.items()
    elements = [_QUESTIONS[kind] | {"name": f"{page.name}_{name}"} for name, kind in asked]
    condition = {"visibleIf": f"{{{page.follows}_question_0}} = true"} if page.follows else {}
    return {"name": page.name, "elements": elements, **condition}


def data(context: dict[str, Any]) -> dict[str, Any]:
    """The answers of some pages, in SurveyJS's one flat object."""
    return {
        f"{page}_{name}": value
        for page, answer in context.items()
        for name, value in (answer or {}).items()
        if value is not None
    }
