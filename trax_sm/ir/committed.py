"""The looser schemas that committed snapshots are checked against.

A committed snapshot records something that has happened. It may have been written by an older
version, with other prices and other questions, and it must still open with the values it had.
"""

from collections.abc import Callable, Sequence

from trax_sm.ir.document import Document, EdgeIr, Submission
from trax_sm.ir.schemas import Definitions, Schema, resolve

# Stands in for "derived". The stored value is kept, and a migration works out only a missing one.
KEPT_FORMULA = "keptFormula"

_SHAPE_KEYWORDS = {
    *("type", "anyOf", "discriminator", "items", "properties", "required", "additionalProperties"),
    *("default", "derived", "format"),
}


def stored_schema(document: Document, state: str) -> Schema:
    """What a stored snapshot of this state is checked against, at the document's version."""
    if document["version"] == 1 or state not in document["committed"]:
        return document["states"][state]
    return with_kept_formulas(submitted_schema(document, state), document["$defs"])


def submitted_schema(document: Document, state: str) -> Schema:
    """The state's schema. If it holds submitted pages, only their shape is checked."""
    schema, definitions = document["states"][state], document["$defs"]
    submission = document.get("submissions", {}).get(state)
    if submission is None:
        return schema
    shape_of = _rewriter(definitions, _shape)
    fields = schema.get("properties", {})
    shapes = {page: shape_of(fields[page]) for page in submission["pages"]}
    loose = {**_without(schema, "invariants"), "properties": fields | shapes}
    return _allow(loose, submission, definitions)


def target_schema(document: Document, edge: EdgeIr) -> Schema:
    """What an edge's new context is checked against. The fields that it `keeps` are as stored."""
    schema = document["states"][edge["to"]]
    if not (kept := set(edge.get("keeps", ()))):
        return schema
    stored = stored_schema(document, edge["to"])
    optional = kept.difference(stored.get("required", ()))
    as_stored = {name: field for name, field in stored["properties"].items() if name in kept}
    return {
        **schema,
        "properties": schema.get("properties", {}) | as_stored,
        "required": [name for name in schema.get("required", ()) if name not in optional],
    }


def with_kept_formulas(schema: Schema, definitions: Definitions) -> Schema:
    """A copy of the schema in which each derived field keeps its stored value, at any depth."""

    def keep(inner: Schema, _: Schema) -> Schema:
        return {KEPT_FORMULA if key == "derived" else key: value for key, value in inner.items()}

    return _rewriter(definitions, keep)(schema)


def with_allowances(document: Document, state: str) -> Schema:
    """The state's schema, with room for older submissions' missing and dropped questions."""
    submission = document.get("submissions", {}).get(state, {"pages": []})
    return _allow(document["states"][state], submission, document["$defs"])


def _allow(schema: Schema, submission: Submission, definitions: Definitions) -> Schema:
    for path in submission.get("absent", ()):
        schema = _optional(schema, path, definitions, takes_anything=False)
    for path in submission.get("dropped", ()):
        schema = _optional(schema, path, definitions, takes_anything=True)
    return schema


def _optional(
    schema: Schema, path: Sequence[str], definitions: Definitions, takes_anything: bool
) -> Schema:
    """Makes the field at `path` optional. With `takes_anything`, any value may stand there."""

    def inside(inner: Schema, rest: Sequence[str]) -> Schema:
        return _optional(inner, rest, definitions, takes_anything)

    schema = _spelled_out(schema, definitions)
    if "anyOf" in schema:
        return {**schema, "anyOf": [inside(branch, path) for branch in schema["anyOf"]]}
    if "items" in schema:
        return {**schema, "items": inside(schema["items"], path)}
    if schema.get("type") != "object":
        return schema
    name, fields = path[0], schema.get("properties", {})
    if len(path) > 1:
        changed = {name: inside(fields[name], path[1:])} if name in fields else {}
        return {**schema, "properties": fields | changed}
    if name not in fields and not takes_anything:
        return schema
    field = {} if takes_anything else _or_null(_without(fields[name], "default", "derived"))
    required = [other for other in schema.get("required", ()) if other != name]
    return {**schema, "properties": fields | {name: field}, "required": required}


def _or_null(field: Schema) -> Schema:
    """A question that was once optional may have been left as None."""
    if "anyOf" in field:
        return {**field, "anyOf": [*field["anyOf"], {"type": "null"}]}
    return {"anyOf": [field, {"type": "null"}]} if field.keys() & {"type", "$ref"} else field


def _shape(inner: Schema, written: Schema) -> Schema:
    """Keeps only a schema's types and structure. A union's tags stay, since they pick a branch."""
    shape = {key: value for key, value in inner.items() if key in _SHAPE_KEYWORDS}
    # The other formats say what type a value is read as.
    if shape.get("format") in ("email", "phone"):
        del shape["format"]
    if tag := written.get("discriminator"):
        shape["anyOf"] = [
            {**loose, "properties": loose["properties"] | {tag: strict["properties"][tag]}}
            if tag in strict.get("properties", {})
            else loose
            for loose, strict in zip(shape["anyOf"], written["anyOf"], strict=True)
        ]
    return shape


def _rewriter(
    definitions: Definitions, change: Callable[[Schema, Schema], Schema]
) -> Callable[[Schema], Schema]:
    """Gives a function that copies a schema, without references, and changes it inside out.

    `change` gets each schema twice: with its inner ones already changed, and as it was written.
    """
    done: dict[int, Schema] = {}  # A model that stands in many places is copied once.

    def rewrite(original: Schema) -> Schema:
        if id(original) not in done:
            written = _spelled_out(original, definitions)
            copy = dict(written)
            if "anyOf" in written:
                copy["anyOf"] = [rewrite(branch) for branch in written["anyOf"]]
                branches = [resolve(branch, definitions) for branch in written["anyOf"]]
                written = {**written, "anyOf": branches}
            if "properties" in written:
                copy["properties"] = {n: rewrite(f) for n, f in written["properties"].items()}
            for keyword in ("items", "additionalProperties"):
                if isinstance(written.get(keyword), dict):
                    copy[keyword] = rewrite(written[keyword])
            done[id(original)] = change(copy, written)
        return done[id(original)]

    return rewrite


def _spelled_out(schema: Schema, definitions: Definitions) -> Schema:
    """A reference as the schema that it names, with the default or formula that stood beside it."""
    return {**resolve(schema, definitions), **_without(schema, "$ref")}


def _without(schema: Schema, *keywords: str) -> Schema:
    return {key: value for key, value in schema.items() if key not in keywords}
