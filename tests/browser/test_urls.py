"""URLs are parsed by the host, and Chromium's parser is not Node's."""

from itertools import product

from pydantic import HttpUrl

from tests.fuzz.meanings import machine_for
from tests.fuzz.models import URL_PARTS
from tests.fuzz.node import RUNTIME

ENTER_EACH = """async ([ir, texts]) => {
  const machine = (await import("/index.js")).machineFromIr(ir);
  const results = texts.map((value) => machine.advance(machine.initial(), "Enter", { value }));
  return results.map((result) => result.snapshot?.context.value ?? null);
}"""


def serve_runtime(route):
    if path := route.request.url.removeprefix("http://localhost/"):
        route.fulfill(path=RUNTIME / path)
    else:
        route.fulfill(content_type="text/html", body="")


def test_chromium_takes_the_urls_that_the_server_takes(chromium):
    texts = sorted({"".join(parts) for parts in product(*URL_PARTS)})[::3]
    machine = machine_for(HttpUrl)
    results = [machine.advance(machine.initial(), "Enter", {"value": text}) for text in texts]
    page = chromium.new_page()
    page.route("**/*", serve_runtime)
    page.goto("http://localhost/")
    theirs = page.evaluate(ENTER_EACH, [machine.ir, texts])
    assert theirs == [result.snapshot.context["value"] if result.ok else None for result in results]
