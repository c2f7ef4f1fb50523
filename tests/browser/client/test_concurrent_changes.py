"""Nobody's change is overwritten silently."""

from tests.browser.client.using import shows, until
from tests.browser.using import button, field, fill
from tests.http.shop import wait_for


def test_a_repeated_step_does_not_let_the_next_overwrite_a_change(open_tab, elsewhere):
    page, held = open_tab(), []
    page.route("**/advance?*", lambda route: held.append(route), times=1)
    button(page, "Add").click()
    button(page, "Add").click()
    until(page, lambda: held)
    held[0].fetch()
    elsewhere.take("Add", books=5)
    held[0].abort()
    shows(page, problem="conflict", status="saved", total="60")
    assert elsewhere.total() == 6000


def test_typing_in_two_tabs_merges_and_a_clash_is_reported(open_tab, elsewhere):
    older, newer = open_tab("notes"), open_tab("notes")
    fill(newer, {"body": "A long text"})
    older.wait_for_function("flow.forms.Write?.body === 'A long text'")
    field(older, "title").press("x")
    wait_for(lambda: elsewhere.written() == {"title": "x", "body": "A long text"})

    field(older, "body").press("y")
    shows(older, problem="conflict", status="unsaved")
    [clash] = older.evaluate("flow.clashes")
    assert (clash["path"], clash["mine"], clash["theirs"]) == (["body"], "y", "A long text")
    assert elsewhere.written()["body"] == "A long text"


def test_a_save_that_lands_late_does_not_beat_newer_typing(open_tab, elsewhere, bench):
    page = open_tab("notes")
    bench.proxy_open.clear()
    fill(page, {"body": "Older"})
    wait_for(lambda: bench.arrived)
    page.context.set_offline(True)  # So that closing sends nothing more.
    fill(page, {"body": "Newest"})
    page.close()
    bench.proxy_open.set()
    wait_for(lambda: bench.served)
    page.context.set_offline(False)
    shows(open_tab("notes"), problem="")
    assert elsewhere.written()["body"] == "Newest"
