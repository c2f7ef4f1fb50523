"""A read-only admin for drafts, their history, unsettled effects and jobs."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from typing import Any
from urllib.parse import urlencode

import orjson
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html

from trax_sm.django import models
from trax_sm.django.conf import site_drafts, site_store
from trax_sm.persistence import (
    DraftRejected,
    draft_history,
    draft_stats,
    list_effects,
    list_jobs,
    show_draft,
)
from trax_sm.persistence.operations.inspection import find_drafts

_PAGE_SIZE = 100


@dataclass
class _ReportTable:
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    footer: str = ""


class _ReportAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """A read-only admin page of tables, which replaces Django's list and edit views."""

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.changelist_view)
        return [path("", view, name=f"trax_sm_{self.opts.model_name}_changelist")]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": str(self.opts.verbose_name_plural).capitalize(),
            "search_label": self.search_help_text,
            "tables": self.tables(request.GET.dict()),
        }
        request.current_app = self.admin_site.name
        return TemplateResponse(request, "admin/trax_sm/report.html", context)

    def tables(self, query: dict[str, str]) -> list[_ReportTable]:
        """The tables to show for this query string."""
        raise NotImplementedError


@admin.register(models.EffectClaim)
class EffectAdmin(_ReportAdmin):
    def tables(self, query: dict[str, str]) -> list[_ReportTable]:
        effects = sorted(list_effects(site_store()), key=lambda each: each.status != "stuck")
        return [_of_records("Effects with no outcome yet, stuck ones first", effects)]


@admin.register(models.TraxJob)
class JobAdmin(_ReportAdmin):
    def tables(self, query: dict[str, str]) -> list[_ReportTable]:
        return [_of_records("Work still to do, most urgent first", list_jobs(site_store()))]


@admin.register(models.SnapshotDraft)
class DraftAdmin(_ReportAdmin):
    search_help_text = "Reference"

    def tables(self, query: dict[str, str]) -> list[_ReportTable]:
        match query:
            case {"owner": owner, "machine": machine, "id": id}:
                return _one_draft(owner, machine, id)
            case {"owner": owner, "machine": machine}:
                return [_drafts_of(owner, machine, query.get("after"))]
            case {"machine": machine, "state": state}:
                return [_drafts_in(machine, state, query.get("after"))]
            case {"q": reference} if reference.strip():
                return [_drafts_with_id(reference.strip())]
        return [_counts()]


def _counts() -> _ReportTable:
    rows = [
        [
            each.machine,
            each.version,
            _link(each.state, machine=each.machine, state=each.state),
            each.drafts,
            each.pending,
        ]
        for each in draft_stats(site_store())
    ]
    return _ReportTable("By state", ["machine", "version", "state", "drafts", "pending"], rows)


def _drafts_in(machine: str, state: str, after: str | None) -> _ReportTable:
    page = site_drafts().search(machine, state=state, limit=_PAGE_SIZE, after=after)
    if isinstance(page, DraftRejected):
        raise Http404(page.message)
    found: list[tuple[str, str, object]] = [(d.owner, d.id, d.updated_at) for d in page]
    found += [(owner, id, why.code) for (owner, id), why in page.unreadable.items()]
    rows = [
        [
            _link(id, owner=owner, machine=machine, id=id),
            _link(owner, owner=owner, machine=machine),
            activity,
        ]
        for owner, id, activity in found
    ]
    more = _link("Next page", machine=machine, state=state, after=page.next) if page.next else ""
    return _ReportTable(f"{machine}: {state}", ["id", "owner", "last activity"], rows, more)


def _drafts_of(owner: str, machine: str, after: str | None) -> _ReportTable:
    page = site_drafts().list(owner, machine, limit=_PAGE_SIZE, after=after)
    if isinstance(page, DraftRejected):
        raise Http404(page.message)
    states = {draft.id: draft.snapshot.state for draft in page}
    states |= {id: why.code for id, why in page.unreadable.items()}
    rows = [[_link(id, owner=owner, machine=machine, id=id), state] for id, state in states.items()]
    more = _link("Next page", owner=owner, machine=machine, after=page.next) if page.next else ""
    return _ReportTable(f"{machine}: {owner}", ["id", "state"], rows, more)


def _drafts_with_id(reference: str) -> _ReportTable:
    try:
        found = find_drafts(site_store(), reference, _PAGE_SIZE)
    except ValueError:  # No draft can have such an id.
        found = []
    rows = [
        [_link(id, owner=owner, machine=machine, id=id), owner, machine, state]
        for owner, machine, id, state in found
    ]
    return _ReportTable(f"Reference: {reference}", ["id", "owner", "machine", "state"], rows)


def _one_draft(owner: str, machine: str, id: str) -> list[_ReportTable]:
    try:
        draft = show_draft(site_store(), owner, machine, id)
    except ValueError as error:
        raise Http404(str(error)) from None
    if draft is None:
        raise Http404("There is no such draft.")
    snapshot = draft.snapshot
    about = [owner, snapshot.version, snapshot.state, draft.updated_at, draft.pending]
    parts = {"Answers": snapshot.context, "Half typed": draft.forms, "Set aside": draft.set_aside}
    steps = [
        [step.at, step.actor, step.trigger, step.before, step.after, _json(step.input)]
        for step in draft_history(site_store(), owner, machine, id)
    ]
    return [
        _ReportTable(
            f"{machine}: {id}", ["owner", "version", "state", "activity", "pending"], [about]
        ),
        *(
            _ReportTable(caption, ["name", "value"], [[name, _json(part[name])] for name in part])
            for caption, part in parts.items()
            if part
        ),
        _ReportTable("History", ["at", "actor", "trigger", "from", "to", "input"], steps),
    ]


def _of_records(caption: str, records: Iterable[Any]) -> _ReportTable:
    """A table with one row for each dataclass instance, and one column for each of its fields."""
    records = list(records)
    headings = [each.name.replace("_", " ") for each in fields(records[0])] if records else []
    return _ReportTable(caption, headings, [astuple(record) for record in records])


def _link(text: str, /, **query: str) -> str:
    return format_html('<a href="?{}">{}</a>', urlencode(query), text)


def _json(value: object) -> str | None:
    return None if value is None else orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()
