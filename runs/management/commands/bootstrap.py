import os
from typing import Any

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.urls import reverse

from runs.accounts import first_admin
from runs.management.options import OwnCommand
from runs.models import SeltzHealth, User
from runs.worker import recovery


class Command(OwnCommand):
    help = "Migrate the database and arrange for the first admin. Safe to repeat."

    def handle(self, **options: Any) -> None:
        self.warn_of_real_database()
        try:
            connection.ensure_connection()
        except OperationalError as error:
            raise CommandError(f"Cannot reach the database: {error}") from None
        call_command("migrate", verbosity=0, interactive=False)
        call_command("clearsessions")
        recovery.check_for_restore(SeltzHealth.load())  # Before anyone can add new work.
        if not first_admin.is_needed():
            return
        username = os.environ.get("DJANGO_SUPERUSER_USERNAME")
        password = os.environ.get("DJANGO_SUPERUSER_PASSWORD")
        if username and password and not User.objects.filter(username=username).exists():
            User.objects.create_superuser(username, password=password)
            self.stdout.write(f"Created the admin {username}.")
        else:
            link = settings.SITE_URL + reverse("setup", args=[first_admin.setup_token()])
            self.stdout.write(
                f"Create the first admin with this link. It works once:\n\n  {link}\n\n"
            )
