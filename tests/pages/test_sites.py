"""What a host can set, and the states that come before and after a journey."""

import json
from dataclasses import replace
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel

from machines.turnstile.turnstile import turnstile
from tests.pages.fund import fund, in_welsh_too
from tests.pages.tab import Tab
from trax_sm import DefinitionError, MachineBuilder, Money, State, Trigger, derived
from trax_sm.http.messages import Request
from trax_sm.pages import Pages
from trax_sm.persistence import Awaiting, Declined


def test_one_template_can_be_replaced_or_extended(serve, draft, tmp_path):
    own = {
        "fields/radios.html": "<p class='own'>{{ control.label }}</p>",
        "base.html": "{% extends 'trax-sm/base.html' %}{% block footer %}<p class='own'>Help</p>"
        "{% endblock %}",
        "pages/organisation.html": "\ufeff{% extends 'question.html' %}{% block intro %}"
        "<p class='own'>Read me</p>{% endblock %}",
    }
    for name, text in own.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    page = Tab(serve(templates=[tmp_path]), "/apply/A1/pages/organisation")
    assert page.texts(".own") == ["Read me", "Is it a charity?", "Help"]
    assert page.response.text.startswith("<!doctype")


def test_a_template_gets_the_hosts_own_request(serve, tmp_path):
    (tmp_path / "start.html").write_text("{{ visit.request.native.app.title }}")
    assert serve(templates=[tmp_path]).get("/apply/").text == "FastAPI"


def test_the_language_is_the_browsers_until_one_is_chosen(serve, draft, tmp_path):
    client = serve(in_welsh_too(tmp_path))
    client.headers["Accept-Language"] = "fi, en;q=0.5, cy-GB;q=0.8"
    page = Tab(client, "/apply/A1/pages/organisation?then=check")
    assert (page.html.html["lang"], page.heading) == ("cy", "Eich sefydliad")
    assert "Name: Rhowch ateb." in page.press("Cadw a pharhau").problems
    assert "Name: Enter an answer." in page.follow("English").problems
    assert page.follow("Back").heading == "Check your answers"


def test_the_script_gets_only_the_routes_that_keep_typing(client, draft):
    routes = "/apply/-/drafts/fund"
    assert client.put(f"{routes}/A1/forms/costs", json={"items": []}).is_success
    assert client.put(f"{routes}/A1").json()["forms"] == {"costs": {"items": []}}
    assert client.put(f"{routes}/new").status_code == 404
    assert client.post(f"{routes}/A1/advance", json={"trigger": "guidance"}).status_code == 404
    assert client.delete(f"{routes}/A1").status_code == 405


def test_assets_are_cached_by_their_content(tab, client):
    address = tab().html.select_one("link[rel=stylesheet]")["href"]
    assert "immutable" in client.get(address).headers["cache-control"]
    assert client.get(f"{address}0").headers["cache-control"] == "no-store"
    assert client.get("/apply/-/assets/base.html").status_code == 404


def test_a_post_that_the_host_could_not_verify_is_shown_again(tab, draft, monkeypatch):
    page = tab("/pages/organisation").fill({"Name": "A"}).choose("No")
    with monkeypatch.context() as patch:
        unverified = lambda **given: replace(Request(**given), is_verified=False)  # noqa: E731
        patch.setattr("trax_sm.http.fastapi.conversion.Request", unverified)
        assert page.press().response.status_code == 403
    assert draft.load().prefill("organisation") is None
    assert page.press().problems == []


class Seats(BaseModel):
    count: int


class Welcome(State): ...


class Booking(State):
    seats: Seats | None = None

    @derived
    def price(self) -> Annotated[int, Money("GBP")]:
        return self.seats.count * 1225 if self.seats else 0


class Paid(Booking): ...


class Begin(Trigger): ...


class Pay(Trigger): ...


class Card(BaseModel):
    number: int


def tickets():
    flow = MachineBuilder("tickets", initial=Welcome(), committed=[Paid])
    flow.on(Welcome, Begin).to(Booking)
    flow.journey(Booking).section("all", "Tickets").page("seats", "Seats")
    flow.on(Booking, Pay).when_complete().effect("charge", request=Card).to(Paid)
    return flow.build()


