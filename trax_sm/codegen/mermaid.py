"""Draws a machine as a Mermaid state diagram."""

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
    """The diagram's source.

    An edge reads `Trigger [guards] / effect`, and a committed state has a heavy border.
    """
    ids = {
        name: name if _PLAIN_NAME.fullmatch(name) and not _KEYWORD.fullmatch(name) else f"s{number}"
        for number, name in enumerate(document["states"])
    }
    on_edges = {name for edge in document["edges"] for name in (edge["from"], edge["to"])}
    lines = [
        f'state "{_escaped(name)}" as {id}'
        for name, id in ids.items()
        if id != name or name not in on_edges
    ]
    for number, (state, sections) in enumerate(journeys_of(document).items()):
        lines += _journey(ids[state], sections, f"j{number}")
    lines.append(f"[*] --> {ids[document['initial']['state']]}")
    lines += [
        f"{ids[edge['from']]} --> {ids[edge['to']]}: {_escaped(_label(edge))}"
        for edge in document["edges"]
    ]
    if document["committed"]:
        lines.append("classDef committed stroke-width:4px")
        lines.append(f"class {','.join(ids[name] for name in document['committed'])} committed")
    return "stateDiagram-v2\n" + "".join(f"    {line}\n" for line in lines)


def _journey(id: str, sections: list[SectionIr], prefix: str) -> list[str]:
    """A box of sections, each a box of pages. An arrow shows the condition of what it leads to."""
    boxes = []
    for at, section in enumerate(sections):
        pages = _in_order(section["pages"], f"{prefix}s{at}p")
        boxes += _box(f"{prefix}s{at}", pages)
    return _box(id, [*_in_order(sections, f"{prefix}s"), *boxes])


def _in_order(parts: Sequence[SectionIr | PageIr], prefix: str) -> list[str]:
    """The parts as a chain of states, whose ids are `prefix` and a number."""
    lines, previous = [], "[*]"
    for at, part in enumerate(parts):
        id = f"{prefix}{at}"
        label = (
            f": {_escaped(_bracketed(print_expression(part['when'])))}" if "when" in part else ""
        )
        lines.append(f'state "{_escaped(part["title"].strip() or part["name"])}" as {id}')
        lines.append(f"{previous} --> {id}{label}")
        previous = id
    return lines


def _box(id: str, lines: list[str]) -> list[str]:
    return [f"state {id} {{", *(f"    {line}" for line in lines), "}"]


def _bracketed(condition: str) -> str:
    if len(condition) > _MAX_GUARD_LENGTH:
        condition = f"{condition[:_MAX_GUARD_LENGTH]}…"
    return f"[{condition}]"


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


def _escaped(text: str) -> str:
    """Escapes whatever Mermaid would take for syntax, so that an author's text stays text."""
    return _SYNTAX.sub(lambda match: f"#{ord(match[0])};", text)
