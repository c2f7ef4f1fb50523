"""Answering one page of the large form and being shown the next, in Django, on Postgres.

Every contender is behind the same middleware, has the first half of the form answered, and is
called in this process, by a signed-in user.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.utils.http import urlencode
from psycopg.conninfo import conninfo_to_dict

from benchmarks.large_form import PAGES, Page, pages_of_form
from benchmarks.peers.with_formtools import posted, session_data
from benchmarks.results import Lead, Result
from benchmarks.timing import Contender, undisturbed
from tests.support.postgres import ThrowawayPostgres

_HIDDEN = re.compile(r'<input type="hidden" name="([^"]+)" value="([^"]*)"')
_FIRST_QUESTION = re.compile(r'id="(?:id_)?(page_\d+)[.-]question_0"')


def question_pages() -> Iterator[Result]:
    pages = list(pages_of_form())
    # The first page past the middle that asks for an essay, and is not the last of its section.
    page, following = next(
        (page, following)
        for page, following in pairwise(pages[PAGES // 2 :])
        if "essay" in page.questions.values() and page.section == following.section
    )
    earlier = {each.name: each.answer() for each in pages[: pages.index(page)]}
    with ThrowawayPostgres(durable=True) as server:
        _start_django(server.url)
        ours, redirecting, direct = undisturbed(
            _ours(earlier, page, following),
            _formtools(f"/redirecting/{page.name}", "redirecting", earlier, page, following),
            _formtools("/direct", "application", earlier, page, following),
        )
        connection.close()
    measure = "A page's POST and the next GET"
    yield Lead(measure, ours, "django-formtools", redirecting, target=1)
    yield Lead(measure, ours, "django-formtools, in one request", direct, target=1)


def _start_django(url: str) -> None:
    database = {name.upper(): value for name, value in conninfo_to_dict(url).items()}
    database |= {"ENGINE": "django.db.backends.postgresql", "NAME": database["DBNAME"]}
    settings.configure(
        ALLOWED_HOSTS=["testserver"],
        DATABASES={"default": database},
        INSTALLED_APPS=[
            *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")),
            "trax_sm.django",
            "formtools",
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        ROOT_URLCONF="benchmarks.wizard_site",
        SECRET_KEY="benchmark",
        TEMPLATES=[
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
        ],
        TRAX_DRAFTS="benchmarks.wizard_site.drafts",
    )
    django.setup()
    call_command("migrate", verbosity=0)


def _signed_in(name: str) -> tuple[Client, str]:
    from django.contrib.auth.models import User  # Models need Django to have started.

    client, user = Client(enforce_csrf_checks=True), User.objects.create(username=name)
    client.force_login(user)
    return client, str(user.pk)


def _ours(earlier: dict[str, Any], page: Page, following: Page) -> Contender:
    from benchmarks.wizard_site import drafts, form

    client, owner = _signed_in("ours")
    draft = drafts.at(owner, form.id, "1")
    draft.start()
    for name, answer in earlier.items():
        assert draft.advance(name, answer).ok
    address, hidden = f"/ours/1/pages/{page.name}", dict[str, str]()
    boxes = form.format_form(page.name, page.answer(), plain_html=True)
    return Contender(
        lambda: _post(client, address, hidden | boxes),
        following.name,
        lambda runs: hidden.update(_HIDDEN.findall(client.get(address).text)),
    )


def _formtools(
    address: str, wizard: str, earlier: dict[str, Any], page: Page, following: Page
) -> Contender:
    client, _ = _signed_in(wizard)
    hidden = dict(_HIDDEN.findall(client.get(address, follow=True).text))
    boxes = posted(page.name, page.answer()) | {f"{wizard}-current_step": [page.name]}
    [stored] = session_data(earlier, page.name).values()

    def go_back(runs: int) -> None:
        session = client.session
        session[f"wizard_{wizard}"] = stored
        session.save()

    return Contender(lambda: _post(client, address, {**hidden, **boxes}), following.name, go_back)


def _post(client: Client, address: str, boxes: Mapping[str, Any]) -> str:
    """Gives the name of the page that is then shown."""
    body = urlencode(boxes, doseq=True)
    reply = client.post(address, body, "application/x-www-form-urlencoded")
    if reply.status_code != 200:
        reply = client.get(reply["Location"])
    [shown] = _FIRST_QUESTION.findall(reply.text)
    return str(shown)
