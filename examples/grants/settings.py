"""Settings for your own computer. Set PGDATABASE, and libpq's other variables, for Postgres."""

import os
from pathlib import Path

DATA = Path(os.environ.get("GRANTS_DATA", Path(__file__).parent))

DEBUG = True
SECRET_KEY = "django-insecure-for-this-example-only"
ROOT_URLCONF = "fund.urls"
STATIC_URL = "static/"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "fund",
    "trax_sm.django",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
            ]
        },
    }
]

TRAX_DRAFTS = "fund.drafts.drafts"
TRAX_OWNER = "fund.drafts.owner_of"

SQLITE: dict[str, object] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA / "grants.db",
    "OPTIONS": {"transaction_mode": "IMMEDIATE"},
}
POSTGRES: dict[str, object] = {
    "ENGINE": "django.db.backends.postgresql",
    "NAME": os.environ.get("PGDATABASE"),
}
DATABASES = {"default": (POSTGRES if POSTGRES["NAME"] else SQLITE) | {"ATOMIC_REQUESTS": True}}

STORAGES = {
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    "uploads": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": DATA / "uploads", "file_permissions_mode": 0o600},
    },
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("cy", "Cymraeg")]
TIME_ZONE = "Europe/London"

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/apply/"
LOGOUT_REDIRECT_URL = "login"

EMAIL_HOST = "127.0.0.1"
EMAIL_PORT = int(os.environ.get("EMAIL_PORT", "8025"))
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = "grants@example.org"
