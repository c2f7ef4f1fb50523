"""Each how-to guide works when it is followed, and its site does what the guide says."""

import socket
import subprocess
from contextlib import contextmanager

import httpx2

from tests.http.shop import LOOPBACK, PATIENCE
from tests.install.test_first_tutorial import apply_as_a_charity
from tests.install.tutorial import DOCS
from tests.manual.guides import Reader
from tests.pages.serving import serving
from tests.pages.tab import Tab
from tests.support.postgres import free_port
from tests.support.waiting import wait_for

SERVE_A_HOSTED_PAYMENT = """
from stall import stall
from trax_sm.persistence import Awaiting

effects = {"charge": lambda call: Awaiting({"url": "https://pay.example/1"})}
"""


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield
        finally:
            process.terminate()
            process.wait(PATIENCE)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def client_of(port, **options):
    address = f"http://127.0.0.1:{port}"
    return httpx2.Client(base_url=address, follow_redirects=True, **LOOPBACK, **options)


def book(client, tables):
    tab = Tab(client, "/").press("Start now").follow("Continue")
    return tab.fill({"How many tables?": tables}).press()


def test_every_guide_has_a_test():
    tests = {f"test_{page.stem.replace('-', '_')}" for page in DOCS.glob("how-to/*.md")}
    assert tests - globals().keys() == set()


def test_change_a_live_form(tmp_path):
    reader = Reader(tmp_path)
    reader.save_the_tutorials_journey()
    assert list(reader.follow("change-a-live-form.md")) == []


def test_add_a_language(tmp_path):
    reader = Reader(tmp_path)
    reader.save_the_tutorials_journey()
    [[serve]] = reader.follow("add-a-language.md")
    with serving(*serve, **reader.shell) as client:
        tab = apply_as_a_charity(client).follow("Change Your project").follow("Français")
        assert tab.texts(".site") == ["Fonds du village"]
        tab.fill({"Montant": "12,50"}).press("Enregistrer et continuer")
        assert "£12.50" in tab.follow("English").texts(".typed")


def test_take_a_payment(tmp_path):
    reader = Reader(tmp_path)
    [[serve]] = reader.follow("take-a-payment.md")
    with serving(*serve, **reader.shell) as client:
        tab = book(client, "9")
        assert "£135" in tab.text
        assert "Your card was refused." in tab.press("Pay").text
        tab.follow("Change Your stall").fill({"How many tables?": "2"}).press()
        assert "Your reference" in tab.press("Pay").text

    (tmp_path / "site_with_link.py").write_text(SERVE_A_HOSTED_PAYMENT, encoding="utf-8")
    serve[-1:] = ["site_with_link.py", "--templates", "templates"]
    with serving(*serve, **reader.shell) as client:
        tab = book(client, "2").press("Pay")
        assert tab.texts("a[href='https://pay.example/1']") == ["Go to the payment page"]


def test_use_django(tmp_path):
    reader = Reader(tmp_path, DJANGO_SUPERUSER_PASSWORD="a-password")
    [[create_user, serve]] = reader.follow("use-django.md")
    options = ["--no-input", "--username", "ada", "--email", "ada@example.org"]
    subprocess.run([*create_user, *options], check=True, **reader.shell)
    port = free_port()
    with (
        running([*serve, str(port), "--noreload"], **reader.shell),
        client_of(port) as client,
    ):
        wait_for(lambda: is_listening(port))
        tab = Tab(client, "/apply/fund/")
        form = {each["name"]: each.get("value") for each in tab.html.select("input[name]")}
        form |= {"username": "ada", "password": "a-password"}
        signed_in = client.post(tab.response.url, data=form)
        tab.open(signed_in.url).press("Start now").follow("Continue")
        tab.fill({"Name of your group": "Chess club", "How much do you need?": "90"})
        assert "Your reference" in tab.choose("No").press().press("Submit").text
        assert "Stored drafts" in client.get("/admin/").text


def test_deploy(tmp_path, postgres_url):
    reader = Reader(tmp_path, TRAX_DATABASE_URL=postgres_url)
    reader.save_the_tutorials_journey()
    steps = reader.follow("deploy.md")
    _set_the_url, (serve, work) = next(steps), next(steps)
    log = tmp_path / "worker.log"
    with (
        # The server inherits a socket that is already listening, so requests wait while it starts.
        socket.create_server(("127.0.0.1", 0)) as listener,
        log.open("w") as output,
        running(
            [*serve, "--fd", str(listener.fileno())], pass_fds=[listener.fileno()], **reader.shell
        ),
        running(work, stdout=output, **reader.shell),
        client_of(listener.getsockname()[1], headers={"X-Forwarded-User": "ada"}) as client,
    ):
        [reference] = apply_as_a_charity(client).press("Submit").texts(".panel strong")
        wait_for(lambda: log.read_text() == f"Application {reference} is from ada.\n")
    assert list(steps) == []
