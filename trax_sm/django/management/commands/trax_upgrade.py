"""`manage.py trax_upgrade`: migrates stored drafts to their machines' versions."""

from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from trax_sm.cli import errors
from trax_sm.cli.commands.drafts import upgrade_with_progress
from trax_sm.django.conf import site_machines, site_store


class Command(BaseCommand):
    help = "Migrate stored drafts to their machine's version. Safe to stop, repeat and run live."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="Only list what would fail.")

    def handle(self, *_: Any, dry_run: bool, **__: Any) -> None:
        try:
            upgrade_with_progress(site_store(), site_machines(), dry_run=dry_run)
        except errors.CommandError as error:
            raise CommandError(error) from None
