"""Helpers that read a document's journeys: their pages, models, and the edges that pages imply."""

from collections.abc import Iterator

from trax_sm.ir.document import Document, EdgeIr, PageIr, RuleIr, SectionIr
from trax_sm.ir.expressions import Expression
from trax_sm.ir.schemas import Schema, resolve

OFF_PATH_MESSAGE = "This page is not needed, given the earlier answers."


def journeys_of(document: Document) -> dict[str, list[SectionIr]]:
    """The sections of each journey, by the name of its state."""
    return document.get("journeys", {})


def pages_of(document: Document, state: str) -> Iterator[tuple[SectionIr, PageIr]]:
    """Each page of the state with its section, in declared order. Most states have none."""
    for section in journeys_of(document).get(state, ()):
        for page in section["pages"]:
            yield section, page


def conditions_of(section: SectionIr, page: PageIr) -> list[Expression]:
    """What must hold for the page to be on the path."""
    return [each["when"] for each in (section, page) if "when" in each]


def page_schema(document: Document, state: str, page: str) -> Schema:
    """The page's model: its field in the state, without the None that means "unanswered"."""
    return resolve(document["states"][state]["properties"][page]["anyOf"][0], document["$defs"])


def page_schemas(document: Document) -> dict[str, Schema]:
    """The model of every page, in all of the document's journeys."""
    return {
        page["name"]: page_schema(document, state, page["name"])
        for state in journeys_of(document)
        for _, page in pages_of(document, state)
    }


def trigger_schemas(document: Document) -> dict[str, Schema]:
    """The input of every trigger. A page's name is a trigger too."""
    return page_schemas(document) | document["triggers"]


def page_edge(state: str, section: SectionIr, page: PageIr) -> EdgeIr:
    """The edge that answering a page amounts to. It is never written to a document."""
    on_path: list[RuleIr] = [
        {"test": condition, "message": OFF_PATH_MESSAGE, "decisive": True}
        for condition in conditions_of(section, page)
    ]
    return {
        "from": state,
        "trigger": page["name"],
        "to": state,
        "guards": [*on_path, *page.get("checks", ())],
        "context": ["merge", ["var", "context"], ["object", {page["name"]: ["var", "input"]}]],
    }


def pages_held(document: Document, state: str) -> list[str]:
    """The state's fields that hold the answer to a page: they have its name and its model."""
    definitions, models = document["$defs"], page_schemas(document)
    return [
        name
        for name, field in document["states"][state].get("properties", {}).items()
        if name in models and resolve(field.get("anyOf", [field])[0], definitions) == models[name]
    ]
