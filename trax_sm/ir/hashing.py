"""The schema hash: a fingerprint of all that affects behaviour, and of nothing else."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache

from trax_sm.ir.document import Document, PageIr, RuleIr, SectionIr
from trax_sm.ir.expressions import Expression, nameless
from trax_sm.ir.journeys import journeys_of
from trax_sm.ir.schemas import REF_PREFIX, Schema
from trax_sm.ir.timer_checks import timer_essence
from trax_sm.ir.values import Json


def schema_hash(document: Document) -> str:
    """The hash of an expanded document.

    Each part is first reduced to its essence, which leaves out messages and the names of
    definitions and local variables. Browsers and stored files hold this hash, so its input must
    never change for an existing document.
    """

    @cache
    def definition(reference: str) -> str:
        return _digest(essence(document["$defs"][reference.removeprefix(REF_PREFIX)]))

    def essence(schema: Schema) -> Schema:
        return {keyword: keyword_essence(keyword, value) for keyword, value in schema.items()}

    def keyword_essence(keyword: str, value: Json) -> Json:
        match keyword:
            case "$ref":
                return definition(value)
            case "properties":
                return {name: essence(field) for name, field in value.items()}
            case "anyOf":
                return [essence(branch) for branch in value]
            case "items" | "additionalProperties" if isinstance(value, dict):
                return essence(value)
            case "derived":
                return nameless(value)
            case "invariants":
                return _rules(value)
        return value

    edges = [
        [
            [edge["from"], edge["trigger"], edge["to"]],
            [_rules(edge["guards"]), nameless(edge["context"])],
            [edge.get("reset", False), edge.get("serverOnly", False)],
            (effect := edge.get("effect")) and [effect["name"], essence(effect.get("request", {}))],
        ]
        for edge in document["edges"]
    ]
    migrations = {
        str(step["from"]): {
            name: [essence(move["schema"]), move["to"], nameless(move["context"])]
            for name, move in step["states"].items()
        }
        for step in document["migrations"]
    }
    return _digest(
        [
            [document["id"], document["version"], document["autosave"], document["initial"]],
            sorted(document["committed"]),
            {name: essence(schema) for name, schema in document["states"].items()},
            {name: essence(schema) for name, schema in document["triggers"].items()},
            edges,
            migrations,
            *_since_format_2(document),
        ]
    )


def _since_format_2(document: Document) -> list[Json]:
    """The parts that format 2 added. Unused ones are left out, so a format 1 hash stands."""
    parts = {
        "journeys": {
            state: [
                [section["name"], _condition(section), [*map(_page, section["pages"])]]
                for section in sections
            ]
            for state, sections in journeys_of(document).items()
        },
        "zone": document.get("zone"),
        "submissions": document.get("submissions"),
        "edges": {
            str(at): found
            for at, edge in enumerate(document["edges"])
            if (found := _set_keys(edge, "whenComplete", "keeps"))
        },
        "timers": {
            str(at): timer_essence(edge)
            for at, edge in enumerate(document["edges"])
            if "timer" in edge
        },
        "migrations": {
            str(step["from"]): found
            for step in document["migrations"]
            if (found := _set_keys(step, "reopens", "edits"))
        },
    }
    return [[name, part] for name, part in parts.items() if part]


def _set_keys(owner: Mapping[str, Json], *keys: str) -> Json:
    """Those of the keys that have a value which is not empty or false."""
    return {key: owner[key] for key in keys if owner.get(key)}


def _page(page: PageIr) -> Json:
    return [page["name"], _condition(page), _rules(page.get("checks", []))]


def _condition(owner: SectionIr | PageIr) -> Expression:
    return nameless(owner.get("when", True))


def _rules(rules: list[RuleIr]) -> Json:
    return [[nameless(rule["test"]), rule.get("at", []), *rule.get("reads", ())] for rule in rules]


def _digest(value: Json) -> str:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()
