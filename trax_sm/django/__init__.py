"""A Django app that stores drafts on Django's own database connection, and serves them."""

from importlib.util import find_spec

if find_spec("django") is None:
    raise ImportError("trax_sm.django needs Django: pip install 'trax-sm[django]'", name="django")

from trax_sm.django.database import django_store
from trax_sm.django.views import api_urls, page_urls

__all__ = ["api_urls", "django_store", "page_urls"]
