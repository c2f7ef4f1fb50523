import pytest

pytest_plugins = ["tests.support.postgres", "tests.support.django_site"]


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One worker more than there are cores, since many tests wait for a browser or a lease."""
    return (yield) + 1
