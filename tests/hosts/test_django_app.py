"""The app's views, migrations, admin and commands."""

import html
import re
import runpy
from importlib.resources import files

import pytest
from django.contrib import admin
from django.contrib.auth.models import Permission, User
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test import Client, modify_settings, override_settings
from django.urls import path

from tests.hosts.club import Founded, club, clubs, started, stored
from tests.pages.fund import fund
from tests.pages.tab import Tab
from tests.support import django_site
from trax_sm.django import api_urls, django_store, page_urls
from trax_sm.django.conf import site_drafts
from trax_sm.django.views import urls_for
from trax_sm.http.messages import Endpoint, Reply
from trax_sm.persistence import Drafts, Uploads, list_effects, open_store


def test_an_effect_gets_its_own_commits_under_atomic_requests(db):
    def charge(call):
        with open_store(db) as other:
            seen.extend(effect.key == call.key for effect in list_effects(other))
        return {}

    seen = []
    drafts = clubs(charge=charge)
    with django_site.serving(drafts, "api", api_urls()) as client:
        pay = {"trigger": "Pay", "token": client.put("/club/a").json()["token"]}
        assert client.post("/club/a/send", json=pay).is_success
    assert (seen, stored(drafts.at("one", "club", "a"))) == ([True], ("Paid", ["Chess"]))


def firm_of(request):
    return "firm"


@override_settings(TRAX_OWNER=f"{__name__}.firm_of")
def test_colleagues_share_an_owner_and_each_is_an_actor(db):
    drafts, rename = clubs(), {"trigger": "Rename", "input": {"name": "Go"}}
    with django_site.serving(drafts, "api", api_urls()) as client:
        client.put("/club/a")
        for user in ("one", "two"):
            client.post("/club/a/advance", json=rename, headers={"X-Owner": user})
        assert client.get("/club/a", headers={"X-Owner": ""}).status_code == 401
    assert [step.actor for step in drafts.at("firm", "club", "a").history()] == ["one", "two"]


def test_a_write_needs_the_csrf_token_that_a_read_gives(db):
    with django_site.serving(clubs(), "api", api_urls()) as client:
        del client.headers["Cookie"], client.headers["X-CSRFToken"]
        assert client.put("/club/a").status_code == 403
        assert client.put("/club/a", headers={"X-Owner": ""}).status_code == 401
        assert client.get("/club/a").status_code == 404
        assert client.put("/club/a").status_code == 403
        token = client.cookies["csrftoken"]
        assert client.put("/club/a", headers={"X-CSRFToken": token}).is_success


def test_a_page_is_told_of_a_failed_check_and_of_the_language():
    async def page(_, request):
        fresh = request.csrf_fields["csrfmiddlewaretoken"]
        return Reply(200, [("Fresh", fresh)], f"{request.is_verified} {request.language}".encode())

    urls = urls_for([Endpoint("POST", "/page", "page", page)], are_pages=True)
    with django_site.serving(clubs(), "pages", urls) as client:
        old = client.post("/page", data={"csrfmiddlewaretoken": "o" * 32})
        fresh = {"csrfmiddlewaretoken": old.headers["Fresh"]}
        again = client.post("/page", data=fresh, headers={"Accept-Language": "cy"})
    assert (old.text, again.text) == ("False en", "True cy")


@override_settings(LOGIN_URL="/sign-in/")
def test_a_site_that_requires_a_login_everywhere_keeps_typing_past_a_sign_out(db):
    required = "django.contrib.auth.middleware.LoginRequiredMiddleware"
    drafts = Drafts(django_store(), [fund])
    with (
        modify_settings(MIDDLEWARE={"append": required}),
        django_site.serving(drafts, "fund", page_urls(fund)) as client,
    ):
        client.base_url = "http://testserver"
        drafts.at("one", "fund", "a").start()
        page = Tab(client, "/fund/a/pages/organisation")
        page.html.select_one("input[type=text]")["value"] = "Tŷ Mawr"
        del client.headers["X-Owner"]
        assert page.press().response.status_code == 401
        assert page.html.select_one("input[type=text]")["value"] == "Tŷ Mawr"
        assert client.get("/fund/a").headers["Location"] == "/sign-in/?next=%2Ffund%2Fa"


