"""Each release that adds a SQL migration adds a migration here too, to call `migrate_tables`."""

from django.db import migrations, models

from trax_sm.django.tables import migrate_tables

_MODELS = [
    ("Draft", "snapshot_draft", ["view"]),
    ("Effect", "effect_claim", ["view"]),
    ("File", "trax_file", ()),
    ("Job", "trax_job", ["view"]),
    ("Step", "trax_history", ()),
]


class Migration(migrations.Migration):
    initial = False  # Or `--fake-initial` could take a table of 0.1.0 for today's.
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
                    {"db_table": table, "default_permissions": permissions},
                )
                for name, table, permissions in _MODELS
            ]
        ),
    ]
