"""The methods of `Machine` that read, fill, describe and translate forms."""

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
    """The part of `Machine` that deals with forms and words. Its docstring explains `locale`."""

    def __init__(self, program: Program, locales: Iterable[Locale]) -> None:
        self._program = program
        self._source_locale = source_locale(program.document)
        self._locales = {each["name"]: each for each in (self._source_locale, *locales)}

    @property
    def locales(self) -> list[str]:
        """The names of the machine's locales. The language that it was written in is first."""
        return list(self._locales)

    def locale(self, name: str | None = None) -> Locale:
        """A copy of one locale's translations and formats, as the TypeScript engine takes them."""
        return deepcopy(self._locale(name))

    def describe(self, trigger: str, locale: str | None = None) -> FieldDescription:
        """Says what a page needs to draw the form of a trigger or of a journey's page.

        Returns:
            A description of the kind `group`, whose `fields` are the questions.

        Raises:
            ValueError: The machine has no such trigger or page.
        """
        return describe(self._form(trigger).root, self._locale(locale))

    def parse_form(
        self, trigger: str, typed: object, locale: str | None = None, now: datetime | None = None
    ) -> Parsed | Rejected:
        """Reads what a person typed into a form, and validates it as the trigger's input.

        Nothing that was typed makes this raise. Guards and a page's checks are not run here, but
        later, in `advance`.

        Args:
            trigger: The name of a trigger or of a journey's page.
            typed: A mapping, a web framework's form data, or pairs of a name and a value.
            locale: How numbers and dates are read, and the language of the messages.
            now: The time against which a date is past or future. By default it is the present.

        Returns:
            `Parsed`, with the input, or `Rejected`, with an issue at each field that is wrong.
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
        """Fills a form's boxes from an answer, so that `parse_form` would read that answer back.

        Args:
            trigger: The name of a trigger or of a journey's page.
            answer: JSON data or a model. Without one, the boxes are those of a new form.
            locale: How numbers are written.
            plain_html: Whether to give only text, with three boxes for a date and separate boxes
                for each branch of a union, as a page with no script needs.

        Raises:
            ValueError: The machine has no such trigger or page.
        """
        form = self._form(trigger)
        formatter = Formatter(self._locale(locale), form.zone, plain_html)
        given = to_json(answer) if isinstance(answer, dict | BaseModel) else {}
        return formatter.group(form.root, given) if form.root.kind == "group" else given

    def summarize(self, trigger: str, answer: Json, locale: str | None = None) -> list[Summary]:
        """Lists each question with its answer in words, as a "check your answers" page shows it.

        Raises:
            ValueError: The machine has no such trigger or page.
        """
        form = self._form(trigger)
        formatter = Formatter(self._locale(locale), form.zone, plain_html=False)
        return summarize(form.root, to_json(answer), formatter)

    def translate(self, worded: Worded, locale: str | None = None) -> Worded:
        """Translates a `Rejected`, an `Issue`, a `Progress` or one of the machine's own texts.

        The result is a copy, of the same type. Text that has no translation stays as it is.
        """
        return translate(worded, self._locale(locale))

    def _locale(self, name: str | None) -> Locale:
        return self._source_locale if name is None else find_locale(self._locales, name)

    def _form(self, trigger: str) -> Form:
        if trigger not in self._program.forms:
            raise ValueError(f"{trigger!r} is not a trigger or a page of {self._program.id}.")
        return self._program.forms[trigger]
