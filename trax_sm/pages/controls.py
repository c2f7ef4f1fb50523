"""Combines a form's description, boxes and issues into the controls that the templates draw."""

import dataclasses
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote

from trax_sm.authoring.languages.page_texts import PAGE_TEXTS
from trax_sm.engine import FieldDescription, Issue
from trax_sm.engine.forms.typed import is_blank
from trax_sm.engine.results import Refusal
from trax_sm.engine.uploads import Upload
from trax_sm.engine.wording.locales import translated
from trax_sm.engine.wording.messages import FILE_MESSAGES, MESSAGES, in_locale
from trax_sm.ir.values import Json, JsonObject, Path
from trax_sm.ir.wording import Locale
from trax_sm.pages.boxes import branch_name, file_in, is_checkbox

MOST_INPUTS = 1_000  # This is as many as Django reads by default.

_ROOM_FOR_HIDDEN = 20
_MOST_RADIOS = 12  # More choices than this go in a select.
_FIELDSETS = {"date", "group", "list", "union"}
# The browser's pickers, each with the text that it can show. A picker empties any other text.
_PICKERS = {
    "time": ("time", re.compile(r"([01]\d|2[0-3]):[0-5]\d", re.ASCII)),
    "date-time": ("datetime-local", re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d", re.ASCII)),
}
_LONGEST_ROW_LABEL = 30
_SHORT_TEXT = 20


class LengthCount(NamedTuple):
    """A text's limit in `unit`, which is words or characters, and how much of it is used."""

    unit: str
    limit: int
    used: int


@dataclass(slots=True, eq=False)
class Control:
    """One field as it is drawn on the page. `name` is the name that it is posted under.

    `parts` are a group's fields, a date's three boxes, a list's rows or a union's branches.
    """

    field: FieldDescription
    name: str
    id: str
    label: str
    value: Json
    parts: list["Control"] = dataclasses.field(default_factory=list)
    errors: list[str] = dataclasses.field(default_factory=list)
    is_invalid: bool = False
    is_row: bool = False

    @property
    def template(self) -> str:
        """The name of the control's template in the folder `fields`."""
        kind = self.field.kind
        if kind in _FIELDSETS or kind == "upload":
            return kind
        if kind == "choices":
            return "checkboxes"
        if is_checkbox(self.field):
            return "checkbox"
        if kind in ("boolean", "choice"):
            return "radios" if len(self.field.choices) <= _MOST_RADIOS else "select"
        # A one-line box would drop the line breaks of an answer that was given through the API.
        return "textarea" if self.field.multiline or "\n" in self.value else "text"

    @property
    def is_fieldset(self) -> bool:
        return self.template in (*_FIELDSETS, "radios", "checkboxes")

    @property
    def is_optional(self) -> bool:
        """Whether the label should say "(optional)"."""
        return not (self.field.required or self.is_row or self.field.kind == "boolean")

    @property
    def is_blank(self) -> bool:
        return is_blank(self.value)

    @property
    def input_type(self) -> str:
        """The input's `type`. Numbers and emails are `text`, which a browser leaves as typed."""
        picker, fits = _PICKERS.get(self.field.kind, ("text", None))
        if fits and (not self.value or fits.fullmatch(self.value)):
            return picker
        return "tel" if self.field.kind == "phone" else "text"

    @property
    def width(self) -> str:
        """The box's CSS class, whose width suggests the length of the answer."""
        if self.field.kind in ("integer", "number", "money", "time"):
            return "narrow"
        is_short = self.field.limits.get("maxLength", math.inf) <= _SHORT_TEXT
        return "medium" if is_short or self.field.kind in ("phone", "date-time") else "wide"

    @property
    def count(self) -> LengthCount | None:
        """How much of a long answer's limit is used."""
        limits = self.field.limits
        if "maxWords" in limits:
            return LengthCount("words", limits["maxWords"], len(self.value.split()))
        if "maxLength" in limits and self.field.multiline:
            return LengthCount("characters", limits["maxLength"], len(self.value.strip()))
        return None

    @property
    def file(self) -> Upload | None:
        return file_in(self.value) if self.field.kind == "upload" else None

    @property
    def takes_files(self) -> bool:
        return self.field.kind == "upload" or any(part.takes_files for part in self.parts)

    @property
    def described_by(self) -> str:
        """The ids of the notes around the input, for `aria-describedby`."""
        notes = {
            "hint": self.field.hint and not self.is_row,
            "error": True,
            "symbol": self.field.symbol,
            "count": self.count,
            "file": self.file,
            "limits": self.field.kind == "upload",
        }
        return " ".join(f"{self.id}-{name}" for name, is_there in notes.items() if is_there)

    @property
    def attributes(self) -> dict[str, str | None]:
        """The input's HTML attributes. `maxlength` is left out, as it would cut pasted text."""
        return {
            "id": self.id,
            "name": self.name,
            "autocomplete": self.field.autocomplete,
            "inputmode": self.field.inputmode,
            "spellcheck": None if self.field.kind == "text" else "false",
            "autocapitalize": "none" if self.field.kind in ("email", "url") else None,
            "aria-describedby": self.described_by,
            "aria-invalid": "true" if self.is_invalid else None,
        }

    @property
    def first_id(self) -> str:
        """The id of the input that a link to this control should focus."""
        if self.field.kind == "union" or not self.parts:
            return self.id
        return next((each for each in self.parts if each.is_invalid), self.parts[0]).first_id

    def holder_of(self, name: str) -> "Control | None":
        """The control, at any depth, that has a part of this name."""
        if any(part.name == name for part in self.parts):
            return self
        return next(filter(None, (part.holder_of(name) for part in self.parts)), None)

    def find(self, name: str) -> "Control | None":
        """The control, at any depth, that is posted under this name."""
        holder = self.holder_of(name)
        return holder and next(part for part in holder.parts if part.name == name)

    def put(self, name: str, value: Json) -> None:
        """Set a part's value in the boxes that this control was made from.

        The part's own control keeps its old value.
        """
        holder, part = self.holder_of(name), self.find(name)
        assert holder and part
        holder.value[holder.parts.index(part) if part.is_row else part.field.name] = value


@dataclass(frozen=True, slots=True)
class ErrorLine:
    """One line of the error summary. `href` leads to where the error can be corrected."""

    message: str
    href: str | None = None
    opens_tab: bool = False


def too_many_inputs() -> Refusal:
    return Refusal("too-large", f"A form may have {MOST_INPUTS} inputs.")


def id_of(trigger: str, name: str) -> str:
    """An input's HTML id. It includes the trigger, since one page may hold several forms."""
    return quote(f"{trigger}.{name}", safe="@")


def form_control(form: FieldDescription, boxes: JsonObject, locale: Locale) -> Control:
    """The control for a whole form. Raises Refusal if it has too many inputs to be posted."""
    room = MOST_INPUTS - _ROOM_FOR_HIDDEN

    def control(field: FieldDescription, name: str, box: Json, label: str) -> Control:
        nonlocal room
        if (room := room - _most_posted_by(field, box)) < 0:
            raise too_many_inputs()
        made = Control(field, name, id_of(form.name, name), label, box)
        prefix = f"{name}." if name else ""
        if field.kind in ("group", "date"):
            made.parts = [
                control(each, prefix + each.name, box.get(each.name, ""), each.label)
                for each in field.fields
            ]
        elif field.kind == "union":
            for choice in field.choices:
                mark = branch_name(choice)
                branch = FieldDescription(mark, "group", choice.label, fields=choice.fields)
                made.parts.append(control(branch, prefix + mark, box[mark], choice.label))
        elif field.item:
            for at, row in enumerate(box):
                part = control(field.item, f"{prefix}{at}", row, _row_label(field.item, at, locale))
                part.is_row = True
                made.parts.append(part)
        return made

    return control(form, "", boxes, form.label)


def _most_posted_by(field: FieldDescription, box: Json) -> int:
    """How many inputs a field can post, not counting its parts.

    Rows, radios and files each have a hidden input too.
    """
    if field.kind in ("list", "choices"):
        return len(box)
    if field.kind in ("group", "date"):
        return 0
    return 2 if field.kind in ("boolean", "choice", "upload") else 1


def _row_label(item: FieldDescription, at: int, locale: Locale) -> str:
    """A row's label, such as "Cost 2". If the list's title is a whole question, it is "Item 2"."""
    is_name = len(item.label) <= _LONGEST_ROW_LABEL and not item.label.endswith(("?", ".", ":"))
    return f"{item.label if is_name else translated(PAGE_TEXTS['list.item'], locale)} {at + 1}"


def place_issues(form: Control, issues: Iterable[Issue], locale: Locale) -> list[ErrorLine]:
    """Attach each issue to its control, and return the lines of the error summary."""
    problems = []
    for issue in issues:
        *outer, control = form, *_along(form, issue.path)
        control.errors.append(_message(issue, None, locale))
        control.is_invalid = True
        if control.field.kind == "date":
            for part in control.parts:
                part.is_invalid = issue.params.get("part", part.field.name) == part.field.name
        message = _message(issue, control.label if outer else None, locale)
        rows = [each.label for each in outer if each.is_row]
        has_input = bool(outer or control.parts)
        href = f"#{control.first_id}" if has_input else None
        problems.append(ErrorLine(": ".join([*rows, message]), href))
    return problems


def _along(control: Control, path: Path) -> Iterator[Control]:
    """The controls along an issue's path, up to the first step that has no control."""
    if not path:
        return
    step, parts = path[0], control.parts
    if control.field.kind == "union":
        tag = control.value[control.field.tag]
        branches = zip(control.field.choices, parts, strict=True)
        parts = [part for choice, each in branches if choice.value == tag for part in each.parts]
    for at, part in enumerate(parts):
        if step == (at if part.is_row else part.field.name):
            yield part
            yield from _along(part, path[1:])


def _message(issue: Issue, label: str | None, locale: Locale) -> str:
    """Our own messages name their field in the summary, but not when they are beside it."""
    if issue.template in (*MESSAGES.values(), *FILE_MESSAGES.values()):
        params = {name: value for name, value in issue.params.items() if name != "field"}
        issue = replace(issue, params=params | ({"field": label} if label else {}))
    return in_locale(issue, locale).message
