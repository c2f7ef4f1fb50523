"""SQL that is written once, and rendered for both Postgres and SQLite.

A statement takes `:name` parameters, and may use the `{macros}` below.

Several statements joined by semicolons are a *chain*, and each is a *link*. A chain is atomic, and
returns the rows of its last link. A link that selects, or that ends in `returning`, is a
*condition*. Later links say `where {chained}`, and so act only if the latest condition found a row.
That is how a compare-and-swap takes a history entry and jobs along with it.

Postgres runs a chain as a single statement, so a client that stalls never holds a lock.

Statements that start with `begin` are a *script* and not a chain. They take no parameters, and only
share a round trip.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple, TypeAlias

Dialect: TypeAlias = Literal["postgres", "sqlite"]

_MACROS: dict[Dialect, dict[str, str]] = {
    "postgres": {
        "{now}": "statement_timestamp()",
        "{seconds}": "* interval '1 second'",
        "{for_update}": "for update",
        "{json_texts}": "json_array_elements_text",
        "{skip_locked}": "for update skip locked",
    },
    "sqlite": {
        "{now}": "((julianday('now') - 2440587.5) * 86400)",
        "{seconds}": "",
        "{for_update}": "",
        "{json_texts}": "json_each",
        "{skip_locked}": "",
        # SQLite runs the links one by one, and stops at a condition that finds no row.
        "{chained}": "true",
    },
}
# Quoted text and casts come first, so that nothing inside them is taken for syntax.
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|::|--[^\n]*|:\w+|\{\w+\}|[^'":{;-]+|.""", re.DOTALL)
_CONDITION = re.compile(r"^select\b|\breturning\b")
_HEADING = re.compile(r"^-- name: (\w+)(?: \((postgres|sqlite)\))?$", re.MULTILINE)


def split(script: str) -> list[str]:
    """The statements of a script, without its comments."""
    statements = [""]
    for token in _TOKEN.findall(script):
        if token == ";":
            statements.append("")
        elif not token.startswith("--"):
            statements[-1] += token
    return [statement.strip() for statement in statements if statement.strip()]


def _render(script: str, dialect: Dialect) -> tuple[list[str], tuple[str, ...]]:
    """The script's statements in the driver's own syntax, and its parameters in order."""
    numbers: dict[str, int] = {}

    def translate(match: re.Match[str]) -> str:
        token = match[0]
        if dialect == "postgres" and token[0] == ":" and token != "::":
            return f"${numbers.setdefault(token[1:], len(numbers) + 1)}"
        return _MACROS[dialect].get(token, token)

    return [_TOKEN.sub(translate, part) for part in split(script)], tuple(numbers)


def _as_one(links: list[str]) -> str:
    """Render a chain as a single Postgres statement, with a `with` clause for the earlier links."""
    texts, condition = [], "true"
    for number, link in enumerate(links):
        texts.append(link.replace("{chained}", condition))
        if _CONDITION.search(link):
            condition = f"exists (select from link_{number})"
    *earlier, last = texts
    named = ", ".join(f"link_{number} as ({text})" for number, text in enumerate(earlier))
    return f"with {named} {last}" if earlier else last


class SqlText(NamedTuple):
    """A statement's SQL for each database, before its parameters and macros are rendered."""

    postgres: str
    sqlite: str


class Statement:
    """SQL for both databases. Call it with its parameters to get a query to yield."""

    __slots__ = ("is_script", "name", "order", "postgres", "reads_only", "source", "sqlite")

    def __init__(self, postgres: str, sqlite: str | None = None, *, name: str = "") -> None:
        self.name = name
        texts = (postgres, postgres if sqlite is None else sqlite)
        self.source = SqlText(*(";".join(split(text)) for text in texts))
        self.sqlite, _ = _render(self.source.sqlite, "sqlite")
        parts, self.order = _render(self.source.postgres, "postgres")
        self.is_script = len(parts) > 1 and parts[0].startswith("begin")
        self.postgres = "; ".join(parts) if self.is_script else _as_one(parts)
        self.reads_only = self.postgres.startswith("select")

    @classmethod
    def verbatim(cls, text: str) -> "Statement":
        """A definition that was read from SQLite's own schema, to be run exactly as it is.

        A trigger's definition holds semicolons, and must not be split into a chain.
        """
        statement = cls("select 1")
        statement.sqlite = [text]
        return statement

    def __call__(self, /, **parameters: object) -> "Query":
        return Query(self, parameters)


@dataclass(slots=True)
class Query:
    """The step that runs a statement and returns its rows. Outside a transaction it commits."""

    statement: Statement
    parameters: Mapping[str, object]
    patient: bool = False  # Whether it may outlast the store's `statement_timeout`.


def chain(*links: Query) -> Query:
    """Join the queries into one atomic chain. A parameter that one gives is seen by all."""
    parameters: dict[str, object] = {}
    for link in links:
        parameters.update(link.parameters)
    return Query(_chained(*(link.statement for link in links)), parameters)


@cache
def _chained(*links: Statement) -> Statement:
    postgres, sqlite = zip(*(link.source for link in links), strict=True)
    return Statement(
        ";".join(postgres), ";".join(sqlite), name=" ".join(each.name for each in links)
    )


class Statements:
    """The statements in a package's `sql/<file>`. The heading `-- name: x` makes the attribute `x`.

    A statement that differs between the databases has two headings, which end in `(postgres)` and
    `(sqlite)`. Each keyword in `fragments` is SQL that replaces `{that_keyword}` in the file.
    """

    def __init__(self, file: str, package: str = "trax_sm.persistence", **fragments: str) -> None:
        script = (files(package) / "sql" / file).read_text("utf-8")
        for name, fragment in fragments.items():
            script = script.replace(f"{{{name}}}", fragment)
        _, *sections = _HEADING.split(script)
        texts: dict[str, dict[str, str]] = {}
        for name, dialect, text in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
            texts.setdefault(name, {})[dialect or "postgres"] = text
        self._by_name = {name: Statement(**text, name=name) for name, text in texts.items()}

    def __getattr__(self, name: str) -> Statement:
        try:
            statement = self._by_name[name]
        except KeyError:
            raise AttributeError(f"No statement is named {name}.") from None
        setattr(self, name, statement)  # Later look-ups then skip this method.
        return statement
