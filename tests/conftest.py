pytest_plugins = ["tests.support.postgres", "tests.support.django_site"]
