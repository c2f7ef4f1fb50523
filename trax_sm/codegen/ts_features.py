"""Chooses the optional parts of the TypeScript engine that a machine uses.

A generated module imports only these, so that a bundler leaves the others out of the page. The
names are those that `ts-runtime/src/features/index.ts` exports. If one were missed, building the
machine would throw.
"""

from collections.abc import Iterator

from trax_sm.ir.document import Document
from trax_sm.ir.expressions import walk
from trax_sm.ir.journeys import journeys_of
from trax_sm.ir.schemas import Schema, reachable, types_of
from trax_sm.ir.sites import expression_sites, root_schema_sites

# By feature, the operators, keywords and formats that need it. Every machine has all the others.
_OPERATORS = {
    "arithmetic": "fadd fsub fmul fsum div floorDiv mod neg abs round roundTo",
    "collections": "min max sorted slice step flatten enumerate entries fromEntries",
    "customHandlers": "customGuard customReducer",
    "dates": "year month day dateOf makeDate instant sinceMidnight"
    " addDays addSeconds addMonths daysBetween yearsBetween",
    "text": "startsWith endsWith strip lower upper split replace join decimal utf16Length uuid",
    "zones": "dateIn",
}
_KEYWORDS = {
    "dates": "earliest latest",
    "inputRules": "input",
    "money": "money",
    "patterns": "pattern",
    "text": "maxWords",
    "wording": "const enum discriminator earliest latest money upload",
}
_INPUT_RULES = {"dates": "past future", "patterns": "pattern", "zones": "past future"}
_FORMATS = {"dates": "date date-time time", "emails": "email", "textFormats": "phone url uuid"}


def features_used(document: Document) -> list[str]:
    """The names of the features that the document needs, sorted."""
    return sorted({*_of_document(document), *_of_expressions(document), *_of_schemas(document)})


def _of_document(document: Document) -> Iterator[str]:
    if document["version"] > 1:
        yield "migrations"
    if journeys_of(document):
        yield from ("journeys", "wording")
    if "wording" in document:
        yield "wording"


def _of_expressions(document: Document) -> Iterator[str]:
    expressions = [site.value for site in expression_sites(document)]
    expressions += [function["body"] for function in document.get("functions", {}).values()]
    operators = {node[0] for expression in expressions for node in walk(expression)}
    return _needed_by(operators, _OPERATORS)


def _of_schemas(document: Document) -> Iterator[str]:
    roots: Schema = {"anyOf": [site.value for site in root_schema_sites(document)]}
    for schema in reachable(roots, document["$defs"]):
        yield from _needed_by(set(schema), _KEYWORDS)
        yield from _needed_by(set(schema.get("input", ())), _INPUT_RULES)
        yield from _needed_by({schema.get("format", "")}, _FORMATS)
        if "boolean" in types_of(schema):  # A form asks for it as a choice.
            yield "wording"


def _needed_by(used: set[str], table: dict[str, str]) -> Iterator[str]:
    return (feature for feature, names in table.items() if not used.isdisjoint(names.split()))
