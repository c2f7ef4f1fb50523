"""The client needs nothing that Safari 15.4 lacks."""

from tests.browser.client.using import shows
from tests.browser.using import button


def test_it_pays_without_what_safari_15_4_lacks(browser, open_tab, bench):
    browser.add_init_script(
        """for (const [owner, ...names] of [
            [AbortSignal, "timeout", "any"], [Promise, "withResolvers"], [Response, "json"],
            [Object, "groupBy"], [Map, "groupBy"], [Array, "fromAsync"], [URL, "canParse", "parse"],
            [Array.prototype, "toSorted", "toReversed", "toSpliced", "with"],
            [String.prototype, "isWellFormed", "toWellFormed"], [URLSearchParams.prototype, "size"],
            [Set.prototype, "union", "intersection", "difference"], [window, "requestIdleCallback"],
            [Iterator.prototype, "map", "filter", "some", "every", "find", "toArray", "flatMap"],
        ]) for (const name of names) delete owner[name]"""
    )
    page = open_tab()
    for name in ("Add", "Next", "Pay $12"):
        button(page, name).click()
    shows(page, state="Paid")
