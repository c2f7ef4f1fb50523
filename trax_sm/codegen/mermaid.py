"""A machine as a Mermaid state diagram."""

import re
from collections.abc import Sequence

from trax_sm.ir.document import Document, EdgeIr, PageIr, SectionIr
from trax_sm.ir.journeys import journeys_of
from trax_sm.ir.printing import print_expression, print_guards, print_timer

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
    for number, (state, sections) in enumerate(journeys_of(document).items()):
        lines += _journey(ids[state], sections, f"j{number}")
    lines.append(f"[*] --> {ids[document['initial']['state']]}")
    lines += [
        f"{ids[edge['from']]} --> {ids[edge['to']]}: {_text(_label(edge))}"
        for edge in document["edges"]
    ]
    if document["committed"]:
        lines.append("classDef committed stroke-width:4px")
        lines.append(f"class {','.join(ids[name] for name in document['committed'])} committed")
    return "stateDiagram-v2\n" + "".join(f"    {line}\n" for line in lines)


def _journey(id: str, sections: list[SectionIr], prefix: str) -> list[str]:
    """A box of sections, each a box of pages. The arrow into one has its condition."""
    boxes = []
    for at, section in enumerate(sections):
        pages = _in_order(section["pages"], f"{prefix}s{at}p")
        boxes += _box(f"{prefix}s{at}", pages)
    return _box(id, [*_in_order(sections, f"{prefix}s"), *boxes])


def _in_order(parts: Sequence[SectionIr | PageIr], prefix: str) -> list[str]:
    lines = []
    for at, part in enumerate(parts):
        label = f": {_text(_bracketed(print_expression(part['when'])))}" if "when" in part else ""
        lines.append(f'state "{_text(part["title"].strip() or part["name"])}" as {prefix}{at}')
        lines.append(f"{f'{prefix}{at - 1}' if at else '[*]'} --> {prefix}{at}{label}")
    return lines


def _box(id: str, lines: list[str]) -> list[str]:
    return [f"state {id} {{", *(f"    {line}" for line in lines), "}"]


def _bracketed(condition: str) -> str:
    return f"[{condition[:_MAX_GUARD_LENGTH]}{'…' * (len(condition) > _MAX_GUARD_LENGTH)}]"


def _label(edge: EdgeIr) -> str:
    parts = [edge["trigger"]]
    if edge.get("whenComplete"):
        parts.append("(when complete)")
    if guards := print_guards(edge):
        parts.append(_bracketed(guards))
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
