import pytest

from tests.authoring.conftest import define  # noqa: F401
from tests.cli.conftest import trax  # noqa: F401
from tests.journeys.forms import source


@pytest.fixture
def build(define):  # noqa: F811
    """Builds the small form, varied as `source` says."""
    return lambda *changes, **more: define(source(*changes, **more), prelude="").fund
