"""The form of one trigger: its fields, and what reading it needs to know of the machine."""

from dataclasses import dataclass

from trax_sm.engine.forms.fields import Field
from trax_sm.engine.results import Issue
from trax_sm.engine.wording.locales import ENGLISH
from trax_sm.engine.wording.messages import in_locale, new_issue
from trax_sm.ir.document import Document
from trax_sm.ir.journeys import journeys_of, pages_of, trigger_schemas
from trax_sm.ir.schemas import NO_FIELDS, Schema
from trax_sm.ir.values import Json
from trax_sm.ir.wording import Locale, Words


@dataclass(frozen=True, slots=True)
class Form:
    root: Field
    locale: Locale  # That of the source text.
    zone: str | None

    def worded(self, issue: Issue, input: Json) -> Issue:
        """An issue of `input`, in the words of the field that it is at."""
        field = self.root.at(issue.path, input) if issue.code != "invariant" else None
        holder = self.root.at(issue.path[:-1], input)
        if holder and holder.kind == "upload":  # A person can mend no part of a reference.
            field, issue = holder, new_issue(issue.path[:-1], "reference.upload")
        elif field and field.kind == "upload":
            issue = new_issue(issue.path, "required.upload")
        return field.worded(issue, self.locale) if field else in_locale(issue, self.locale)


def source_locale(document: Document) -> Locale:
    return document["wording"].get("locale", ENGLISH) if "wording" in document else ENGLISH


def forms_of(document: Document) -> dict[str, Form]:
    words = document["wording"]["forms"] if "wording" in document else {}
    titles: dict[str, Words] = {
        page["name"]: {"title": page["title"]}
        for state in journeys_of(document)
        for _, page in pages_of(document, state)
    }
    return {
        name: Form(
            Field(name, schema, words.get(name, {}) | titles.get(name, {}), document["$defs"]),
            source_locale(document),
            document.get("zone"),
        )
        for name, schema in _form_schemas(document).items()
    }


def _form_schemas(document: Document) -> dict[str, Schema]:
    """What a person gives with each trigger: its input, or the request of its first effect."""
    return trigger_schemas(document) | {
        edge["trigger"]: edge["effect"].get("request", NO_FIELDS)
        for edge in reversed(document["edges"])
        if "effect" in edge
    }
