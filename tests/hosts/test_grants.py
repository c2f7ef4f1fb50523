"""examples/grants, run as its README says, in Chromium and with a real SMTP server."""

import email
import email.policy
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect
from psycopg.conninfo import conninfo_to_dict

from tests.browser.conftest import PATIENCE_MS, chromium  # noqa: F401
from tests.http.shop import PATIENCE, wait_for
from tests.install.shell import ROOT
from tests.support.postgres import free_port, fresh_database

PROJECT = ROOT / "examples/grants"
PASSWORD = "for-this-test"
BUDGET = "\ufeffItem,Cost\r\nSlates,£1200\r\n".encode()
LIBPQ = {
    "dbname": "PGDATABASE",
    **{n: f"PG{n.upper()}" for n in ("host", "port", "user", "password")},
}


class Site:
    """The project's commands, on one database. It is also the SMTP server's handler."""

    def __init__(self, folder, postgres_url=None):
        self.port, self.mail_port, self.mails = free_port(), free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"
        given = conninfo_to_dict(postgres_url or "")
        self.environment = os.environ | {"GRANTS_DATA": str(folder), "PGDATABASE": ""}
        self.environment |= {LIBPQ[name]: given[name] for name in LIBPQ if name in given}
        self.environment["EMAIL_PORT"] = str(self.mail_port)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def manage(self, *arguments):
        with self.running(*arguments) as process:
            assert process.wait(PATIENCE) == 0

    @contextmanager
    def running(self, *arguments):
        command = [sys.executable, "manage.py", *arguments]
        with subprocess.Popen(command, cwd=PROJECT, env=self.environment) as process:
            try:
                yield process
            finally:
                process.terminate()

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def site(request, tmp_path_factory):
    with ExitStack() as stack:
        url = None
        if request.param == "postgres":
            url = stack.enter_context(fresh_database(request.getfixturevalue("postgres_server")))
        site = Site(tmp_path_factory.mktemp("grants"), url)
        site.manage("migrate", "--verbosity=0")
        site.manage("demo_users", PASSWORD)
        smtp = Controller(site, "127.0.0.1", site.mail_port, ready_timeout=PATIENCE)
        smtp.start()
        stack.callback(smtp.stop)
        stack.enter_context(site.running("runserver", "--noreload", f"127.0.0.1:{site.port}"))
        stack.enter_context(site.running("trax_worker", "--interval=0.2"))
        wait_for(site.is_listening)
        yield site


@pytest.fixture(params=[True, False], ids=["script", "no script"])
def log_in(request, chromium, site):  # noqa: F811
    """Gives a page on that user's own device. Any error in it fails the test."""
    contexts, errors = [], []

    def log_in(user, path="/", locale="en-GB"):
        contexts.append(chromium.new_context(java_script_enabled=request.param, locale=locale))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(site.url + path)
        type_password(page, user)
        return page

    log_in.has_script = request.param
    yield log_in
    for context in contexts:
        context.close()
    assert not errors


def type_password(page, user):
    page.locator("[name=username]").fill(user)
    page.locator("[name=password]").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def press(page, name="Save and continue"):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).first.click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def test_two_colleagues_submit_one_application(site, log_in):
    treasurer = log_in("treasurer")
    press(treasurer, re.compile("Start (now|another)"))
    reference = re.search("/apply/([^/?]+)", treasurer.url)[1]
    draft = f"/apply/{reference}"

    secretary = log_in("secretary", draft, locale="cy")
    expect(secretary.get_by_role("heading", level=1)).to_have_text("Gwneud cais am grant bach")
    follow(secretary, "Amdanoch chi")
    secretary.get_by_label("Cyfeiriad e-bost").fill(" neuadd@example.org ")
    secretary.get_by_role("radio", name="Cymraeg").check()

    treasurer.goto(site.url + draft)
    follow(treasurer, "Your project")
    treasurer.get_by_label("Project name").fill("To newydd i'r Tŷ")
    treasurer.get_by_label("What will you do?").fill("Mend the <roof>.")
    if log_in.has_script:  # Its writes pass Django's CSRF check too.
        expect(treasurer.get_by_role("main")).to_contain_text("Your typing is saved.")
    press(treasurer)
    treasurer.get_by_label("How much do you need?").fill("£1,200.50")

    # The sign-in ends in another tab. Signing in again changes the CSRF token.
    other_tab = treasurer.context.new_page()
    other_tab.goto(site.url + draft)
    press(other_tab, "Log out")
    type_password(other_tab, "treasurer")
    press(treasurer)
    expect(treasurer.get_by_label("How much do you need?")).to_have_value("£1,200.50")
    press(treasurer)

    for name, says in [("budget.exe", "one of these types"), ("Cyllideb tŷ.csv", None)]:
        file = {"name": name, "mimeType": "text/csv", "buffer": BUDGET}
        treasurer.locator("input[type=file]").set_input_files(file)
        treasurer.get_by_role("button", name="Save and continue").click()
        if says:
            expect(treasurer.get_by_role("main")).to_contain_text(says)
    expect(treasurer.get_by_role("heading", level=1)).to_have_text("Apply for a small grant")

    press(secretary, "Cadw a pharhau")
    secretary.goto(f"{site.url}{draft}/pages/budget")
    assert download(secretary, "Cyllideb tŷ.csv") == ("Cyllideb tŷ.csv", BUDGET)
    for page in (treasurer, secretary):
        page.goto(f"{site.url}{draft}/check")
    press(treasurer, "Submit")
    press(secretary, "Cyflwyno")
    for page in (treasurer, secretary):
        expect(page.locator(".panel")).to_contain_text(reference)

    assessor = log_in("assessor", "/admin/fund/application/")
    row = assessor.get_by_role("row").filter(has_text=reference)
    expect(row).to_have_text(re.compile("To newydd i'r Tŷ.*£1,200.50.*treasurer"))
    assert download(assessor, "Cyllideb tŷ.csv") == ("Cyllideb tŷ.csv", BUDGET)
    for_staff = site.url + row.get_by_role("link").last.get_attribute("href")
    assert treasurer.request.get(for_staff).status == 403

    jobs = f"{site.url}/admin/trax_sm/traxjob/"
    wait_for(lambda: "after_enter" not in assessor.request.get(jobs).text())
    [mail] = [each for each in site.mails if reference in each["Subject"]]
    assert mail["To"] == "neuadd@example.org"
    assert 'ar gyfer "To newydd i\'r Tŷ"' in mail.get_content()


def test_the_projects_own_tests_pass(site):
    site.manage("test", "fund", "--verbosity=0")
