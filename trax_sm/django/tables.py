"""Creates the tables from the same SQL as every other host."""

from typing import Any

from django.db import connections, router
from django.db.migrations.loader import MigrationLoader

from trax_sm.django.database import VENDORS, django_store
from trax_sm.persistence.database.migrations import Schema
from trax_sm.persistence.store import runner_of


def migrate_tables(alias: str) -> None:
    """Apply whichever SQL migrations are missing. A database of another kind is passed over."""
    if connections[alias].vendor in VENDORS and router.allow_migrate(alias, "trax_sm"):
        store = django_store(alias)
        runner_of(store).run(Schema("trax_sm.persistence", store.dialect).migrate())


def stand_in_for_migrations(using: str, **_: Any) -> None:
    """With migrations turned off, as in some tests, Django would make tables from our models."""
    if MigrationLoader.migrations_module("trax_sm")[0] is None:
        migrate_tables(using)
