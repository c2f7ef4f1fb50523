"""A pytest plugin that sets up a Django site, whose database, drafts and URLs each test chooses."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import django
import httpx2
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from django.test import override_settings
from django.urls import include, path
from psycopg.conninfo import conninfo_to_dict

CSRF_TOKEN = "t" * 32
CSRF = {"Cookie": f"csrftoken={CSRF_TOKEN}", "X-CSRFToken": CSRF_TOKEN}

drafts = None


def pytest_configure():
    contrib = ["admin", "auth", "contenttypes", "messages", "sessions"]
    processors = [
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "django.template.context_processors.request",
    ]
    settings.configure(
        ALLOWED_HOSTS=["testserver"],
        DATABASES={"default": database_settings("sqlite:///:memory:")},
        INSTALLED_APPS=[*(f"django.contrib.{app}" for app in contrib), "trax_sm.django"],
        LOGGING_CONFIG=None,
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.locale.LocaleMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            f"{__name__}.header_user",
        ],
        SECRET_KEY="for tests",
        STATIC_URL="/static/",
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
        TIME_ZONE="UTC",
        TRAX_DRAFTS=f"{__name__}.drafts",
    )
    django.setup()


def header_user(get_response):
    """Signs in whoever the X-Owner header names."""

    def middleware(request):
        if name := request.headers.get("X-Owner"):
            request.user = SimpleNamespace(pk=name, is_authenticated=True)
        return get_response(request)

    return middleware


def database_settings(url):
    """Every request is atomic, which is the harder case."""
    if url.startswith("sqlite:///"):
        found = {"ENGINE": "django.db.backends.sqlite3", "NAME": url.removeprefix("sqlite:///")}
    else:
        options = conninfo_to_dict(url)
        name = options.pop("dbname")
        found = {"ENGINE": "django.db.backends.postgresql", "NAME": name, "OPTIONS": options}
    return {**found, "ATOMIC_REQUESTS": True}


@contextmanager
def database(url):
    """Makes this the default database, for every thread."""

    def forget_connection():
        connections["default"].close()
        del connections["default"]

    forget_connection()
    with patch.dict(
        connections.settings, connections.configure_settings({"default": database_settings(url)})
    ):
        try:
            yield
        finally:
            forget_connection()


class Urls:
    def __init__(self, patterns):
        self.urlpatterns = patterns


@contextmanager
def serving(site_drafts, root, patterns):
    """A client of the site, which is signed in as "one" and passes the CSRF check."""
    with (
        patch.object(sys.modules[__name__], "drafts", site_drafts),
        override_settings(ROOT_URLCONF=Urls([path(f"{root}/", include(patterns))])),
        httpx2.Client(
            transport=httpx2.WSGITransport(WSGIHandler()),
            base_url=f"http://testserver/{root}",
            headers={"X-Owner": "one", **CSRF},
        ) as client,
    ):
        yield client


def post_to_wsgi(path, headers, body, method="POST"):
    """Django's response. Unlike a client, it leaves the body unread, and may misstate its size."""
    environ = {"REQUEST_METHOD": method, "HTTP_HOST": "testserver"}
    environ["PATH_INFO"], _, environ["QUERY_STRING"] = path.partition("?")
    for name, value in headers.items():
        key = name.upper().replace("-", "_")
        environ[key if key.startswith("CONTENT_") else f"HTTP_{key}"] = value
    environ |= {"wsgi.input": body, "wsgi.url_scheme": "http"}
    return WSGIHandler()(environ, lambda *_: None)
