"""Creates trax-sm's tables by applying its SQL migrations, and declares their Django models.

A release that adds a SQL migration must add a Django migration too, to call `migrate_tables` again.
"""

from django.db import migrations, models

from trax_sm.django.tables import migrate_tables

_VIEWED = {"default_permissions": ["view"]}
_HIDDEN = {"default_permissions": ()}
_MODELS = {
    "SnapshotDraft": {"db_table": "snapshot_draft", "verbose_name": "draft", **_VIEWED},
    "EffectClaim": {"db_table": "effect_claim", "verbose_name": "effect", **_VIEWED},
    "TraxJob": {"db_table": "trax_job", "verbose_name": "job", **_VIEWED},
    "TraxFile": {"db_table": "trax_file", **_HIDDEN},
    "TraxHistory": {"db_table": "trax_history", **_HIDDEN},
}


class Migration(migrations.Migration):
    initial = False  # Otherwise `--fake-initial` could mistake the tables of 0.1.0 for today's.
    reaches = "0003_files"

    operations = [
        migrations.RunPython(lambda _, editor: migrate_tables(editor.connection.alias)),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name,
                    [
                        (
                            "id",
                            models.AutoField(
                                "ID", primary_key=True, auto_created=True, serialize=False
                            ),
                        )
                    ],
                    options,
                )
                for name, options in _MODELS.items()
            ]
        ),
    ]
