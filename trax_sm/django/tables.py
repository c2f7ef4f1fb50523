"""Applies trax-sm's SQL migrations on a Django connection."""

from typing import Any

from django.db import connections, router
from django.db.migrations.loader import MigrationLoader

from trax_sm.django.database import VENDORS, django_store
from trax_sm.persistence.database.migrations import Schema
from trax_sm.persistence.store import runner_of


def migrate_tables(alias: str) -> None:
    """Apply the missing SQL migrations, unless the database is unsupported or routed away."""
    if connections[alias].vendor in VENDORS and router.allow_migrate(alias, "trax_sm"):
        store = django_store(alias)
        runner_of(store).run(Schema("trax_sm.persistence", store.dialect).migrate())


def stand_in_for_migrations(using: str, **_: Any) -> None:
    """Create the real tables when Django migrations are turned off, as in some test setups.

    Django would otherwise create them from our placeholder models, which have no columns.
    """
    if MigrationLoader.migrations_module("trax_sm")[0] is None:
        migrate_tables(using)
