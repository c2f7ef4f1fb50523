"""Checks a document's journeys, and the edges, submissions and migrations that refer to them."""

from collections.abc import Container, Set

from trax_sm.ir.document import Document, PageIr, SectionIr
from trax_sm.ir.errors import IrError
from trax_sm.ir.expression_checks import check_expression
from trax_sm.ir.expressions import EDGE_VARIABLES, Expression, fields_read
from trax_sm.ir.journeys import journeys_of, page_schema, pages_of
from trax_sm.ir.schemas import Schema, fields_of, resolve
from trax_sm.ir.values import Path


def check_journeys(document: Document) -> None:
    models: dict[str, Schema] = {}
    for state in journeys_of(document):
        _check_journey(document, state, models)
    _check_submissions(document)
    for at, edge in enumerate(document["edges"]):
        if edge.get("whenComplete") and edge["from"] not in journeys_of(document):
            problem = f"{edge['from']} is not a journey, so it is never complete."
            remedy = f"Declare flow.journey({edge['from']}), or use .when(...)."
            raise IrError(("edges", at, "whenComplete"), problem, remedy)
    for at, step in enumerate(document["migrations"]):
        if both := step["states"].keys() & step.get("reopens", {}):
            problem = f"this step both moves and reopens {min(both)}."
            raise IrError(("migrations", at, "reopens", min(both)), problem, "Keep one of the two.")


def _check_journey(document: Document, state: str, models: dict[str, Schema]) -> None:
    """`models` collects each page's model, since journeys that share a page must agree on it."""
    path = ("journeys", state)
    if state not in document["states"]:
        raise IrError(path, f"{state!r} is not a declared state.")
    if state in document["committed"]:
        remedy = "Commit a subclass of it, which an edge with .when_complete() leads to."
        raise IrError(path, f"{state} is committed, so its pages could not change.", remedy)

    fields = fields_of(document["states"][state])
    pages = {page["name"] for _, page in pages_of(document, state)}
    derived = {name for name, field in fields.items() if "derived" in field}
    hidden = pages | derived  # What may not be read. Each page is removed once it is declared.
    sections: set[str] = set()
    for at, section in enumerate(document["journeys"][state]):
        if section["name"] in sections:
            problem = f"there are two sections named {section['name']!r}."
            raise IrError((*path, at, "name"), problem, "Rename one.")
        sections.add(section["name"])
        _check_condition(section, hidden, pages, (*path, at))
        for position, page in enumerate(section["pages"]):
            here = (*path, at, "pages", position)
            _check_page_field(document, state, page["name"], models, (*here, "name"))
            if page["name"] not in hidden:
                problem = f"the page {page['name']!r} is declared twice."
                raise IrError((*here, "name"), problem, "Give each page a field of its own.")
            _check_condition(page, hidden, pages, here)
            for number, rule in enumerate(page.get("checks", ())):
                test_path = (*here, "checks", number, "test")
                check_expression(rule["test"], frozenset(EDGE_VARIABLES), test_path)
                _check_reads(rule["test"], hidden, pages, test_path)
            hidden.remove(page["name"])


def _check_page_field(
    document: Document, state: str, page: str, models: dict[str, Schema], path: Path
) -> None:
    schema = document["states"][state]
    field = schema.get("properties", {}).get(page, {})
    branches = [resolve(branch, document["$defs"]) for branch in field.get("anyOf", ())]
    if (
        [branch.get("type") for branch in branches] != ["object", "null"]
        or page not in schema.get("required", ())
        or "derived" in field
        or field.get("default") is not None
    ):
        problem = f"{page!r} is not an optional model field of {state}."
        raise IrError(path, problem, f"Declare it as `{page}: YourModel | None = None`.")
    model = page_schema(document, state, page)
    if page in document["triggers"] or models.setdefault(page, model) != model:
        problem = f"{page!r} also names a trigger, or a page with another model."
        raise IrError(path, problem, "Rename one.")


def _check_condition(
    owner: SectionIr | PageIr, hidden: Set[str], pages: Container[str], path: Path
) -> None:
    if "when" in owner:
        check_expression(owner["when"], frozenset({"context"}), (*path, "when"))
        _check_reads(owner["when"], hidden, pages, (*path, "when"))


def _check_reads(rule: Expression, hidden: Set[str], pages: Container[str], path: Path) -> None:
    """A condition or a check may read only earlier pages, so that one pass can find the path."""
    read = fields_read(rule, "context")
    if read is None:
        problem = "this rule uses the whole state, which holds later pages too."
        raise IrError(path, problem, "Read the earlier pages that it needs, each by its name.")
    for name in sorted(read & hidden):
        if name not in pages:
            problem = f"this rule reads the derived field {name!r}."
            raise IrError(path, problem, "Write that field's formula in its place.")
        remedy = "Declare that page earlier, or put the rule on a later page."
        if "checks" in path:
            remedy += " A check gets its own page's answer as its second argument."
        raise IrError(path, f"this rule reads {name!r}, which is not an earlier page.", remedy)


def _check_submissions(document: Document) -> None:
    for state, submission in document.get("submissions", {}).items():
        if state not in document["committed"] or state not in document["states"]:
            raise IrError(("submissions", state), f"{state!r} is not a committed state.")
        fields = document["states"][state].get("properties", {})
        if unknown := set(submission["pages"]) - fields.keys():
            problem = f"{state} has no field {min(unknown)!r}."
            raise IrError(("submissions", state, "pages"), problem)
