"""The measures by name, and the running of one."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pkgutil import resolve_name

from benchmarks.results import Result

# Named, not imported, so that one measure does not load what the others need.
MEASURES = {
    "step": "benchmarks.python:steps",
    "request": "benchmarks.python:requests",
    "large-form": "benchmarks.python:large_form_requests",
    "ts-step": "benchmarks.typescript:steps",
    "ts-request": "benchmarks.typescript:requests",
    "ts-large-form": "benchmarks.typescript:large_form_requests",
    "first-use": "benchmarks.browser:first_use",
    "advance": "benchmarks.stored:advances",
    "effects": "benchmarks.stored:effects",
    "http": "benchmarks.serving:throughput",
    "pages": "benchmarks.pages:question_pages",
    "commits": "benchmarks.commits:throughput",
    "queries": "benchmarks.queries:questions",
    "scaling": "benchmarks.scaling:growth",
    "journeys": "benchmarks.journeys:long_forms",
    "checks": "benchmarks.checks:proofs",
    "start": "benchmarks.starts:start_up",
    "import": "benchmarks.imports:import_time",
}


def take(name: str) -> list[Result]:
    """In a new process, so that no measure pays for the heap or the threads that another left."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_results, name).result()


def _results(name: str) -> list[Result]:
    return list(resolve_name(MEASURES[name])())
