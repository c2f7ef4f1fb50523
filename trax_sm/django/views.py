"""Wraps our framework-free views as Django views, and builds URL patterns for them."""

from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import connections
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.middleware.csrf import CsrfViewMiddleware, get_token
from django.shortcuts import resolve_url
from django.urls import URLPattern, path
from django.utils.functional import lazy
from django.views.decorators.csrf import csrf_exempt

from trax_sm.django.conf import actor_of, site_drafts, site_machines
from trax_sm.django.conversion import (
    is_past_ceiling,
    limit_files,
    posts_files,
    request_from,
    response_from,
)
from trax_sm.engine import Machine
from trax_sm.http.files import upload_room
from trax_sm.http.messages import Endpoint
from trax_sm.http.routes import ROUTES
from trax_sm.pages import Pages
from trax_sm.pages.posts import post_limit
from trax_sm.persistence import Drafts
from trax_sm.persistence.handles import in_place, settings_of

T = TypeVar("T")


def api_urls() -> list[URLPattern]:
    """Return the URL patterns of the JSON routes, to pass to Django's `include`."""
    return urls_for([route.endpoint for route in ROUTES])


def page_urls(machine: Machine, **options: Any) -> list[URLPattern]:
    """Return the URL patterns of a journey's pages, to pass to Django's `include`.

    Args:
        machine: One of the machines of the drafts that `TRAX_DRAFTS` names.
        **options: Passed to `Pages`. The sign-in URL and the language cookie default to Django's.
    """
    usual = {
        "sign_in_url": lazy(resolve_url, str)(settings.LOGIN_URL),  # The URLs are still loading.
        "language_cookie": settings.LANGUAGE_COOKIE_NAME,
    }
    return urls_for(Pages(machine, **usual | options).endpoints, are_pages=True)


def urls_for(endpoints: Iterable[Endpoint], *, are_pages: bool = False) -> list[URLPattern]:
    """URL patterns for these endpoints. A request that fails the CSRF check gets Django's 403.

    The exception is endpoints that `are_pages`. Signing in changes the CSRF token, so an honest
    person's old tab can fail the check. A page's view is told of the failure, writes nothing, and
    shows the form again with the person's typing.
    """
    by_path: dict[str, dict[str, Endpoint]] = {}
    for endpoint in endpoints:
        by_path.setdefault(endpoint.path, {})[endpoint.method] = endpoint
    return [
        path(
            at.removeprefix("/").replace("{", "<str:").replace("}", ">"),
            _view(by_method, are_pages),
            name=(by_method.get("GET") or next(iter(by_method.values()))).name,
        )
        for at, by_method in by_path.items()
    ]


def _view(by_method: dict[str, Endpoint], are_pages: bool) -> Callable[..., HttpResponseBase]:
    def respond(request: HttpRequest, /, **params: str) -> HttpResponseBase:
        method = "GET" if request.method == "HEAD" else request.method
        if (endpoint := by_method.get(method or "")) is None:
            return HttpResponseNotAllowed(by_method)
        drafts = site_drafts()
        # The CSRF check reads a posted form, and so would write a file of any size to disk. For a
        # page, the files are limited first. A form is left unread if its view will refuse it: a
        # JSON route takes none, and a page takes none that is past the ceiling.
        is_unread = posts_files(request)
        if is_unread and are_pages:
            max_bytes = _largest_form(drafts)
            limit_files(request, max_bytes)
            is_unread = is_past_ceiling(request, max_bytes)
        failure = None if is_unread else csrf.process_view(request, respond, (), {})
        if not are_pages:
            if failure and actor_of(request):  # A signed-out caller gets the route's own 401.
                return failure
            get_token(request)  # So that a script's first request brings it the cookie.
        asked = request_from(request, endpoint, params, is_verified=not (failure or is_unread))
        return response_from(_run(endpoint.view(in_place(drafts), asked)), request)

    csrf = CsrfViewMiddleware(respond)

    @login_not_required  # A middleware's redirect would lose the typing. Our views ask instead.
    @csrf_exempt  # This only bypasses the middleware. `respond` makes the same check.
    def view(request: HttpRequest, /, **params: str) -> HttpResponseBase:
        csrf.process_request(request)
        return csrf.process_response(request, respond(request, **params))

    for alias in connections:  # An effect's claim must be committed before the effect runs.
        non_atomic_requests(alias)(view)
    return view


def _largest_form(drafts: Drafts) -> int:
    room = max(map(upload_room, site_machines()), default=0)
    return post_limit(settings_of(drafts).max_bytes, room)


def _run(view: Coroutine[Any, Any, T]) -> T:
    """Run a view with no event loop. That works because nothing it awaits ever suspends."""
    try:
        view.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    view.close()
    raise RuntimeError("A view awaited something other than its drafts and its request's body.")
