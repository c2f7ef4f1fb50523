"""Removes what only the server needs from an IR or a locale, since anyone can read a browser's.

States stay whole, because the browser must open a snapshot in any of them. So do the names of all
triggers and effects.
"""

from collections.abc import Container
from typing import cast

from trax_sm.engine.forms.form import server_only_triggers
from trax_sm.engine.forms.texts import engine_texts, machine_texts
from trax_sm.engine.wording.locales import CONTEXT_MARK
from trax_sm.ir.document import Document, EdgeIr
from trax_sm.ir.expansion import expanded
from trax_sm.ir.expressions import walk
from trax_sm.ir.schemas import REF_PREFIX, Schema, reachable
from trax_sm.ir.sites import expression_sites, root_schema_sites
from trax_sm.ir.wording import Locale

# It takes any input, so that `advance` goes on to the edge and answers `server-only`.
_ANY_INPUT: Schema = {"type": "object"}


def without_server_rules(document: Document) -> Document:
    """The browser's copy of a document, as docs/ir.md specifies it under that heading."""
    public = _without_server_behaviour(document)
    if "wording" in public and "locale" in public["wording"]:
        locale = without_texts(public["wording"]["locale"], server_texts(document))
        public["wording"] = {**public["wording"], "locale": locale}
    return public


def public_texts(document: Document) -> set[str]:
    """The source texts that a browser's engine may show for this machine."""
    public = expanded(_without_server_behaviour(document))
    return {text.key for text in (*machine_texts(public), *engine_texts())}


def server_texts(document: Document) -> set[str]:
    """The source texts that only server-only edges and their triggers have."""
    return {text.key for text in machine_texts(expanded(document))} - public_texts(document)


def without_texts(locale: Locale, texts: Container[str]) -> Locale:
    """A copy of the locale with no translation that has one of `texts` as its source or context."""
    messages = {
        key: translation
        for key, translation in locale["messages"].items()
        if not any(part in texts for part in key.split(CONTEXT_MARK))
    }
    return {**locale, "messages": messages}


def _without_server_behaviour(document: Document) -> Document:
    # The corpus holds the author's sample inputs, which may be those of server-only triggers.
    public = cast(Document, {key: value for key, value in document.items() if key != "corpus"})
    hidden = server_only_triggers(document)
    public["edges"] = _public_edges(document["edges"], hidden)
    public["triggers"] = {
        name: _ANY_INPUT if name in hidden else schema
        for name, schema in document["triggers"].items()
    }
    if "wording" in document:
        forms = {name: w for name, w in document["wording"]["forms"].items() if name not in hidden}
        public["wording"] = {**document["wording"], "forms": forms}

    # Models come before functions, since a model that is dropped may be a function's only caller.
    used = _used_definitions(public)
    public["$defs"] = {name: each for name, each in document["$defs"].items() if name in used}
    if functions := document.get("functions"):
        called = _called_functions(public)
        public["functions"] = {name: each for name, each in functions.items() if name in called}
    return public


def _public_edges(edges: list[EdgeIr], hidden_triggers: set[str]) -> list[EdgeIr]:
    """A server-only edge keeps its place, so that the browser knows when the server may take it."""
    # The request of a trigger's first effect is that trigger's form, whichever edge has it.
    first_effects = {edge["trigger"]: edge for edge in reversed(edges) if "effect" in edge}

    def withheld(edge: EdgeIr) -> EdgeIr:
        public: EdgeIr = {**edge, "guards": [], "context": None, "withheld": True}
        public.pop("timer", None)
        trigger = edge["trigger"]
        if "effect" in edge and (trigger in hidden_triggers or first_effects[trigger] is not edge):
            public["effect"] = {"name": edge["effect"]["name"]}
        return public

    return [withheld(edge) if edge.get("serverOnly") else edge for edge in edges]


def _used_definitions(document: Document) -> set[str]:
    """The names in `$defs` that the document's contexts, inputs and requests lead to."""
    return {
        schema["$ref"].removeprefix(REF_PREFIX)
        for site in root_schema_sites(document)
        for schema in reachable(site.value, document["$defs"])
        if "$ref" in schema
    }


def _called_functions(document: Document) -> set[str]:
    """The functions that the document's rules call, directly or through one another."""
    called: set[str] = set()
    waiting = [site.value for site in expression_sites(document)]
    while waiting:
        for node in walk(waiting.pop()):
            if node[0] == "call" and node[1] not in called:
                called.add(node[1])
                waiting.append(document["functions"][node[1]]["body"])
    return called
