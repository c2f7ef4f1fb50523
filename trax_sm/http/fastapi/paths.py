"""Matches URLs in which a path parameter, such as a draft's id, holds an encoded slash."""

from urllib.parse import unquote

from fastapi.routing import APIRoute
from starlette.routing import Match
from starlette.types import Scope


class SlashKeepingRoute(APIRoute):
    """A route that treats `%2F` as part of a segment, and not as a separator.

    A server decodes the path before matching it. The draft "a/snapshot" would otherwise be taken
    for the snapshot of the draft "a".
    """

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, child = super().matches({**scope, "path": encoded_path(scope)})
        for name, value in child.get("path_params", {}).items():
            if isinstance(value, str) and name not in scope.get("path_params", {}):
                child["path_params"][name] = unquote(value)
        return match, child


def encoded_path(scope: Scope) -> str:
    """The request's path, decoded except for each `%` and `/` that is inside a segment."""
    path: str = scope["path"]
    raw = (scope.get("raw_path") or b"").decode("latin-1")
    # The raw and decoded paths differ if a middleware rewrote the path. Its version then wins.
    segments = map(unquote, raw.split("/")) if unquote(raw) == path else path.split("/")
    return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in segments)
