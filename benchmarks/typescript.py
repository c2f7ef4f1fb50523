"""Times the TypeScript engine under Node, as it is built in ts-runtime/dist.

The workloads are those of the Python engine. typescript.mjs runs them, and this module reports.
"""

import json
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.large_form import pages_of_form
from benchmarks.peers import with_surveyjs
from benchmarks.results import Lead, Overhead, Result
from benchmarks.sizes import scaled
from benchmarks.workloads import CHECKOUT, LOAN, Workload, large_form, small_machines

_BY_SECTION = "SurveyJS, split by section"


def steps() -> Iterator[Result]:
    """One step in memory, against XState.

    V8 sometimes leaves XState three times slower for a whole process, so each machine runs in
    three processes, and the one that is best for XState counts.
    """
    plain = [each for each in small_machines() if each.machine.id in ("turnstile", "order")]
    for workload in (*plain, CHECKOUT, LOAN):
        leads = (_step_in_one_process(workload) for _ in range(scaled(3)))
        yield min(leads, key=lambda lead: lead.ratio)


def _step_in_one_process(workload: Workload) -> Lead:
    [[ours, by_actor, by_transition]] = _in_node("step", [_as_json(workload)])
    theirs, api = min((by_actor, "actor.send"), (by_transition, "transition"))
    return Lead(f"TypeScript step, {workload.name}", ours, f"XState's {api}", theirs, target=5)


def requests() -> Iterator[Result]:
    """A request on each small machine, against JSON. One process runs all, as a server does."""
    workloads = small_machines()
    found = _in_node("request", map(_as_json, workloads))
    for workload, (ours, floor) in zip(workloads, found, strict=True):
        yield Overhead(f"TypeScript request, {workload.name}", ours, "JSON", floor, target=2.5)


def large_form_requests() -> Iterator[Result]:
    """On the large form: a request against JSON and SurveyJS, and a live step against SurveyJS."""
    [[ours, floor, theirs, ours_live, theirs_live]] = _in_node("form", [large_form_as_json()])
    yield Overhead("TypeScript request, large form", ours, "JSON", floor, target=2.5)
    yield Lead("TypeScript request, large form", ours, _BY_SECTION, theirs, target=20)
    measure = "TypeScript step and progress, large form"
    yield Lead(measure, ours_live, _BY_SECTION, theirs_live, target=100)


def large_form_as_json() -> dict[str, Any]:
    """The workload, with the same form and step for SurveyJS."""
    form, pages = large_form(), list(pages_of_form())
    [at] = (at for at, page in enumerate(pages) if page.name == form.trigger)
    section = [page for page in pages if page.section == pages[at].section]
    # The section's first page may follow from an answer in the one before.
    needed = [page.name for page in section] + [page.follows for page in section if page.follows]
    return _as_json(form) | {
        "following": pages[at + 1].name,
        "survey": {
            "whole": with_surveyjs.survey(pages),
            "wholeData": with_surveyjs.data(form.context),
            "section": with_surveyjs.survey(section),
            "sectionData": with_surveyjs.data({name: form.context[name] for name in needed}),
            "answer": with_surveyjs.data(form.changes),
        },
    }


def _as_json(workload: Workload) -> dict[str, Any]:
    wires = {"stored": workload.stored, "advanced": workload.advanced}
    return {"ir": workload.machine.ir, "trigger": workload.trigger, "input": workload.input} | wires


def _in_node(measure: str, workloads: Iterable[dict[str, Any]]) -> list[list[float]]:
    command = ["node", str(Path(__file__).with_suffix(".mjs")), measure]
    seconds: list[list[float]] = json.loads(
        subprocess.check_output(command, input=json.dumps(list(workloads)), text=True)
    )
    return seconds