def test_drafts_on_another_connection_are_refused(monkeypatch):
    with open_store("sqlite:///:memory:") as store:
        monkeypatch.setattr(django_site, "drafts", Drafts(store, []))
        with pytest.raises(ImproperlyConfigured, match="django_store"):
            site_drafts()


def test_a_database_that_would_never_commit_is_refused(monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "AUTOCOMMIT", False)
    with pytest.raises(ImproperlyConfigured, match="'default' has AUTOCOMMIT off"):
        django_store()


def test_the_migrations_match_the_models_and_reach_the_last_sql_file():
    call_command("makemigrations", "trax_sm", check=True, dry_run=True, verbosity=0)
    graph = MigrationLoader(None).graph
    [last] = graph.leaf_nodes("trax_sm")
    names = [file.name for file in (files("trax_sm.persistence") / "sql/sqlite").iterdir()]
    assert f"{graph.nodes[last].reaches}.sql" == max(names)


def test_the_tables_are_made_even_with_migrations_turned_off(database_url):
    off = dict.fromkeys(["admin", "auth", "contenttypes", "sessions", "trax_sm"])
    with django_site.database(database_url), override_settings(MIGRATION_MODULES=off):
        call_command("migrate", run_syncdb=True, verbosity=0)
        assert started(clubs()).advance("Found").ok


def test_flush_empties_our_tables(db):
    draft = started(clubs())
    draft.send("Pay", token=draft.load().token)
    call_command("flush", interactive=False, verbosity=0)
    ours = [name for name in connection.introspection.table_names() if "trax" in name]
    with connection.cursor() as cursor:
        for table in {*ours, "snapshot_draft", "effect_claim"} - {"trax_migration", "trax_machine"}:
            cursor.execute(f"select * from {table}")
            assert (table, cursor.fetchall()) == (table, [])


@pytest.fixture
def staff(db, monkeypatch):
    """A member of staff who may view, at a site whose provider is down."""
    emit_post_migrate_signal(0, False, "default")
    monkeypatch.setattr(django_site, "drafts", clubs(charge=lambda call: {"refused": True}))
    client = Client()
    client.user = User.objects.create(username="staff", is_staff=True)
    client.user.user_permissions.set(Permission.objects.filter(content_type__app_label="trax_sm"))
    client.force_login(client.user)
    with override_settings(ROOT_URLCONF=django_site.Urls([path("admin/", admin.site.urls)])):
        yield client


def follow(client, page, text):
    [link] = re.findall(f'<a href="([^"]*)">{re.escape(text)}</a>', page.text)[:1]
    return client.get(page.request["PATH_INFO"] * link.startswith("?") + html.unescape(link))


def test_the_admin_leads_to_a_drafts_answers_and_history_as_text(staff):
    started(django_site.drafts, "<b>", "a/&").advance("Rename", {"name": "<script>"})
    page = staff.get("/admin/")
    for link in ("Drafts", "Naming", "&lt;b&gt;", "a/&amp;"):
        page = follow(staff, page, link)
    assert "Rename" in page.text
    assert page.text.count("&lt;script&gt;") == 2
    assert "<b>" not in page.text


def test_the_admin_finds_a_draft_by_the_reference_that_its_owner_was_shown(staff):
    started(django_site.drafts, "ada", "BCDF-2345-XZ99").advance("Rename", {"name": "Chess club"})
    found = staff.get("/admin/trax_sm/snapshotdraft/", {"q": " bcdf-2345-xz99 "})
    assert "Chess club" in follow(staff, found, "BCDF-2345-XZ99").text
    for unknown in ("BCDF", "\0"):
        assert "There are none." in staff.get("/admin/trax_sm/snapshotdraft/", {"q": unknown}).text


