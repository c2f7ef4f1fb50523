"""Names our tables to Django, so that `flush` empties them and the admin has permissions for them.

The ORM never reads or writes them. A draft is read through its machine, which migrates it, and is
written only by a step.
"""

from typing import Any

from django.db import models


class _NoRows(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().none()


class _Table(models.Model):
    objects = _NoRows()

    class Meta:
        abstract = True


class Draft(_Table):
    class Meta:
        db_table = "snapshot_draft"
        default_permissions = ["view"]


class Effect(_Table):
    class Meta:
        db_table = "effect_claim"
        default_permissions = ["view"]


class Job(_Table):
    class Meta:
        db_table = "trax_job"
        default_permissions = ["view"]


class Step(_Table):
    class Meta:
        db_table = "trax_history"
        default_permissions = ()


class File(_Table):
    class Meta:
        db_table = "trax_file"
        default_permissions = ()
