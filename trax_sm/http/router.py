"""The router: a request is admitted, then read, then answered."""

import logging
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from trax_sm.engine import Rejected
from trax_sm.engine.results import Refusal
from trax_sm.http.openapi import SCHEMA_HEADER, describe_replies, describe_request
from trax_sm.http.paths import SlashKeepingRoute
from trax_sm.http.replies import NOT_JSON_TYPE, problem, reply
from trax_sm.http.requests import NotJsonType, parse, read_json
from trax_sm.http.routes import ROUTES, Caller, Route
from trax_sm.persistence import AsyncDrafts
from trax_sm.persistence.handles import check_caller, settings_of

log = logging.getLogger("trax_sm.http")


def drafts_router(
    drafts: AsyncDrafts | Callable[..., Any], *, owner: Callable[..., Any]
) -> APIRouter:
    """A FastAPI router for these drafts. Include it under a prefix.

    `owner` is a dependency that gives the signed-in user's id; None or a blank is
    `unauthenticated`. `drafts` may be a dependency too, for a store opened in the app's lifespan.
    """
    if not callable(owner):
        raise TypeError("owner must be a dependency: a function that gives the user's id.")
    if not (isinstance(drafts, AsyncDrafts) or callable(drafts)):
        raise TypeError(
            f"drafts_router needs an AsyncDrafts, or a dependency that gives one, "
            f"not {type(drafts).__name__}."
        )

    async def given() -> object:
        return drafts

    router = APIRouter(route_class=SlashKeepingRoute)
    for route in ROUTES:
        router.add_api_route(
            route.path,
            _endpoint(route, drafts if callable(drafts) else given, owner),
            methods=[route.method],
            name=route.call.__name__,
            description=route.call.__doc__,
            responses=describe_replies(route),
            openapi_extra=describe_request(route),
        )
    return router


def _endpoint(
    route: Route, get_drafts: Callable[..., Any], get_owner: Callable[..., Any]
) -> Callable[..., Awaitable[Response]]:
    async def endpoint(
        request: Request,
        prepared: Response,
        owner: Annotated[str, Depends(get_owner)],
        drafts: Annotated[AsyncDrafts, Depends(get_drafts)],
    ) -> Response:
        caller = Caller(drafts, owner, request.path_params, request.headers.get(SCHEMA_HEADER))
        try:
            response = await _answer(route, caller, request)
        except Exception:
            log.exception("%s failed.", route.call.__name__)
            response = reply(Rejected("internal-error", "The request could not be completed."))
        # FastAPI would drop what a dependency set, such as a renewed session's cookie.
        response.raw_headers.extend(prepared.headers.raw)
        return response

    return endpoint


async def _answer(route: Route, caller: Caller, request: Request) -> Response:
    drafts, machine = caller.drafts, caller.path["machine"]
    if refused := check_caller(drafts, caller.owner, machine, caller.schema_hash):
        return reply(refused)
    try:
        if route.has_body:
            given = await read_json(request, settings_of(drafts).max_bytes)
        else:
            given = dict(request.query_params)
        return reply(await route.call(caller, parse(route.takes, given) if route.takes else given))
    except NotJsonType as refusal:
        return problem(refusal.rejected, NOT_JSON_TYPE)
    except Refusal as refusal:
        return reply(refusal.rejected)
