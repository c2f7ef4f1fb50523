"""Posts that no page of ours would make."""

from random import Random

import pytest

from tests.pages.tab import Tab

NAMES = [
    *("items", "items.0", "items.0.what", "items.7.pounds", "items.x", "items.0.what.more", ""),
    *("starts", "starts.day", "payment", "payment.kind", "payment.@bank", "payment.@bank.account"),
    *("themes", "themes.0", "summary", "summary.0", "address", "agrees", "." * 200),
    *(f"_trax_{name}" for name in ("add", "remove", "action", "version", "language", "step")),
]
VALUES = [
    "",
    " ",
    "1",
    "-1",
    "9" * 5000,
    "\0",
    "\u0663",
    "bank",
    "later",
    "restore",
    "Submit",
    *NAMES,
]


def hidden_in(page):
    return {each["name"]: each.get("value", "") for each in page.html.select("input[name^=_trax_]")}


@pytest.mark.parametrize("path", ["/pages/costs", "/pages/project", "/check"])
def test_no_mixture_of_inputs_is_a_fault_of_the_server(tab, client, complete, path):
    random = Random(0)
    for _ in range(40):
        own = {name: value for name, value in hidden_in(tab(path)).items() if name not in NAMES}
        posted = {name: random.choice(VALUES) for name in random.sample(NAMES, 3)}
        reply = client.post(f"/apply/A1{path}", data={"_trax_step": "Submit"} | own | posted)
        assert reply.status_code < 500, posted


def test_too_many_rows_are_refused_and_not_stored(tab, client, draft):
    posted = hidden_in(tab("/pages/costs")) | {f"items.{at}": "" for at in range(400)}
    assert client.post("/apply/A1/pages/costs", data=posted).status_code == 413
    assert Tab(client, "/apply/A1/pages/costs").response.is_success
