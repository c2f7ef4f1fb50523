"""A machine as a Mermaid state diagram."""

import re

from trax_sm.ir.document import Document, EdgeIr
from trax_sm.ir.printing import print_guards, print_timer

_MAX_GUARD_LENGTH = 200

# Mermaid reads its keywords in any case, and some of them at the start of a longer word.
_PLAIN_NAME = re.compile(r"[A-Z][A-Za-z0-9]*")
_KEYWORD = re.compile(
    r"(acc(Descr|Title)|as|class(Def)?|click|default|end|href|note|scale|state(Diagram)?|style)"
    r"|.*direction|(TB|BT|LR|RL).*",
    re.IGNORECASE,
)
# What Mermaid, or the HTML and Markdown in its labels, would take for syntax.
_SYNTAX = re.compile(
    r"""
      [^\w\ .,'()\[\]<>=!+\-*/?@…]
    | <(?![\ =]) | (?<!\ )\* | \*(?!\ ) | (?<![^\W_])_ | _(?![^\W_])
    | (?<=\[)\[ | (?<=\])\( | (?<=direction)\  | (?<=directio)n$ | ^[\ >+\-] | \ $
    """,
    re.VERBOSE | re.IGNORECASE,
)


def mermaid_diagram(document: Document) -> str:
    """Edges read `Trigger [guards] / effect`, and committed states have a heavy border."""
    ids = {
        name: name if _PLAIN_NAME.fullmatch(name) and not _KEYWORD.fullmatch(name) else f"s{number}"
        for number, name in enumerate(document["states"])
    }
    on_edges = {name for edge in document["edges"] for name in (edge["from"], edge["to"])}
    lines = [
        f'state "{_text(name)}" as {id}'
        for name, id in ids.items()
        if id != name or name not in on_edges
    ]
    lines.append(f"[*] --> {ids[document['initial']['state']]}")
    lines += [
        f"{ids[edge['from']]} --> {ids[edge['to']]}: {_text(_label(edge))}"
        for edge in document["edges"]
    ]
    if document["committed"]:
        lines.append("classDef committed stroke-width:4px")
        lines.append(f"class {','.join(ids[name] for name in document['committed'])} committed")
    return "stateDiagram-v2\n" + "".join(f"    {line}\n" for line in lines)


def _label(edge: EdgeIr) -> str:
    parts = [edge["trigger"]]
    if guards := print_guards(edge):
        cut = len(guards) > _MAX_GUARD_LENGTH
        parts.append(f"[{guards[:_MAX_GUARD_LENGTH]}{'…' * cut}]")
    if "effect" in edge:
        parts.append(f"/ {edge['effect']['name']}")
    if "timer" in edge:
        parts.append(f"({print_timer(edge['timer'])})")
    elif edge.get("serverOnly"):
        parts.append("(server only)")
    if edge.get("reset"):
        parts.append("(reset)")
    return " ".join(parts)


def _text(text: str) -> str:
    return _SYNTAX.sub(lambda match: f"#{ord(match[0])};", text)
