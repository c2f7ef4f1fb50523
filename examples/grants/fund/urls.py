"""The form is under /apply/, and the staff's pages under /admin/."""

from pathlib import Path

from django.contrib import admin
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.generic import RedirectView

from trax_sm.django import page_urls

from .admin import download_budget
from .form import grant

pages = page_urls(grant, several=True, templates=[Path(__file__).parent / "pages"])

urlpatterns = [
    path("", RedirectView.as_view(url="/apply/")),
    path("apply/", include(pages)),
    path("sign-in/", LoginView.as_view(), name="login"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("budgets/<int:pk>", download_budget, name="budget"),
    path("admin/", admin.site.urls),
]
