"""All that the app serves: `path("apply/", include("trax_sm.django.urls"))`."""

from django.urls import include, path

from trax_sm.django.views import api_urls

app_name = "trax_sm"
urlpatterns = [path("api/", include(api_urls()))]
