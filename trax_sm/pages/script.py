"""Gives the pages' JavaScript what it needs: the machine, each page's settings, and its routes."""

from datetime import UTC, datetime
from typing import cast

import orjson

from trax_sm.authoring.languages.page_texts import PAGE_TEXTS, built_in_texts
from trax_sm.codegen.browser_ir import server_texts, without_server_rules, without_texts
from trax_sm.engine import Machine, Rejected
from trax_sm.engine.machine import program_of
from trax_sm.http.messages import Endpoint, Reply, Request
from trax_sm.http.replies import reply
from trax_sm.http.requests import owner_tag
from trax_sm.http.routes import ROUTES, JsonRoute
from trax_sm.ir.document import Document
from trax_sm.ir.expressions import walk
from trax_sm.ir.sites import expression_sites
from trax_sm.ir.values import JsonObject
from trax_sm.pages.controls import Control
from trax_sm.pages.rendering import Asset
from trax_sm.pages.visit import PageVisit
from trax_sm.persistence import AsyncDrafts, Draft

_DRAFTS = "/-/drafts"


def machine_files(machine: Machine) -> list[Asset]:
    """The JSON files from which the script builds the machine, one for each language.

    Anyone can read them, so they hold no rule of a server-only edge.
    """
    document = without_server_rules(program_of(machine).document)
    nodes = (node for site in expression_sites(document) for node in walk(site.value))
    shared = {
        "ir": without_server_rules(cast(Document, machine.ir)),
        "customHandlers": sorted({n[1] for n in nodes if n[0] in ("customGuard", "customReducer")}),
        "texts": PAGE_TEXTS,
    }
    withheld = server_texts(program_of(machine).document) - {text.key for text in built_in_texts()}
    locales = {name: without_texts(machine.locale(name), withheld) for name in machine.locales}
    return [
        Asset(f"machine.{name}.json", orjson.dumps(shared | {"locale": locale}))
        for name, locale in locales.items()
    ]


def script_settings(
    visit: PageVisit,
    form: Control | None = None,
    draft: Draft | None = None,
    *,
    submitted: Draft | None = None,
) -> JsonObject:
    """The JSON that a page embeds for the script.

    `form` is a page of questions. If its `draft` is given too, the script saves what is typed
    there. `submitted` is a draft whose leftover typing the script should erase from the device.
    """
    request = visit.request
    question = form and {
        "page": form.field.name,
        "boxes": form.value,
        "kept": draft and draft.forms.get(form.field.name),
        "draft": draft and _address_of(visit, draft) | {"headers": dict(request.csrf_headers)},
    }
    return {
        "machineUrl": visit.asset_url(f"machine.{visit.language.name}.json"),
        "schemaHash": visit.machine.schema_hash,
        "now": (visit.now or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds"),
        "question": question,
        "submitted": submitted and _address_of(visit, submitted) | {"machineId": visit.machine.id},
    }


def _address_of(visit: PageVisit, draft: Draft) -> JsonObject:
    request = visit.request
    return {"url": request.root + _DRAFTS, "id": draft.id, "ownerTag": owner_tag(request)}


def script_endpoints(machine: Machine) -> list[Endpoint]:
    """The JSON routes that the script needs to load a draft and save typing, and no others.

    The client starts with a PUT, which normally creates a draft. Here it only loads one.
    """
    by_name = {route.call.__name__: route for route in ROUTES}
    load, keep = by_name["load_draft"], by_name["keep_form"]
    return [_for_machine(machine, route) for route in (load, load._replace(method="PUT"), keep)]


def _for_machine(machine: Machine, route: JsonRoute) -> Endpoint:
    async def view(drafts: AsyncDrafts, request: Request) -> Reply:
        if request.params["machine"] != machine.id:
            return reply(Rejected("unknown-machine", "There is no such flow."))
        if request.owner and not request.is_verified:
            return Reply(403, [])
        return await route.view(drafts, request)

    name = f"script_{route.method.lower()}_{route.call.__name__}"
    return Endpoint(route.method, _DRAFTS + route.path, name, view)