def test_the_admin_shows_a_stuck_effect_only_to_those_who_may_view(staff):
    draft = started(django_site.drafts)
    draft.send("Pay", token=draft.load().token)
    pages = ["/admin/trax_sm/effectclaim/", "/admin/trax_sm/traxjob/"]
    assert all(">stuck<" in staff.get(page).text for page in pages)
    assert staff.get("/admin/trax_sm/snapshotdraft/1/delete/").status_code == 404
    staff.user.user_permissions.clear()
    assert {staff.get(page).status_code for page in [*pages, "/admin/trax_sm/snapshotdraft/"]} == {
        403
    }


def test_the_worker_runs_hooks_and_reports_one_that_fails(db, monkeypatch):
    mailed = []

    def mail(entry):
        mailed.append(entry.id)
        assert entry.id == "a"

    drafts = clubs(lambda entry: None, after_enter={Founded: mail})
    monkeypatch.setattr(django_site, "drafts", drafts)
    started(drafts).advance("Found")
    call_command("trax_worker", once=True)
    started(drafts, id="b").advance("Found")
    with pytest.raises(CommandError, match="Still pending: 1"):
        call_command("trax_worker", once=True, concurrency=1)
    assert mailed == ["a", "b"]


def test_the_upgrade_names_a_draft_that_it_cannot_migrate(db, monkeypatch):
    monkeypatch.setattr(django_site, "drafts", clubs())
    started(django_site.drafts)
    call_command("trax_upgrade")
    with connection.cursor() as cursor:
        cursor.execute("update snapshot_draft set version = %s", [club.version - 1])
    with pytest.raises(CommandError, match=r"1 cannot be upgraded.*\n.*declare a migration step"):
        call_command("trax_upgrade", dry_run=True)


@override_settings(LOGIN_URL="/sign-in/")
def test_the_apps_urls_serve_each_journey_and_keep_typing_past_a_stale_token(db, monkeypatch):
    drafts = Drafts(django_store(), [fund, club], {"charge": print}, uploads=Uploads("memory://a"))
    monkeypatch.setattr(django_site, "drafts", drafts)
    urls = runpy.run_module("trax_sm.django.urls")["urlpatterns"]
    with django_site.serving(drafts, "apply", urls) as client:
        assert client.put("/api/club/a").is_success
        assert client.get("/club/").status_code == 404
        signed_out = client.get("/fund/", headers={"X-Owner": ""})
        assert signed_out.headers["Location"] == "/sign-in/?next=%2Fapply%2Ffund%2F"

        client.put("/api/fund/a")
        client.base_url, client.follow_redirects = "http://testserver", True
        del client.headers["X-CSRFToken"], client.headers["Cookie"]
        tab = Tab(client, "/apply/fund/a/pages/organisation")
        tab.html.select_one("input[type=text]")["value"] = "Tŷ Mawr"
        client.cookies.clear()
        tab.choose("No").press()
        draft = drafts.at("one", "fund", "a")
        assert (draft.load().forms, draft.load().snapshot.context["organisation"]) == ({}, None)
        assert tab.press().was_redirected
        assert draft.load().snapshot.context["organisation"]["name"] == "Tŷ Mawr"


def test_djangos_client_follows_redirects_to_a_template_that_knows_the_user(db, tmp_path):
    (tmp_path / "tasks.html").write_text("{{ visit.request.native.user.pk }} has {{ draft.id }}")
    drafts = Drafts(django_store(), [fund], uploads=Uploads("memory://a"))
    drafts.at("one", "fund", "a").start()
    with django_site.serving(drafts, "apply", page_urls(fund, templates=[tmp_path])):
        response = Client(headers={"X-Owner": "one"}).get("/apply/", follow=True)
    assert (response.redirect_chain, response.text) == ([("/apply/a", 303)], "one has a")
