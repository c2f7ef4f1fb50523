"""The first use of the large form in Chromium, before any of the code has been optimised."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.results import Lead, Result
from benchmarks.sizes import scaled
from benchmarks.typescript import large_form_as_json
from tests.browser.conftest import FLAGS

ROOT = Path(__file__).parent.parent
ROUNDS = scaled(15)

# Each opens the stored draft at one page, and names that page's first question.
_OURS = """({ ir, stored, trigger }) => {
  const machine = Trax.machineFromIr(ir);
  const progress = machine.progress(machine.rehydrate(stored).snapshot);
  const [first] = Trax.describeForm(machine, trigger).fields;
  return progress.path.includes(trigger) && `${trigger}_${first.name}`;
}"""
_SURVEYJS = """({ survey, trigger }) => {
  const model = new Survey.Model(survey.PART);
  model.data = survey.PARTData;
  model.currentPage = model.getPageByName(trigger);
  return model.currentPage.questions[0].name;
}"""
_TIMED = """(text) => {
  const workload = JSON.parse(text);
  const started = performance.now();
  const output = (USE)(workload);
  return [(performance.now() - started) / 1000, output];
}"""


def first_use() -> Iterator[Result]:
    bundle = "npx rolldown ts-runtime/dist/index.js --format iife --name Trax --minify"
    runtime = subprocess.check_output(bundle.split(), cwd=ROOT, text=True)
    surveyjs = (ROOT / "node_modules/survey-core/survey.core.min.js").read_text("utf-8")
    uses = [
        (runtime, _OURS),
        *((surveyjs, _SURVEYJS.replace("PART", part)) for part in ("whole", "section")),
    ]
    workload = large_form_as_json()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        rounds = [[_seconds(browser, *use, workload) for use in uses] for _ in range(ROUNDS)]
    ours, whole, section = map(median, zip(*rounds, strict=True))
    yield Lead("First use in a browser, large form", ours, "SurveyJS", whole, target=5)
    yield Lead("First use in a browser, large form", ours, "SurveyJS, one section", section, 1)


def _seconds(browser: Browser, library: str, use: str, workload: dict[str, Any]) -> float:
    """In a new page, which has its own process. Loading the library is not timed."""
    with browser.new_page() as page:
        page.add_script_tag(content=library)
        seconds, output = page.evaluate(_TIMED.replace("USE", use), json.dumps(workload))
    assert output == f"{workload['trigger']}_question_0", output
    return float(seconds)
