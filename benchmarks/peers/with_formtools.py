"""The large form as a django-formtools wizard. Django's settings must be configured to run it."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.contrib.sessions.backends.base import SessionBase
from django.core.validators import RegexValidator
from django.http import HttpRequest, HttpResponse, QueryDict
from formtools.wizard.views import NamedUrlSessionWizardView, SessionWizardView

from benchmarks.large_form import Page, pages_of_form

_SESSION_KEY = "wizard_application"


class Application(SessionWizardView):  # type: ignore[misc]
    def done(self, form_list: Iterable[forms.Form], **_: Any) -> HttpResponse:
        return HttpResponse()


class Redirecting(NamedUrlSessionWizardView):  # type: ignore[misc]
    """Each step has an address of its own, and a post is answered with a redirect."""


def _at_most_500_words(text: str) -> None:
    if len(text.split()) > 500:
        raise forms.ValidationError("Enter at most 500 words.")


def _choices(*names: str) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


# A list of records would be a formset, which must be a step of its own. JSON is cheaper.
_FIELDS: dict[str, Callable[[], forms.Field]] = {
    "yes or no": lambda: forms.BooleanField(required=False),
    "essay": lambda: forms.CharField(widget=forms.Textarea, validators=[_at_most_500_words]),
    "text": lambda: forms.CharField(max_length=200),
    "optional text": lambda: forms.CharField(max_length=200, required=False),
    "one choice": lambda: forms.ChoiceField(choices=_choices("buy", "lease", "own")),
    "many choices": lambda: forms.MultipleChoiceField(choices=_choices("hall", "shop", "park")),
    "address": forms.JSONField,
    "costs": forms.JSONField,
    "money": lambda: forms.IntegerField(min_value=0),
    "date": forms.DateField,
    "website": lambda: forms.URLField(assume_scheme="https"),
    "email": forms.EmailField,
    "phone": lambda: forms.CharField(validators=[RegexValidator(r"^\+?[0-9]{7,15}$")]),
}


def redirecting_view(url_name: str) -> Callable[[HttpRequest], Any]:
    return wizard_view(Redirecting, url_name=url_name)


def wizard_view(wizard: Any = Application, **options: str) -> Callable[[HttpRequest], Any]:
    pages = list(pages_of_form())
    steps = [(page.name, _form_class(page)) for page in pages]
    conditions = {page.name: _follows_a_yes(page.follows) for page in pages if page.follows}
    view: Callable[[HttpRequest], Any] = wizard.as_view(steps, condition_dict=conditions, **options)
    return view


def _form_class(page: Page) -> type[forms.Form]:
    fields = {name: _FIELDS[kind]() for name, kind in page.questions.items()}
    return type(page.name.title(), (forms.Form,), fields)


def _follows_a_yes(earlier: str) -> Callable[[Application], bool]:
    """Reads the raw data, which is far faster than the manual's get_cleaned_data_for_step."""

    def condition(wizard: Application) -> bool:
        data = wizard.storage.get_step_data(earlier)
        return bool(data and data.get(f"{earlier}-question_0"))

    return condition


def posted(page: str, answer: dict[str, Any]) -> dict[str, list[str]]:
    """What a browser sends for the answer."""
    boxes = {f"{page}-{name}": _typed(value) for name, value in answer.items()}
    return {"application-current_step": [page], **boxes}


def _typed(value: object) -> list[str]:
    match value:
        case None | False:
            return []
        case [str(), *_]:
            return [str(choice) for choice in value]
        case dict() | list():
            return [json.dumps(value)]
    return [str(value)]


def session_data(context: dict[str, Any], step: str) -> dict[str, Any]:
    """The session of a person who has given these answers, and is at this step."""
    answered = {page: posted(page, answer) for page, answer in context.items() if answer}
    stored = {"step": step, "step_data": answered, "step_files": {}, "extra_data": {}}
    return {_SESSION_KEY: stored}


class _Session(SessionBase):
    """Holds its data as JSON text, as every backend does, but signs nothing and has no I/O."""

    def __init__(self, text: bytes) -> None:
        super().__init__("benchmark")
        self._text = text

    def load(self) -> Any:
        return self.serializer().loads(self._text)

    def text(self) -> Any:
        return self.serializer().dumps(dict(self.items()))


def stepping(context: dict[str, Any], page: str, answer: dict[str, Any]) -> Callable[[], str]:
    """A run reads the session, posts the answer, writes the session, and names the next step.

    The response's template is never rendered.
    """
    view, stored = wizard_view(), json.dumps(session_data(context, page)).encode()
    request = HttpRequest()
    request.method, request.POST = "POST", QueryDict(mutable=True)  # type: ignore[assignment]
    for box, values in posted(page, answer).items():
        request.POST.setlist(box, values)

    def run() -> str:
        request.session = session = _Session(stored)
        view(request)
        assert session.text()
        return str(session[_SESSION_KEY]["step"])

    return run
