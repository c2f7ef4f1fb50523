"""Lays out the JSON files that export writes, so that a diff of them can be reviewed."""

import json
from collections.abc import Callable

from trax_sm.ir.document import Document
from trax_sm.ir.values import Json, Path
from trax_sm.ir.wording import Locale

_WIDTH = 100
_INDENT = "  "


def ir_text(document: Document) -> str:
    """The text of `<id>.ir.json`, with the top-level keys in the order that `Document` has."""
    fields: Json = document
    return document_text({key: fields[key] for key in Document.__annotations__ if key in fields})


def document_text(document: Json) -> str:
    """JSON in which whatever fits on a line takes one, so that a short expression reads as one."""
    return _layout(document, (), 0, lambda _, width: width < _WIDTH) + "\n"


def locale_text(locale: Locale) -> str:
    """The text of `locales/<name>.json`, in which each message takes one line."""
    return _layout(locale, (), 0, lambda path, _: len(path) == 2) + "\n"


def golden_text(golden: Json) -> str:
    """The text of a golden. Each part of a case takes one line, so a change is one in a diff."""
    return _layout(golden, (), 0, _is_part_of_case) + "\n"


def _is_part_of_case(path: Path, _: int) -> bool:
    """Such a part is at `cases[n].given`, or in a tour at `tours[n].cases[m].given`."""
    is_in_case_of_tour = path[:1] == ("tours",) and path[2:3] == ("cases",)
    return len(path) == (5 if is_in_case_of_tour else 3)


def _layout(
    value: Json, path: Path, label_width: int, stays_flat: Callable[[Path, int], bool]
) -> str:
    """A value's text, which follows a key of `label_width` characters on its first line.

    `stays_flat` is given the path of each array or object, and the width that it would take on one
    line, and says whether to leave it on that line.
    """
    flat, depth = json.dumps(value, ensure_ascii=False), len(path)
    width = len(_INDENT) * depth + label_width + len(flat)
    if stays_flat(path, width) or not value or not isinstance(value, dict | list):
        return flat
    items: list[tuple[str | int, str]]
    if isinstance(value, dict):
        items = [(key, f"{json.dumps(key, ensure_ascii=False)}: ") for key in value]
    else:
        items = [(position, "") for position in range(len(value))]
    parts: Json = value
    lines = ",\n".join(
        _INDENT * (depth + 1) + label + _layout(parts[step], (*path, step), len(label), stays_flat)
        for step, label in items
    )
    return f"{flat[0]}\n{lines}\n{_INDENT * depth}{flat[-1]}"
