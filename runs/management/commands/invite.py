from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import DatabaseError

from runs.accounts import invitations, people
from runs.core import permissions
from runs.core.lock import write_lock
from runs.core.refusal import Refused
from runs.management.options import SAME_FOLDER, OwnCommand
from runs.models import Role


class Command(OwnCommand):
    help = "Print a one-time link that invites someone, or resets their password if they exist."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="a name, an e-mail address, or 'Name <address>'")
        parser.add_argument("--role", choices=Role.values, help="of someone new; default: analyst")

    def handle(self, name: str, role: str | None, **options: Any) -> None:
        try:
            person = people.Person.parse(name)
            with write_lock():
                known = people.find(person)
                user = known or people.add(person, role or Role.ANALYST)
                if role and role != user.role:
                    raise Refused(
                        f"{user} already has the role {user.role}. Change it in Django admin, "
                        "or leave out --role."
                    )
                seed = invitations.issue(user)
        except Refused as refusal:
            raise CommandError(str(refusal)) from None
        except DatabaseError as error:
            raise CommandError(f"The database is not ready ({error}). {SAME_FOLDER}") from None
        self.stdout.write(settings.SITE_URL + invitations.path_of(seed))
        # Apart from the link, which a script may be reading.
        self.stderr.style_func = None
        self.stderr.write(
            f"It {'resets the password of' if known else 'invites'} {user.username} ({user.role}), "
            f"and works once within {invitations.LIFETIME.days} days."
        )
        if not permissions.admins():
            self.stderr.write("There is no admin yet. Invite one with --role admin.")
