"""Reads the app's two Django settings, `TRAX_DRAFTS` and `TRAX_OWNER`."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest
from django.utils.module_loading import import_string

from trax_sm.django.database import DjangoRunner
from trax_sm.engine import Machine
from trax_sm.persistence import Drafts, Store
from trax_sm.persistence.handles import settings_of, store_of
from trax_sm.persistence.store import runner_of


def site_drafts() -> Drafts:
    """The `Drafts` that the setting `TRAX_DRAFTS` names."""
    if not isinstance(path := getattr(settings, "TRAX_DRAFTS", None), str):
        raise ImproperlyConfigured('Set TRAX_DRAFTS to the path of your Drafts: "app.flow.drafts".')
    drafts = import_string(path)
    # On a connection of its own, a step would commit apart from the site's writes.
    if not (isinstance(drafts, Drafts) and isinstance(runner_of(store_of(drafts)), DjangoRunner)):
        raise ImproperlyConfigured(f"TRAX_DRAFTS names {path}, not a Drafts(django_store(), ...).")
    return drafts


def site_store() -> Store:
    return store_of(site_drafts())


def site_machines() -> list[Machine]:
    return [release.machine for release in settings_of(site_drafts()).releases.values()]


def actor_of(request: HttpRequest) -> str | None:
    return str(request.user.pk) if request.user.is_authenticated else None


def owner_of(request: HttpRequest) -> str:
    """The owner of the request's drafts, or a blank if nobody is signed in.

    `TRAX_OWNER` is not called for an anonymous visitor, so it cannot give them all one owner.
    """
    if (actor := actor_of(request)) is None:
        return ""
    if path := getattr(settings, "TRAX_OWNER", None):
        return import_string(path)(request) or ""
    return actor
