"""Importing the package is cheap: what only some users need is loaded only for them."""

import subprocess
import sys

import pytest

OPTIONAL = {"z3", "psycopg", "fastapi", "django", "typer", "babel"}


def optional_packages_loaded_by(module):
    program = f"import sys, {module}; print(*sys.modules)"
    return OPTIONAL & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )


@pytest.mark.parametrize("module", ["trax_sm", "trax_sm.persistence", "trax_sm.http.routes"])
def test_the_core_loads_no_solver_driver_web_framework_or_command_line(module):
    assert optional_packages_loaded_by(module) == set()


def test_the_router_adds_only_fastapi():
    assert optional_packages_loaded_by("trax_sm.http.fastapi") == {"fastapi"}
