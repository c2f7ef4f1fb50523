"""Copies titles, hints, labels and messages from the models into the IR's `wording`.

Wording is kept apart from the schemas, so that changing it does not change the schema hash.
"""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import Any, cast, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.annotations import is_union, type_of, unwrap
from trax_sm.authoring.models.fields import blame_field, given_fields, suggest, tag_of, tag_values
from trax_sm.authoring.vocabulary.wording import Box, Labels, Messages
from trax_sm.engine.wording.locales import ENGLISH, PLACEHOLDER, as_text
from trax_sm.engine.wording.messages import MESSAGES
from trax_sm.ir.document import Document
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.journeys import pages_held
from trax_sm.ir.wording import FieldWords, Locale, Template, WordingIr


def add_wording(
    document: Document,
    title: str | None,
    models: Mapping[str, type[BaseModel] | None],
    hints: Mapping[str, str],
    locale: Locale,
) -> None:
    """Adds the machine's title and the wording of each form to the document.

    `models` and `hints` are by the name of a trigger or a page. `locale` is the one that the texts
    are written in.
    """
    forms = {name: words for name, cls in models.items() if cls and (words := words_of_model(cls))}
    for page, hint in hints.items():
        forms.setdefault(page, {})["hint"] = _text(hint, "hint")
    wording: WordingIr = {"forms": forms}
    if title is not None:
        wording["title"] = _text(title, "title")
    if locale is not ENGLISH:
        wording["locale"] = locale
    if any(wording.values()):
        document["wording"] = wording


def add_wording_of_states(document: Document, states: Mapping[str, type[BaseModel]]) -> None:
    """Adds the wording for issues in a state's context. Pages have theirs in their own forms."""
    for state, cls in states.items():
        fields, pages = words_of_model(cls).get("fields", {}), pages_held(document, state)
        own = {name: words for name, words in fields.items() if name not in pages}
        if words := _shown_in_issues({"fields": own}):
            document.setdefault("wording", {"forms": {}}).setdefault("states", {})[state] = words


def _shown_in_issues(words: FieldWords) -> FieldWords:
    """Keeps only what an issue can show. A state's descriptions are private notes, not hints."""
    shown: dict[str, Any] = {key: words.get(key) for key in ("title", "labels", "messages")}
    shown["item"] = _shown_in_issues(words["item"]) if "item" in words else None
    for key, table in (
        ("fields", words.get("fields", {})),
        ("branches", words.get("branches", {})),
    ):
        inside = ((name, _shown_in_issues(each)) for name, each in table.items())
        shown[key] = {name: each for name, each in inside if each}
    return cast(FieldWords, {key: value for key, value in shown.items() if value})


def words_of_model(cls: type[BaseModel]) -> FieldWords:
    """The wording of a model and of its fields, at any depth."""
    words: FieldWords = {}
    if title := cls.model_config.get("title"):
        words["title"] = _text(title, "title")
    for field in given_fields(cls):
        with blame_field(cls, field.name):
            if found := _words(field.info.annotation, [field.info]):
                words.setdefault("fields", {})[field.wire] = found
    return words


def _words(annotation: Any, outer: list[object]) -> FieldWords:
    """The wording of one annotation. `outer` is the metadata of the annotations around it."""
    annotation, metadata = unwrap(annotation)
    marks = list(_flattened([*metadata, *outer]))
    labels = [mark for mark in marks if isinstance(mark, Labels)]
    type_ = type_of(annotation)
    words: FieldWords = {}
    models = [member for member in t.members(type_) if isinstance(member, t.Model)]
    parts = [part for part in get_args(annotation) if part is not type(None)]
    if len(models) > 1:
        words = _of_union(models, marks, labels)
    elif is_union(annotation) and len(parts) == 1:
        return _words(parts[0], marks)
    elif isinstance(type_, t.ListOf | t.Items):
        words = {"item": item} if (item := _words(parts[0], [*labels])) else {}
    elif isinstance(type_, t.Model) and not labels:
        words = words_of_model(type_.cls)
    elif found := _labels(_choices_in(type_), labels):
        words = {"labels": found}
    for mark in marks:
        _apply(mark, words)
    _check_named(words)
    return words


def _flattened(metadata: Iterable[object]) -> Iterator[object]:
    """Yields each marker once, including those inside a `Field(...)`."""
    found: dict[int, object] = {}
    for mark in metadata:
        inside = _flattened(mark.metadata) if isinstance(mark, FieldInfo) else ()
        found |= {id(each): each for each in (*inside, mark)}
    return iter(found.values())


