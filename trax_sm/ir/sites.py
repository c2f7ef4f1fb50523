"""Lists each place in a document that holds a schema or an expression, so it can be rewritten."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from trax_sm.ir.document import Document
from trax_sm.ir.journeys import journeys_of
from trax_sm.ir.schemas import Schema, subschemas
from trax_sm.ir.values import Path


class DocumentSite(NamedTuple):
    """One place in a document. `owner` is the dict that holds it, under the last key of `path`."""

    owner: Any
    path: Path

    @property
    def value(self) -> Any:
        return self.owner[self.path[-1]]

    def replace(self, value: object) -> None:
        self.owner[self.path[-1]] = value


def root_schema_sites(document: Document) -> Iterator[DocumentSite]:
    """The schemas of contexts, inputs and requests."""
    yield from (DocumentSite(document["states"], ("states", name)) for name in document["states"])
    yield from (
        DocumentSite(document["triggers"], ("triggers", name)) for name in document["triggers"]
    )
    for at, edge in enumerate(document["edges"]):
        if "effect" in edge and "request" in edge["effect"]:
            yield DocumentSite(edge["effect"], ("edges", at, "effect", "request"))
    for at, step in enumerate(document["migrations"]):
        for name, move in step["states"].items():
            yield DocumentSite(move, ("migrations", at, "states", name, "schema"))


def expression_sites(document: Document) -> Iterator[DocumentSite]:
    """All expressions but the bodies of the document's `functions`."""
    for name, schema in document["$defs"].items():
        yield from _in_schema(schema, ("$defs", name))
    for site in root_schema_sites(document):
        yield from _in_schema(site.value, site.path)
    for state, sections in journeys_of(document).items():
        for at, section in enumerate(sections):
            path: Path = ("journeys", state, at)
            yield from _if_present(section, "when", path)
            for position, page in enumerate(section["pages"]):
                yield from _if_present(page, "when", (*path, "pages", position))
                yield from _in_rules(page, "checks", (*path, "pages", position))
    for at, edge in enumerate(document["edges"]):
        yield from _in_rules(edge, "guards", ("edges", at))
        yield DocumentSite(edge, ("edges", at, "context"))
        yield from _if_present(edge.get("timer", {}), "at", ("edges", at, "timer"))
    for at, step in enumerate(document["migrations"]):
        for name, move in step["states"].items():
            yield DocumentSite(move, ("migrations", at, "states", name, "context"))


def _in_schema(schema: Schema, path: Path) -> Iterator[DocumentSite]:
    yield from _if_present(schema, "derived", path)
    yield from _in_rules(schema, "invariants", path)
    for steps, inner in subschemas(schema):
        yield from _in_schema(inner, (*path, *steps))


def _in_rules(owner: Any, key: str, path: Path) -> Iterator[DocumentSite]:
    for position, rule in enumerate(owner.get(key, ())):
        yield DocumentSite(rule, (*path, key, position, "test"))


def _if_present(owner: Any, key: str, path: Path) -> Iterator[DocumentSite]:
    if key in owner:
        yield DocumentSite(owner, (*path, key))
