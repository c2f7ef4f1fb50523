"""Matching a path in which a name may hold a slash."""

from urllib.parse import unquote

from fastapi.routing import APIRoute
from starlette.routing import Match
from starlette.types import Scope


class SlashKeepingRoute(APIRoute):
    """Keeps `%2F` inside its segment.

    A server decodes the path before it is matched, so the draft "a/snapshot" would be taken for
    the snapshot of the draft "a".
    """

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, child = super().matches({**scope, "path": encoded_path(scope)})
        for name, value in child.get("path_params", {}).items():
            if isinstance(value, str) and name not in scope.get("path_params", {}):
                child["path_params"][name] = unquote(value)
        return match, child


def encoded_path(scope: Scope) -> str:
    """The decoded path, but for each `%` and `/` inside a segment, which stays encoded."""
    path: str = scope["path"]
    raw = (scope.get("raw_path") or b"").decode("latin-1")
    # The two differ if a middleware has rewritten the path, and then its word stands.
    segments = map(unquote, raw.split("/")) if unquote(raw) == path else path.split("/")
    return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in segments)