def _of_union(models: list[t.Model], marks: list[object], labels: list[Labels]) -> FieldWords:
    """The wording of a union of models: a label for each tag value, and each branch's fields."""
    named = (getattr(mark, "discriminator", None) for mark in marks)
    tag = tag_of(models, next((name for name in named if name), None))
    if tag is None:
        return {}
    words: FieldWords = {}
    values: list[object] = []
    for model in models:
        branch = words_of_model(model.cls)
        of_tag = branch.get("fields", {}).pop(tag.wire, {})
        for value in tag_values(model, tag):
            values.append(value)
            if label := of_tag.get("labels", {}).get(as_text(value), branch.get("title")):
                words.setdefault("labels", {})[as_text(value)] = label
            if branch.get("fields"):
                words.setdefault("branches", {})[as_text(value)] = {"fields": branch["fields"]}
    if given := _labels(values, labels):
        words["labels"] = words.get("labels", {}) | given
    return words


def _choices_in(type_: t.Type) -> list[object]:
    members = t.members(type_)
    exact = [member.value for member in members if isinstance(member, t.Exactly)]
    return [True, False, *exact] if t.BOOL in members else exact


def _labels(choices: list[object], marks: list[Labels]) -> dict[str, str]:
    """Each choice's label: from `Labels`, or else from an enum's own `label`, as Django's have."""
    known = {_box_text(choice): choice for choice in choices}
    labels = {
        text: label
        for text, choice in known.items()
        if isinstance(choice, Enum) and isinstance(label := getattr(choice, "label", None), str)
    }
    for choice, label in (pair for mark in marks for pair in mark.labels.items()):
        if _box_text(choice) not in known:
            remedy = suggest(str(choice), known) if known else "Put Labels on a Literal or an Enum."
            raise DefinitionError(f"Labels names {choice!r}, which is not a choice here.", remedy)
        labels[_box_text(choice)] = _text(label, "label")
    return labels


def _box_text(choice: object) -> str:
    """A choice as the text that a form posts for it."""
    value = choice.value if isinstance(choice, Enum) else choice
    return as_text(value) if isinstance(value, str | int) else repr(value)


def _apply(mark: object, words: FieldWords) -> None:
    """Adds what one marker says to `words`."""
    if isinstance(mark, FieldInfo):
        if mark.title is not None:
            words["title"] = _text(mark.title, "title")
        if mark.description is not None:
            words["hint"] = _text(mark.description, "description")
    elif isinstance(mark, Messages):
        own = {code: _template(code, message) for code, message in mark.by_code.items()}
        words["messages"] = words.get("messages", {}) | own
    elif isinstance(mark, Box):
        if mark.autocomplete is not None:
            words["autocomplete"] = _text(mark.autocomplete, "autocomplete")
        if mark.multiline is not None:
            words["multiline"] = bool(mark.multiline)


def _template(code: str, message: object) -> Template:
    """Checks a field's own message for an issue code, and returns it as a template."""
    ours = [text for key, text in MESSAGES.items() if key.partition(".")[0] == code]
    if not ours:
        codes = dict.fromkeys(key.partition(".")[0] for key in MESSAGES)
        raise DefinitionError(f"no issue at a field has the code {code}.", suggest(code, codes))
    pair = message if isinstance(message, tuple) and len(message) == 2 else (message,)
    forms = [_text(form, "message") for form in pair]
    allowed = {"field", *(name for name in ("limit", "choices") if name in placeholders(ours[0]))}
    if unknown := placeholders(forms) - allowed:
        problem = f"the message for {code} has nothing to put in place of {{{min(unknown)}}}."
        raise DefinitionError(problem, suggest(min(unknown), sorted(allowed)))
    return forms if len(forms) == 2 else forms[0]


def _check_named(words: FieldWords) -> None:
    """Refuses a message that uses `{field}` on a field with no title."""
    templates = words.get("messages", {}).values()
    if "title" not in words and any("field" in placeholders(each) for each in templates):
        problem = "its message has {field}, but it has no title to put there."
        raise DefinitionError(problem, 'Give it one, as in Field(title="Postcode").')


def placeholders(template: Template) -> set[str]:
    """The names in braces in a message, or in any of its plural forms."""
    return set(PLACEHOLDER.findall(template if isinstance(template, str) else " ".join(template)))


def _text(text: object, noun: str) -> str:
    if not isinstance(text, str):
        remedy = "Give the source text as a str. `trax-sm messages` finds it for translation."
        raise DefinitionError(f"its {noun} is a {type(text).__name__}, not a str.", remedy)
    return text
