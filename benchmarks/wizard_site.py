"""A Django site that asks the large form as our pages, and as two of formtools' wizards."""

from django.contrib.auth.decorators import login_required
from django.urls import include, path

from benchmarks.large_form import import_large_form
from benchmarks.peers.with_formtools import redirecting_view, wizard_view
from trax_sm.django import django_store, page_urls
from trax_sm.persistence import Drafts

form = import_large_form().form
drafts = Drafts(django_store(), [form])

# The pages need a signed-in user, so the wizards are given that job too.
urlpatterns = [
    path("ours/", include(page_urls(form))),
    path("redirecting/<step>", login_required(redirecting_view("step")), name="step"),
    path("direct", login_required(wizard_view())),
]
