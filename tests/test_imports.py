"""Importing the package is cheap: what only some users need is loaded only for them."""

import subprocess
import sys

import pytest

OPTIONAL = {"z3", "psycopg", "fastapi", "django", "typer", "babel"}


def loaded_by(module):
    """The modules that are loaded once all of its names have been used, lazy ones too."""
    program = f"from {module} import *; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


@pytest.mark.parametrize("module", ["trax_sm", "trax_sm.persistence", "trax_sm.http.routes"])
def test_the_core_loads_no_solver_driver_web_framework_or_command_line(module):
    assert OPTIONAL & loaded_by(module) == set()


def test_the_router_adds_only_fastapi():
    assert OPTIONAL & loaded_by("trax_sm.http.fastapi") == {"fastapi"}


def test_commits_load_nothing_that_only_machines_and_drafts_need():
    unneeded = {"authoring.builders", "engine.machine", "engine.forms", "persistence.drafts"}
    assert {f"trax_sm.{name}" for name in unneeded} & loaded_by("trax_sm.commits") == set()


def test_declaring_a_system_loads_nothing_that_only_running_it_needs():
    program = "import sys, trax_sm.commits; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"trax_sm.commits.runtime", "trax_sm.persistence.store"}.isdisjoint(loaded)


def test_a_lazy_name_is_listed_before_it_is_loaded_and_an_unknown_one_is_refused():
    program = (
        "import trax_sm as t; print('Machine' in dir(t), 'Machine' in vars(t), hasattr(t, 'x'))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [
        b"True",
        b"False",
        b"False",
    ]
