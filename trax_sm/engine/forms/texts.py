"""Lists the texts that a person may be shown: the engine's own, and those of a machine.

Catalogues for translators are made from these lists, and so are the browser's locale files.
"""

from collections.abc import Iterator
from typing import NamedTuple

from trax_sm.engine.forms.descriptions import PART_LABELS
from trax_sm.engine.forms.fields import FormField
from trax_sm.engine.forms.form import amounts_of, forms_of, server_only_triggers
from trax_sm.engine.wording.messages import FILE_MESSAGES, MESSAGES, NAMED, NO, YES
from trax_sm.ir.document import Document
from trax_sm.ir.journeys import OFF_PATH_MESSAGE, journeys_of
from trax_sm.ir.schemas import reachable
from trax_sm.ir.sites import root_schema_sites
from trax_sm.ir.wording import FieldWords, Template

_RELOAD = "This page is out of date. Reload it."
_TRY_AGAIN = "We could not reach the service. Try again."
_FAULT = "Something went wrong, and this was not saved."
_NOT_POSSIBLE = "That is not possible at this step."

# In English a refusal has a message for its own cause. Other languages have one for its code.
REFUSALS = {
    "no-transition": _NOT_POSSIBLE,
    "unauthenticated": "Sign in to continue.",
    "too-large": "That is too much to save. Make it shorter.",
    "not-found": "This could not be found. Start again.",
    "effect-in-progress": "This is still being processed. Wait a moment.",
    "conflict": "This was changed somewhere else. Check it, and try again.",
    "draft-committed": "This has been submitted, and cannot be changed.",
    **dict.fromkeys(
        ("schema-mismatch", "version-mismatch", "owner-mismatch", "forbidden"), _RELOAD
    ),
    **dict.fromkeys(("unavailable", "delivery-failed", "transport-error", "not-sent"), _TRY_AGAIN),
    **dict.fromkeys(("malformed", "internal-error", "unknown-machine", "unknown-state"), _FAULT),
    **dict.fromkeys(("effect-bound", "server-only", "state-reserved"), _NOT_POSSIBLE),
    **dict.fromkeys(("save-not-allowed", "request-id-reused"), _FAULT),
}


class SourceText(NamedTuple):
    """A text in its source language, with a note that tells a translator where it is shown."""

    template: Template
    note: str

    @property
    def key(self) -> str:
        """What a locale files the translation under: the text, or its singular form."""
        return self.template if isinstance(self.template, str) else self.template[0]


def engine_texts() -> list[SourceText]:
    """The built-in texts that an engine may show, in the browser or on the server."""
    return [
        *(SourceText(template, f"The issue {key}") for key, template in MESSAGES.items()),
        *(SourceText(template, f"The issue {key}") for key, template in FILE_MESSAGES.items()),
        SourceText(NAMED, "A message, after the title of its field"),
        *(SourceText(label, "A label") for label in (YES, NO, *PART_LABELS.values())),
        SourceText(OFF_PATH_MESSAGE, "A page that is off the path"),
        *(SourceText(text, f"The refusal {code}") for code, text in REFUSALS.items()),
    ]


def machine_texts(document: Document) -> list[SourceText]:
    """The texts of an expanded document, roughly in the order in which a person meets them."""
    return [source for source in _all_texts(document) if source.key]


def _all_texts(document: Document) -> Iterator[SourceText]:
    if "wording" in document:
        yield SourceText(document["wording"].get("title", ""), "Title of the whole form")
    forms = forms_of(document)
    for sections in journeys_of(document).values():
        for section in sections:
            yield SourceText(section["title"], f"Title of the section {section['name']}")
            for page in section["pages"]:
                yield from _of_field(forms.pop(page["name"]).root, page["name"])
                for rule in page.get("checks", ()):
                    yield SourceText(rule["message"], f"A check of {page['name']}")
    server_only = server_only_triggers(document)
    for name, form in forms.items():
        yield from (
            _of_words(form.root.words, name) if name in server_only else _of_field(form.root, name)
        )
    if "wording" in document:
        for state, words in document["wording"].get("states", {}).items():
            yield from _of_words(words, state)
    for state in document["states"] if journeys_of(document) else ():
        for amount in amounts_of(document, state):
            yield SourceText(amount.label, f"Title of {state}.{amount.name}")
    for edge in document["edges"]:
        for rule in edge["guards"]:
            yield SourceText(rule["message"], f"A guard of {edge['trigger']}")
    for site in root_schema_sites(document):
        if site.path[0] != "migrations":
            for schema in reachable(site.value, document["$defs"]):
                for rule in schema.get("invariants", ()):
                    yield SourceText(rule["message"], "An invariant")


def _of_words(words: FieldWords, place: str) -> Iterator[SourceText]:
    """Lists only what the author wrote. No form shows these fields, so they need no labels."""
    yield SourceText(words.get("title", ""), f"Title of {place}")
    yield SourceText(words.get("hint", ""), f"Hint of {place}")
    for label in words.get("labels", {}).values():
        yield SourceText(label, f"A choice of {place}")
    for code, template in words.get("messages", {}).items():
        yield SourceText(template, f"Message of {place} for {code}")
    if "item" in words:
        yield from _of_words(words["item"], place)
    for name, inner in (*words.get("fields", {}).items(), *words.get("branches", {}).items()):
        yield from _of_words(inner, f"{place}.{name}")


def _of_field(field: FormField, place: str) -> Iterator[SourceText]:
    yield SourceText(field.label, f"Title of {place}")
    yield SourceText(field.words.get("hint", ""), f"Hint of {place}")
    for code, template in field.words.get("messages", {}).items():
        yield SourceText(template, f"Message of {place} for {code}")
    if field.kind in ("list", "choices"):
        yield from _of_field(field.item, place)
        return
    for option in field.options:
        if option.label not in (YES, NO) and not option.label.isdigit():
            yield SourceText(option.label, f"A choice of {place}")
    groups = [field] if field.kind == "group" else [each.branch for each in field.options]
    for inner in (inner for group in groups if group for inner in group.fields):
        yield from _of_field(inner, f"{place}.{inner.name}")
