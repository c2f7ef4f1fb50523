"""Calls on the forms of a machine, in Python as node.mjs makes them, and ways to mistype a box."""

from dataclasses import asdict
from datetime import datetime

from tests.fuzz import values

_TYPED = [
    *("", " ", None, True, False, 0, 12.5, 1e21, "on", "No", "a\r\nb ", "\ufeff", [], {}),
    *("1,200.50", "1.200,5", "1 200", "£12", "12 €", "-$0.05", "1.000", "2e3", "\uff11\uff12"),
    *("31/12/2027", "3/4/2027", "1 mars 2027", "Mawrth 1st 2027", "2.30pm", "9h05", "23:59:59.5"),
    *("2027-03-28T01:30", "2027-10-31 01:30", "1847-12-01T00:00", "9999-12-31T23:59"),
    {"day": "29", "month": "f\u00e9vr.", "year": "2028"},
    {"day": "1", "month": "ma", "year": ""},
]
_KEYS = "0123456789 ,.'-+e:/T£\u00a0\u0661\u066b\u200e\x1ch"


def mistyped(random, boxes):
    """A copy in which a few boxes hold something else, or are missing."""
    if random.random() < 0.1:
        return random.choice([*_TYPED, values.text(random), [boxes, boxes]])
    if isinstance(boxes, dict):
        kept = (name for name in boxes if random.random() < 0.95)
        return {name: mistyped(random, boxes[name]) for name in kept}
    if isinstance(boxes, list):
        return [mistyped(random, row) for row in boxes]
    if isinstance(boxes, str) and random.random() < 0.15:
        at = random.randint(0, len(boxes))
        return boxes[:at] + random.choice(_KEYS) + boxes[at + random.randint(0, 1) :]
    return boxes


def posted(boxes, name=None):
    """As the pairs that a browser would send."""
    if not isinstance(boxes, dict | list):
        return [[name, boxes]]
    inside = boxes.items() if isinstance(boxes, dict) else enumerate(boxes)
    return [
        pair
        for key, inner in inside
        for pair in posted(inner, key if name is None else f"{name}.{key}")
    ]


def form_in_python(machine, call):
    """A call is {method, trigger, given, locale, now, plainHtml}. Its outcome is all there is."""
    trigger, given, locale = call["trigger"], call.get("given"), call["locale"]["name"]
    match call["method"]:
        case "describe":
            return asdict(machine.describe(trigger, locale))
        case "summarize":
            return [asdict(each) for each in machine.summarize(trigger, given, locale)]
        case "formatForm":
            return machine.format_form(trigger, given, locale, plain_html=call["plainHtml"])
    result = machine.parse_form(trigger, given, locale, datetime.fromisoformat(call["now"]))
    if result.ok:
        return {"input": result.input}
    issues = [asdict(issue) | {"path": list(issue.path)} for issue in result.issues]
    return {"code": result.code, "issues": issues}