@pytest.fixture
def paying(serve):
    """A tab at the check page, and the numbers of the cards that have been tried."""
    tried = []

    def charge(call):
        tried.append(call.request.number)
        if call.request.number == 1:
            raise Declined("That card was declined.")
        return Awaiting({}) if call.request.number == 2 else Pay()

    page = Tab(serve(tickets(), drafts={"effects": {"charge": charge}}), "/apply/")
    page.press("Start now").press("Begin").follow("Continue").fill({"Count": "2"}).press()
    return page, tried


def test_a_step_with_an_effect_runs_it_once(paying):
    page, tried = paying
    assert page.fill({"Number": "x"}).press("Pay").problems == ["Number: Enter a whole number."]
    assert page.fill({"Number": "1"}).press("Pay", times=2).problems == ["That card was declined."]
    assert page.fill({"Number": "3"}).press("Pay", times=2).texts(".answers dd") == ["2", "£24.50"]
    assert (page.heading, tried) == ("Your form has been submitted", [1, 3])


def test_no_price_is_paid_that_was_not_shown(paying):
    page, tried = paying
    assert page.texts(".amounts dt, .amounts dd") == ["Price", "£24.50"]
    Tab(page.client, page.response.url).follow("Change Seats").fill({"Count": "4"}).press()
    page.fill({"Number": "3"}).press("Pay")
    assert page.problems[0].startswith("The answers changed")
    assert (page.texts(".amounts dd"), tried) == (["£49"], [])


def test_paying_deletes_no_typing_that_the_check_page_did_not_mention(paying):
    page, tried = paying
    colleague = Tab(page.client, page.response.url).follow("Change Seats")
    colleague.fill({"Count": "4"}).press("Save and finish later")
    assert page.fill({"Number": "3"}).press("Pay").problems[0].startswith("Someone typed")
    assert tried == []
    assert page.press("Pay").heading == "Your form has been submitted"


def test_an_effect_with_no_outcome_yet_is_not_shown_as_submitted(paying):
    page, _ = paying
    page.fill({"Number": "2"}).press("Pay")
    assert page.follow("Check again").heading == "We are working on it"


@pytest.mark.parametrize(("card", "is_erased"), [("2", False), ("3", True)])
def test_unsent_typing_stays_on_the_device_while_a_payment_may_be_declined(paying, card, is_erased):
    page, _ = paying
    settings = json.loads(page.fill({"Number": card}).press("Pay").html.find(id="settings").string)
    assert bool(settings["submitted"]) is is_erased


class Sign(Trigger):
    signed_by: str
    agrees: Literal[True]


@pytest.mark.parametrize("link", ["All sections", "Change Seats", "Tickets"])
def test_links_out_of_the_check_page_keep_its_typing_but_not_its_declaration(serve, link):
    flow = MachineBuilder("tickets", initial=Booking(), committed=[Paid])
    flow.journey(Booking).section("all", "All").page("seats", "Seats")
    flow.on(Booking, Sign).when_complete().to(Paid)
    page = Tab(serve(flow.build()), "/apply/").press("Start now").follow("Continue")
    check = page.fill({"Count": "2"}).press().response.url
    assert page.fill({"Signed by": "Sam"}).choose("Agrees").follow(link).response.url != check
    assert page.open(check).value("Signed by") == "Sam"
    assert not page.control("Agrees").has_attr("checked")
    assert page.choose("Agrees").press("Sign").heading == "Your form has been submitted"


class Loose(BaseModel):
    anything: dict[str, int]


class Asking(State):
    loose: Loose | None = None


def test_what_cannot_be_drawn_is_refused_at_once(tmp_path):
    flow = MachineBuilder("loose", initial=Asking())
    flow.journey(Asking).section("all", "All").page("loose", "Loose")
    with pytest.raises(DefinitionError, match="No control can ask for anything in loose"):
        Pages(flow.build())
    with pytest.raises(DefinitionError, match="turnstile has no journey"):
        Pages(turnstile)
    with pytest.raises(ValueError, match="no folder of templates"):
        Pages(fund, templates=[tmp_path / "missing"])
