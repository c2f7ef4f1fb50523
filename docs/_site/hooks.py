"""MkDocs hooks that let pages written for GitHub work as a site that needs no other host.

A page may link to any file or folder of the repository. MkDocs serves only `docs/`, so each such
target gets a page of its own under `repository/`, and the link is pointed there.
"""

import posixpath
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url

ROOT = Path(__file__).parents[2]
COPIES = "repository/"
MERMAID = "assets/mermaid.js"
MERMAID_SOURCE = ROOT / "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js"

# Code is matched first, so that text in it that looks like a link is passed over.
CODE_OR_LINK = re.compile(r"^```.*?^```$|`[^`\n]*`|\]\((?P<path>[\w./-]+)(?=[)#])", re.M | re.S)
TABLE_ROW = re.compile(r"^\|.*", re.M)
INLINE_CODE = re.compile(r"`[^`]*`")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Adds the script that draws diagrams, and a page for each link that leaves `docs/`."""
    files.append(File.generated(config, MERMAID, abs_src_path=str(MERMAID_SOURCE)))
    unread = list(files.documentation_pages())
    while unread:
        for target in link_targets(unread.pop()):
            if not target.startswith("docs/") and not files.get_file_from_path(site_path(target)):
                copy = File.generated(config, site_path(target), content=markdown_for(target))
                files.append(copy)
                unread.append(copy)
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    """Points each link at its page in the site, mends tables, and ranks the page for search."""

    def relink(match: re.Match[str]) -> str:
        if not match["path"]:
            return match[0]
        target = site_path(resolve(match["path"], page.file))
        return f"]({posixpath.relpath(target, posixpath.dirname(page.file.src_uri) or '.')}"

    def unescape_bars(row: re.Match[str]) -> str:
        # GitHub needs `\|` for a bar in a table's code. MkDocs would print the backslash.
        return INLINE_CODE.sub(lambda code: code[0].replace(r"\|", "|"), row[0])

    if page.file.src_uri.startswith(COPIES):
        page.meta["search"] = {"exclude": True}
    elif page.file.src_uri.startswith("api/"):
        # Every attribute has a heading, so a common word would otherwise find these pages first.
        page.meta["search"] = {"boost": 0.01}
    return TABLE_ROW.sub(unescape_bars, CODE_OR_LINK.sub(relink, markdown))


def on_page_content(html: str, page: Page, **_: Any) -> str:
    """Gives a page with a diagram our copy of Mermaid, which the theme would otherwise download."""
    if 'class="mermaid"' not in html:
        return html
    return f'{html}<script src="{get_relative_url(MERMAID, page.url)}"></script>'


def link_targets(file: File) -> Iterator[str]:
    """The paths that a page links to, from the root of the repository."""
    for match in CODE_OR_LINK.finditer(file.content_string):
        if match["path"]:
            target = resolve(match["path"], file)
            if not (ROOT / target).exists():
                raise PluginError(f"{file.src_uri} links to {target}, which does not exist.")
            yield target


def resolve(link: str, file: File) -> str:
    """A page's relative link as a path from the root of the repository."""
    uri = file.src_uri
    source = uri.removeprefix(COPIES) if uri.startswith(COPIES) else f"docs/{uri}"
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), link))


def site_path(target: str) -> str:
    """The page of the site that shows a path of the repository."""
    if target.startswith("docs/"):
        return target.removeprefix("docs/")
    if (ROOT / target).is_dir():
        return f"{COPIES}{target}/files.md"
    return f"{COPIES}{target.removesuffix('.md')}.md"


def markdown_for(target: str) -> str:
    """Shows a file as a listing, and a folder as its README or else as the names of its files."""
    path = ROOT / target
    if (path / "README.md").is_file():
        path /= "README.md"
    if path.is_dir():
        text = subprocess.check_output(["git", "ls-files"], cwd=path, text=True)
    else:
        text = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        return text
    return f"# `{target}`\n\n```{path.suffix.removeprefix('.')}\n{text}```\n"
