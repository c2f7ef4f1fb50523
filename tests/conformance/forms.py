"""Runs a conformance case that is about a form, as conformance/README.md describes."""

import json
from dataclasses import asdict

from tests.conformance.runner import FOLDER, document, edge, record
from trax_sm import Machine, canonical_json

_GERMAN = json.loads((FOLDER / "de.locale.json").read_text("utf-8"))


def is_about_a_form(case):
    return "schema" in case and "check" not in case


def form_comparisons(case):
    """Each (actual, expected) pair that the case gives."""
    machine, locale, expect = _asking(case), case.get("locale"), case["expect"]
    if "parse" in case:
        yield _parsed(machine.parse_form("Go", case["parse"], locale), expect), expect
    elif "format" in case:
        boxes = machine.format_form("Go", case["format"], locale, plain_html="plainHtml" in case)
        yield canonical_json(boxes), canonical_json(expect["boxes"])
        parsed = machine.parse_form("Go", boxes, locale)
        yield parsed.ok and parsed.input == case["format"], "lossy" not in expect
    elif "describe" in case:
        yield _sparse(asdict(machine.describe("Go", locale).fields[0])), expect["description"]
    else:
        [summary] = machine.summarize("Go", case["summarize"], locale)
        yield _sparse(asdict(summary)), expect["summary"]


def _asking(case):
    ir = document(
        triggers={"Go": record({"value": case["schema"]})},
        edges=[edge("Go", ["var", "input"])],
        wording={"forms": {"Go": {"fields": {"value": case.get("words", {})}}}},
        **({"zone": case["zone"]} if "zone" in case else {}),
    )
    return Machine.from_ir(ir, locales=[_GERMAN])


def _parsed(result, expect):
    if result.ok:
        return {"value": canonical_json(result.input["value"])}
    if not result.issues:
        return {"code": result.code}
    details = {
        "params": [issue.params for issue in result.issues],
        "messages": [issue.message for issue in result.issues],
    }
    issues = [[issue.code, *issue.path[1:]] for issue in result.issues]
    return {"issues": issues} | {key: details[key] for key in details if key in expect}


def _sparse(value):
    if isinstance(value, list):
        return [_sparse(each) for each in value]
    if isinstance(value, dict):
        return {key: _sparse(each) for key, each in value.items() if each}
    return value
