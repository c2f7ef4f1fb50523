"""What the fund's staff see: each submitted application, and its budget."""

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.html import format_html

from .drafts import uploads
from .models import Application


@admin.register(Application)
class ApplicationAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["reference", "project", "amount", "submitted_by", "budget_file"]
    exclude = ["budget"]

    def amount(self, application: Application) -> str:
        pounds, pence = divmod(application.pence, 100)
        return f"£{pounds:,}.{pence:02}"

    def budget_file(self, application: Application) -> str | None:
        if not application.budget:
            return None
        url = reverse("budget", args=[application.pk])
        return format_html('<a href="{}">{}</a>', url, application.budget["name"])


@permission_required("fund.view_application", raise_exception=True)
def download_budget(request: HttpRequest, pk: int) -> FileResponse:
    if not (budget := get_object_or_404(Application, pk=pk).budget):
        raise Http404
    return FileResponse(uploads.open(budget["id"]), as_attachment=True, filename=budget["name"])
