"""The default URLs: the JSON routes under `api/`, and each journey under its machine's id."""

from django.urls import include, path

from trax_sm.django.conf import site_machines
from trax_sm.django.views import api_urls, page_urls
from trax_sm.engine.machine import program_of

app_name = "trax_sm"
urlpatterns = [
    path("api/", include(api_urls())),
    *(
        path(f"{machine.id}/", include((page_urls(machine), machine.id)))
        for machine in site_machines()
        if program_of(machine).journeys
    ),
]
