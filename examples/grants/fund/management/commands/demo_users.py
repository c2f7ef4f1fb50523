"""`manage.py demo_users PASSWORD`: two colleagues who apply, and one member of staff."""

from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, User
from django.core.management import BaseCommand


class Command(BaseCommand):
    help = "Create the users treasurer, secretary and assessor, with this password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("password")

    def handle(self, *_: Any, password: str, **__: Any) -> None:
        hall, _is_new = Group.objects.get_or_create(name="Village hall")
        hashed = make_password(password)
        for name in ("treasurer", "secretary", "assessor"):
            is_staff = name == "assessor"
            fields = {"password": hashed, "is_staff": is_staff, "is_superuser": is_staff}
            user, _is_new = User.objects.update_or_create(fields, username=name)
            user.groups.set([] if is_staff else [hall])
