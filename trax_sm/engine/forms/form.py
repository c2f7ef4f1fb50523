"""The form of one trigger: its fields, and what reading it needs to know of the machine."""

from dataclasses import dataclass, replace

from trax_sm.engine.forms.fields import FormField
from trax_sm.engine.results import Issue
from trax_sm.engine.wording.locales import ENGLISH
from trax_sm.engine.wording.messages import in_locale, new_issue
from trax_sm.ir.document import Document
from trax_sm.ir.journeys import journeys_of, pages_of, trigger_schemas
from trax_sm.ir.schemas import NO_FIELDS, Schema, fields_of
from trax_sm.ir.values import Json, Path
from trax_sm.ir.wording import FieldWords, Locale


@dataclass(frozen=True, slots=True)
class Form:
    """The fields of one trigger or state, with what is needed to word their issues."""

    root: FormField
    locale: Locale  # The language that the machine was written in.
    zone: str | None

    def worded(self, issue: Issue, value: Json) -> Issue:
        """Rewrites an issue of `value` with the title, labels and messages of its field."""
        field = self._field_of(issue, issue.path, value)
        if self.zone and field and field.kind == "date-time" and "limit" in issue.params:
            issue = replace(issue, params={**issue.params, "zone": self.zone})
        return field.worded(issue, self.locale) if field else in_locale(issue, self.locale)

    def worded_as_entered(self, issue: Issue, input: Json) -> Issue:
        """As `worded`, but an issue inside a file's reference is reported for the whole file."""
        if _is_upload(self._field_of(issue, issue.path[:-1], input)):
            issue = new_issue(issue.path[:-1], "reference.upload")
        elif _is_upload(self._field_of(issue, issue.path, input)):
            issue = new_issue(issue.path, "required.upload")
        return self.worded(issue, input)

    def _field_of(self, issue: Issue, path: Path, value: Json) -> FormField | None:
        """An invariant gets no field: it has its own message, and its path may lead to no value."""
        return None if issue.code == "invariant" else self.root.at(path, value)


def _is_upload(field: FormField | None) -> bool:
    return field is not None and field.kind == "upload"


def source_locale(document: Document) -> Locale:
    """The locale of the language that the machine was written in."""
    return document["wording"].get("locale", ENGLISH) if "wording" in document else ENGLISH


def forms_of(document: Document) -> dict[str, Form]:
    """The form of every trigger and page, by name."""
    words = document["wording"]["forms"] if "wording" in document else {}
    titles: dict[str, FieldWords] = {
        page["name"]: {"title": page["title"]}
        for state in journeys_of(document)
        for _, page in pages_of(document, state)
    }
    return {
        name: Form(
            FormField(name, schema, words.get(name, {}) | titles.get(name, {}), document["$defs"]),
            source_locale(document),
            document.get("zone"),
        )
        for name, schema in _form_schemas(document).items()
    }


def server_only_triggers(document: Document) -> set[str]:
    """The triggers that no client may send from any state."""
    edges = document["edges"]
    return {e["trigger"] for e in edges} - {e["trigger"] for e in edges if not e.get("serverOnly")}


def form_of_state(document: Document, state: str) -> Form:
    """A state's fields as a form. Nobody fills it in: it only words the issues of a context."""
    words = document["wording"].get("states", {}) if "wording" in document else {}
    root = FormField(state, document["states"][state], words.get(state, {}), document["$defs"])
    return Form(root, source_locale(document), document.get("zone"))


def amounts_of(document: Document, state: str) -> list[FormField]:
    """A state's own fields that hold money, derived ones included, for the pages to show."""
    root = form_of_state(document, state).root
    words = root.words.get("fields", {})
    fields = (
        FormField(name, written, words.get(name, {}), document["$defs"])
        for name, written in fields_of(root.schema).items()
    )
    return [field for field in fields if field.kind == "money"]


def _form_schemas(document: Document) -> dict[str, Schema]:
    """What a person gives with each trigger: its input, or the request of its first effect."""
    return trigger_schemas(document) | {
        edge["trigger"]: edge["effect"].get("request", NO_FIELDS)
        for edge in reversed(document["edges"])
        if "effect" in edge
    }
