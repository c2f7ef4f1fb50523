"""Sets up the Jinja templates, and serves the static files that the pages link to."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import jinja2

from trax_sm.http.messages import Reply

# Gives the first of these templates that exists.
TemplateFinder: TypeAlias = Callable[[tuple[str, ...]], jinja2.Template]

_HERE = Path(__file__).parent
_MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


def template_finder(folders: Iterable[str | PathLike[str]]) -> TemplateFinder:
    """Build a finder that looks in the application's folders first, and then in ours.

    A template that replaces ours can still extend it, as `trax-sm/name`.
    """
    paths = [Path(folder) for folder in folders]
    for path in paths:
        if not path.is_dir():
            raise ValueError(f"There is no folder of templates at {path}.")
    ours = jinja2.FileSystemLoader(_HERE / "templates")
    theirs = jinja2.FileSystemLoader(paths, encoding="utf-8-sig")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([theirs, ours, jinja2.PrefixLoader({"trax-sm": ours})]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    return cache(environment.select_template)  # Jinja would look for a missing file every time.


class Asset:
    """A static file. Its URL includes a hash of its content, so that browsers can cache it."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self.content = content
        self.version = hashlib.sha256(content).hexdigest()[:12]

    @classmethod
    def shipped(cls, name: str) -> "Asset":
        """One of the files in this package's `static` folder."""
        return cls(name, (_HERE / "static" / name).read_bytes())

    def reply(self, version: str | None) -> Reply:
        """Serve the file, and allow caching only if the URL asked for this version.

        During a deploy, a page from another release may ask for another version.
        """
        caching = "public, max-age=31536000, immutable" if version == self.version else "no-store"
        headers = [
            ("Content-Type", f"{_MEDIA_TYPES[Path(self.name).suffix]}; charset=utf-8"),
            ("Cache-Control", caching),
            ("X-Content-Type-Options", "nosniff"),
        ]
        return Reply(200, headers, self.content)
