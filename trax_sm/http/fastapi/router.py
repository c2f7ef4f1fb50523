"""Builds a FastAPI router from our views, with the drafts, owner and actor as dependencies."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated, Any, TypeAlias

import fastapi
from fastapi import APIRouter, Depends, Response

from trax_sm.http.fastapi.conversion import request_from, response_from
from trax_sm.http.fastapi.paths import SlashKeepingRoute
from trax_sm.http.messages import Endpoint
from trax_sm.http.openapi import describe_replies, describe_request
from trax_sm.http.routes import ROUTES
from trax_sm.persistence import AsyncDrafts

Dependency: TypeAlias = Callable[..., Any]


def drafts_router(
    drafts: AsyncDrafts | Dependency, *, owner: Dependency, actor: Dependency | None = None
) -> APIRouter:
    """Return a FastAPI router that serves these drafts as JSON. Include it under a prefix.

    Args:
        drafts: An `AsyncDrafts`, or a dependency that returns one, as for a store that is opened in
            the app's lifespan.
        owner: A dependency that returns the signed-in user's id. None or a blank is
            `unauthenticated`. Every route acts only on that owner's drafts.
        actor: A dependency that returns the id of the person who is acting, where several people
            share one owner.
    """
    host = _Host(drafts, owner, actor)
    for route in ROUTES:
        host.add(
            route.endpoint,
            description=route.call.__doc__,
            responses=describe_replies(route),
            openapi_extra=describe_request(route),
        )
    return host.router


def router_for(
    endpoints: Iterable[Endpoint],
    drafts: AsyncDrafts | Dependency,
    *,
    owner: Dependency,
    actor: Dependency | None = None,
) -> APIRouter:
    """Like `drafts_router`, for any endpoints. They are left out of the OpenAPI document."""
    host = _Host(drafts, owner, actor)
    for endpoint in endpoints:
        host.add(endpoint, include_in_schema=False)
    return host.router


class _Host:
    """Adds endpoints to one router, all with the same dependencies."""

    def __init__(
        self, drafts: AsyncDrafts | Dependency, owner: Dependency, actor: Dependency | None
    ) -> None:
        if not callable(owner):
            raise TypeError("owner must be a dependency: a function that gives the user's id.")
        if not (actor is None or callable(actor)):
            raise TypeError("actor must be a dependency: a function that gives the user's id.")
        if not (isinstance(drafts, AsyncDrafts) or callable(drafts)):
            raise TypeError(
                f"The router needs an AsyncDrafts, or a dependency that gives one, "
                f"not {type(drafts).__name__}."
            )
        self._drafts = drafts if callable(drafts) else _constant(drafts)
        self._owner = owner
        self._actor = actor or _constant(None)
        self.router = APIRouter(route_class=SlashKeepingRoute)

    def add(self, endpoint: Endpoint, **options: Any) -> None:
        async def respond(
            request: fastapi.Request,
            prepared: Response,
            owner: Annotated[str | None, Depends(self._owner)],
            actor: Annotated[str | None, Depends(self._actor)],
            drafts: Annotated[AsyncDrafts, Depends(self._drafts)],
        ) -> Response:
            async with request_from(request, endpoint, owner, actor) as asked:
                response = response_from(await endpoint.view(drafts, asked))
            # When a view returns its own response, FastAPI drops the headers that dependencies set,
            # such as a renewed session cookie.
            response.raw_headers.extend(prepared.headers.raw)
            return response

        self.router.add_api_route(
            endpoint.path, respond, methods=[endpoint.method], name=endpoint.name, **options
        )


def _constant(value: object) -> Callable[[], Awaitable[object]]:
    async def give() -> object:  # FastAPI would call a plain function in a thread.
        return value

    return give
