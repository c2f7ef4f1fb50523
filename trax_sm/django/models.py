"""Placeholder Django models for trax-sm's tables, so that `flush` and admin permissions work.

The ORM never reads or writes these tables. A draft must be read through its machine, which migrates
it, and written only by a step.
"""

from typing import Any

from django.db import models


class _NoRows(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().none()


class _OpaqueTable(models.Model):
    objects = _NoRows()

    class Meta:
        abstract = True


class SnapshotDraft(_OpaqueTable):
    class Meta:
        db_table = "snapshot_draft"
        verbose_name = "draft"
        default_permissions = ["view"]


class EffectClaim(_OpaqueTable):
    class Meta:
        db_table = "effect_claim"
        verbose_name = "effect"
        default_permissions = ["view"]


class TraxJob(_OpaqueTable):
    class Meta:
        db_table = "trax_job"
        verbose_name = "job"
        default_permissions = ["view"]


class TraxHistory(_OpaqueTable):
    class Meta:
        db_table = "trax_history"
        default_permissions = ()


class TraxFile(_OpaqueTable):
    class Meta:
        db_table = "trax_file"
        default_permissions = ()
