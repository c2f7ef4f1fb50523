"""Presents a schema and its wording as a tree of form fields, each of one kind, such as "date"."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias, cast

from trax_sm.engine.results import Issue
from trax_sm.engine.wording.locales import as_text
from trax_sm.engine.wording.messages import MESSAGES, NO, YES, in_locale
from trax_sm.ir.schemas import Definitions, Schema, fields_of, resolve, types_of
from trax_sm.ir.values import Json
from trax_sm.ir.wording import FieldWords, Locale

Kind: TypeAlias = Literal[
    "text",
    "email",
    "url",
    "phone",
    "uuid",
    "integer",
    "number",
    "money",
    "date",
    "time",
    "date-time",
    "boolean",
    "choice",
    "choices",
    "list",
    "group",
    "union",
    "upload",
    "json",
]

_MOST_CHOICES_NAMED = 10  # With more choices than this, a message does not list them.
_AMOUNT_LIMITS = {"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"}


class Option(NamedTuple):
    """One of a field's choices. In a union, `branch` is the group of fields that it opens."""

    value: Json
    label: str
    branch: "FormField | None" = None


class FormField:
    """One question, or a group or list of questions.

    Its parts are worked out when they are first needed, so that loading a machine stays quick.

    Attributes:
        written: The field's schema as the IR has it, with any default.
        schema: That schema with its reference resolved, and without a branch for null.
        tag: In a union, the name of the field that picks the branch.
    """

    def __init__(
        self, name: str, written: Schema, words: FieldWords, definitions: Definitions
    ) -> None:
        self.name = name
        self.written = written
        self.words = words
        self._definitions = definitions
        whole = resolve(written, definitions)
        branches = [resolve(each, definitions) for each in whole.get("anyOf", [whole])]
        self.is_nullable = any(map(_allows_null, branches))
        self._branches = [each for each in branches if types_of(each) != ["null"]]
        self.schema = self._branches[0] if len(self._branches) == 1 else whole
        self.tag: str = whole.get("discriminator", "")

    @cached_property
    def kind(self) -> Kind:
        """How the field is drawn and read. docs/ir-forms.md has these rules as a table."""
        schema = self.schema
        if self.tag and "anyOf" in schema and all(b["type"] == "object" for b in self._branches):
            return "union"
        types = [name for name in types_of(schema) if name != "null"]
        if types == ["boolean"] and "enum" not in schema:
            # One box cannot show three answers, nor two that have labels of their own.
            return "choice" if self.is_nullable or "labels" in self.words else "boolean"
        if "const" in schema or "enum" in schema:
            return "choice"
        match types:
            case ["string"]:
                return cast(Kind, schema.get("format", "text"))
            case ["integer"]:
                return "money" if "money" in schema else "integer"
            case ["number"]:
                return "number"
            case ["array"]:
                return "choices" if self.item.kind == "choice" else "list"
            case ["object"] if "upload" in schema:
                return "upload"
            case ["object"] if schema.get("additionalProperties") is False:
                return "group"
        return "json"

    @property
    def money(self) -> tuple[str, int]:
        """The currency, and its number of decimals."""
        return self.schema["money"]["currency"], self.schema["money"]["digits"]

    @property
    def max_bytes(self) -> int:
        """The largest file that an upload field takes."""
        return int(self.schema["upload"]["maxBytes"])

    @property
    def label(self) -> str:
        """The title, or else one made from the name."""
        spaced = self.name.replace("_", " ").strip()
        return self.words.get("title", spaced[:1].upper() + spaced[1:])

    @property
    def is_required(self) -> bool:
        """Whether a person who leaves the field blank is refused."""
        if self.kind == "boolean":
            return self.schema.get("const") is True
        if self.is_nullable or "default" in self.written:
            return False
        if self.kind == "group":
            return any(field.is_required for field in self.fields)
        return self.kind not in ("list", "choices") or self.schema.get("minItems", 0) > 0

    @cached_property
    def fields(self) -> list["FormField"]:
        """The fields of a group that a person answers, which are all but the derived ones."""
        words = self.words.get("fields", {})
        return [
            FormField(name, written, words.get(name, {}), self._definitions)
            for name, written in fields_of(self.schema).items()
            if "derived" not in written
        ]

    @cached_property
    def item(self) -> "FormField":
        """The field for each row of a list."""
        words = self.words.get("item", {})
        if "title" in self.words:
            words = {"title": self.words["title"], **words}
        return FormField(self.name, self.schema.get("items", {}), words, self._definitions)

    @cached_property
    def options(self) -> list[Option]:
        """The choices of a field that has any, in declared order."""
        if self.kind == "choices":
            return self.item.options
        if self.kind == "union":
            return [
                Option(value, self._label_of(value), self._branch(branch, value))
                for branch in self._branches
                for value in _values_of(resolve(branch["properties"][self.tag], self._definitions))
            ]
        values = _values_of(self.schema) if self.kind in ("choice", "boolean") else []
        return [Option(value, self._label_of(value)) for value in values if value is not None]

    @cached_property
    def values(self) -> list[Json]:
        return [option.value for option in self.options]

    @cached_property
    def _options_by_text(self) -> dict[str, list[Option]]:
        by_text: dict[str, list[Option]] = {}
        for option in self.options:
            by_text.setdefault(as_text(option.value), []).append(option)
        return by_text

    def _label_of(self, value: Json) -> str:
        plain = YES if value is True else NO if value is False else as_text(value)
        return self.words.get("labels", {}).get(as_text(value), plain)

    def _branch(self, schema: Schema, value: Json) -> "FormField":
        words = self.words.get("branches", {}).get(as_text(value), {})
        branch = FormField(self.name, schema, words, self._definitions)
        branch.fields = [field for field in branch.fields if field.name != self.tag]
        return branch

    def option_for(self, value: Json) -> Option | None:
        """The choice with this value, or else the one that a box would hold as this text."""
        same = self._options_by_text.get(as_text(value), [])
        return next((each for each in same if each.value == value), same[0] if same else None)

    def at(self, path: Sequence[str | int], value: Json) -> "FormField | None":
        """The field that a path into `value` leads to. A union's tag stands for the union."""
        if not path or (self.kind == "union" and path[0] == self.tag):
            return self
        step, *rest = path
        if isinstance(step, int):
            return self.item.at(rest, value[step]) if "array" in types_of(self.schema) else None
        if self.kind == "union":
            option = self.option_for(value[self.tag])
            return option.branch.at(path, value) if option and option.branch else None
        found = (field for field in self.fields if field.name == step)
        return next((field.at(rest, value.get(step)) for field in found), None)

    def worded(self, issue: Issue, locale: Locale) -> Issue:
        """Rewrites one of our own issues with this field's title, labels and own message."""
        params, code = dict(issue.params), issue.code
        if "title" in self.words:
            params["field"] = self.words["title"]
        if "choices" in params:
            params["labels"] = [self._label_of(value) for value in params["choices"]]
        if self.kind == "money" and code in _AMOUNT_LIMITS:
            params["currency"], params["decimals"] = self.money
        template = issue.template
        if self.kind == "boolean" and code == "const" and self.is_required:
            template = MESSAGES["const.tick"]
        elif code == "enum" and len(self.options) > _MOST_CHOICES_NAMED:
            template = MESSAGES["required.choice"]
        elif self.options:
            template = MESSAGES.get(f"{code}.choice", template)
        if own := self.words.get("messages", {}).get(code):
            template = own
            if "{field}" not in str(own):  # The author's message needs no title before it.
                params.pop("field", None)
        return in_locale(replace(issue, params=params, template=template), locale)


def _values_of(schema: Schema) -> list[Json]:
    return [schema["const"]] if "const" in schema else schema.get("enum", [True, False])


def _allows_null(schema: Schema) -> bool:
    if "const" in schema or "enum" in schema:
        return None in _values_of(schema)
    return "type" not in schema or "null" in types_of(schema)
