import pytest
from django.core.management import call_command

from tests.support import django_site
from tests.support.postgres import fresh_database


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def migrated_url(request, tmp_path_factory):
    def migrated(url):
        with django_site.database(url):
            call_command("migrate", verbosity=0)
        return url

    if request.param == "sqlite":
        yield migrated(f"sqlite:///{tmp_path_factory.mktemp('django') / 'site.db'}")
    else:
        with fresh_database(request.getfixturevalue("postgres_server")) as url:
            yield migrated(url)


@pytest.fixture
def db(migrated_url):
    """The site's database, once of each kind. It is emptied as a `TransactionTestCase`'s is."""
    with django_site.database(migrated_url):
        yield migrated_url
        call_command("flush", interactive=False, verbosity=0, inhibit_post_migrate=True)
