"""Registers trax-sm as a Django app."""

from django.apps import AppConfig
from django.core import checks
from django.db.models.signals import pre_migrate

from trax_sm.django.tables import stand_in_for_migrations


class TraxConfig(AppConfig):
    name = "trax_sm.django"
    label = "trax_sm"
    verbose_name = "Stored drafts"
    default_auto_field = "django.db.models.AutoField"

    def ready(self) -> None:
        pre_migrate.connect(stand_in_for_migrations, sender=self)
        checks.register(_check_exports, "trax_sm")


def _check_exports(**_: object) -> list[checks.CheckMessage]:
    # A web process runs no checks, and so should not pay for importing the command line.
    from trax_sm.django.checks import check_exports

    return check_exports()
