"""What a test does to the bench's page, and to its drafts from another device."""

from playwright.sync_api import expect

from tests.http.shop import wait_for

REACTION_MS = 700  # Longer than the time for which the client takes a change as not yet seen.


class Elsewhere:
    """One person's drafts, from another device."""

    def __init__(self, client):
        self.client = client

    def load(self, machine="order"):
        return self.client.put(f"/{machine}/d").json()

    def take(self, *triggers, books=None):
        self.load()
        for trigger in triggers:
            input = {"sku": "book", "quantity": books} if trigger == "Add" else None
            step = {"trigger": trigger, "input": input}
            self.client.post("/order/d/advance", json=step).raise_for_status()

    def pay(self):
        return self.client.post(
            "/order/d/send", json={"trigger": "Pay", "token": self.load()["token"]}
        )

    def total(self):
        return self.load()["snapshot"]["context"]["total_cents"]

    def written(self):
        return self.load("notes")["forms"].get("Write", {})


def sign_in(browser, bench, name):
    browser.add_cookies([{"name": "user", "value": name, "url": bench.address}])


def shows(page, **texts):
    for id, text in texts.items():
        expect(page.locator(f"#{id}")).to_have_text(text)


def focus(page):
    page.evaluate("dispatchEvent(new Event('focus'))")


def in_storage(page):
    return page.evaluate("Object.values(localStorage).join()")


def until(page, condition):
    """Playwright handles routes only while it is called."""
    wait_for(lambda: page.wait_for_timeout(20) or condition())
