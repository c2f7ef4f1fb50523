"""The methods of `Machine` that are about forms and words."""

from collections.abc import Iterable
from copy import deepcopy
from datetime import datetime

from pydantic import BaseModel

from trax_sm.engine.dates import read_clock
from trax_sm.engine.forms.descriptions import FieldDescription, describe
from trax_sm.engine.forms.form import Form, source_locale
from trax_sm.engine.forms.formatting import Formatter
from trax_sm.engine.forms.parsing import parse_form
from trax_sm.engine.forms.summaries import Summary, summarize
from trax_sm.engine.models import to_json
from trax_sm.engine.program import Program
from trax_sm.engine.results import Parsed, Refusal, Rejected, internal_error
from trax_sm.engine.wording.translation import Worded, find_locale, translate
from trax_sm.ir.values import Json, JsonObject
from trax_sm.ir.wording import Locale


class FormMethods:
    """Each takes the name of a `locale`, by default that of the source text.

    A name that is none of `locales`, nor a region of one, raises ValueError.
    """

    def __init__(self, program: Program, locales: Iterable[Locale]) -> None:
        self._program = program
        self._source_locale = source_locale(program.document)
        self._locales = {each["name"]: each for each in (self._source_locale, *locales)}

    @property
    def locales(self) -> list[str]:
        """The names of the locales that it speaks. That of its source text is first."""
        return list(self._locales)

    def locale(self, name: str | None = None) -> Locale:
        """A copy of a locale's data, which is what the TypeScript engine takes."""
        return deepcopy(self._locale(name))

    def describe(self, trigger: str, locale: str | None = None) -> FieldDescription:
        """What a page needs to draw a trigger's form: a group, whose `fields` are the questions."""
        return describe(self._form(trigger).root, self._locale(locale))

    def parse_form(
        self, trigger: str, typed: object, locale: str | None = None, now: datetime | None = None
    ) -> Parsed | Rejected:
        """Reads what a form holds into the trigger's input, or into issues at its fields.

        `typed` is a mapping, a web framework's form data, or pairs of a name and a value. Whatever
        it holds, this does not raise. Guards and a page's checks run later, in `advance`.
        """
        chosen = self._locale(locale)
        try:
            validator = self._program.form_validator(trigger)
            if validator is None:
                raise Refusal("no-transition", "That is not possible at this step.")
            return Parsed(
                parse_form(self._form(trigger), validator, typed, chosen, read_clock(now))
            )
        except Exception as error:
            return translate(internal_error(error).rejected, chosen)

    def format_form(
        self,
        trigger: str,
        answer: Json = None,
        locale: str | None = None,
        *,
        plain_html: bool = False,
    ) -> JsonObject:
        """The boxes that `parse_form` reads as this answer. With none, a new form's boxes.

        `plain_html` gives only text: a date in three boxes, and boxes for each branch of a union.
        """
        form = self._form(trigger)
        formatter = Formatter(self._locale(locale), form.zone, plain_html)
        given = to_json(answer) if isinstance(answer, dict | BaseModel) else {}
        return formatter.group(form.root, given) if form.root.kind == "group" else given

    def summarize(self, trigger: str, answer: Json, locale: str | None = None) -> list[Summary]:
        """Each question of an answer, with what was answered in words."""
        form = self._form(trigger)
        formatter = Formatter(self._locale(locale), form.zone, plain_html=False)
        return summarize(form.root, to_json(answer), formatter)

    def translate(self, worded: Worded, locale: str | None = None) -> Worded:
        """A copy of a refusal, an issue, a `progress` or a piece of source text, in that locale."""
        return translate(worded, self._locale(locale))

    def _locale(self, name: str | None) -> Locale:
        return self._source_locale if name is None else find_locale(self._locales, name)

    def _form(self, trigger: str) -> Form:
        if trigger not in self._program.forms:
            raise ValueError(f"{trigger!r} is not a trigger or a page of {self._program.id}.")
        return self._program.forms[trigger]
