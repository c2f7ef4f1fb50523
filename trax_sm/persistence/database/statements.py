"""SQL that is written once and rendered for each database.

A statement takes `:name` parameters, and may use the `{macros}` below. Two statements joined by a
semicolon are a chain: they land together or not at all, and give the rows of the second. The first
ends in `returning`, and the second tests `{chained}` to act only if the first changed a row.
Postgres runs a chain as one statement, so a client that stalls never holds a lock. A statement
without parameters that follows a `begin` is no chain, and just shares its round trip.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal, TypeAlias

Dialect: TypeAlias = Literal["postgres", "sqlite"]

_MACROS: dict[Dialect, dict[str, str]] = {
    "postgres": {
        "{now}": "statement_timestamp()",
        "{seconds}": "* interval '1 second'",
        "{chained}": "exists (select from chained)",
    },
    "sqlite": {
        "{now}": "((julianday('now') - 2440587.5) * 86400)",
        "{seconds}": "",
        "{chained}": "changes() > 0",
    },
}
# Quoted text and casts come first, so that nothing inside them is taken for syntax.
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|::|--[^\n]*|:\w+|\{\w+\}|[^'":{;-]+|.""", re.DOTALL)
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


class Statement:
    """SQL for both databases. Call it with its parameters to get a query to yield."""

    __slots__ = ("is_script", "name", "order", "postgres", "reads_only", "sqlite")

    def __init__(self, postgres: str, sqlite: str | None = None, *, name: str = "") -> None:
        self.name = name
        self.sqlite, _ = _render(postgres if sqlite is None else sqlite, "sqlite")
        parts, self.order = _render(postgres, "postgres")
        is_chain = len(parts) == 2 and not parts[0].startswith("begin")
        self.postgres = "with chained as ({}) {}".format(*parts) if is_chain else "; ".join(parts)
        self.is_script = len(parts) > 1 and not is_chain
        self.reads_only = self.postgres.startswith("select")

    def __call__(self, /, **parameters: object) -> "Query":
        return Query(self, parameters)


@dataclass(slots=True)
class Query:
    """The step that runs a statement and gives its rows. Outside a transaction it commits."""

    statement: Statement
    parameters: Mapping[str, object]
    patient: bool = False  # Whether it may outlast the store's `statement_timeout`.


class Statements:
    """A package's `sql/<file>`, with an attribute for each `-- name: attribute` heading in it.

    A statement that differs between the databases has two headings, which end in `(postgres)` and
    `(sqlite)`.
    """

    def __init__(self, file: str, package: str = "trax_sm.persistence") -> None:
        _, *sections = _HEADING.split((files(package) / "sql" / file).read_text("utf-8"))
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
