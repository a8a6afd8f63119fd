"""Adding, finding and listing people."""

import re
from dataclasses import dataclass
from itertools import count

from axes.models import AccessAttempt
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import Prefetch, Q, QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from runs.accounts import invitations
from runs.core.refusal import Refused
from runs.models import Invitation, User

MAX_NAME = 140  # Django allows 150, and a number may be added.


@dataclass(frozen=True, slots=True)
class Person:
    name: str = ""
    email: str = ""

    @classmethod
    def parse(cls, text: str) -> "Person":
        """A name, an address, or both as `Name <address>`."""
        name, email = User.normalize_username(" ".join(text.split())), ""
        if name.endswith(">") and "<" in name:
            name, _, email = name[:-1].rpartition("<")
        elif "@" in name:
            name, email = "", name
        person = cls(name.strip(' "'), email.strip().lower())
        if "@" in person.name or (person.email and not is_address(person.email)):
            raise Refused("That is not one e-mail address. Invite one person at a time.")
        if len(person.name) > MAX_NAME or not person.name.isprintable():
            raise Refused(f"A name has up to {MAX_NAME} printable characters.")
        if not any(map(str.isalnum, person.username)):
            raise Refused("Give a name or an e-mail address.")
        return person

    @property
    def username(self) -> str:
        """Their whole address, if Django allows it. A trimmed one could be someone else's."""
        if re.fullmatch(r"[\w.@+-]+", self.email) and len(self.email) <= MAX_NAME:
            return self.email
        name = self.name.lower().replace(" ", ".") if " " in self.name else self.name
        return re.sub(r"[^\w.+-]", "", self.email.partition("@")[0] or name)[:MAX_NAME]


def is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return len(text) <= 254


def find(person: Person) -> User | None:
    """Never by `email`, where anyone can type a colleague's address."""
    if person.email and (user := User.objects.filter(sso_email__iexact=person.email).first()):
        return user
    wanted = person.email or person.username
    alike = User.objects.filter(username__iexact=wanted)
    return alike.filter(username=wanted).first() or alike.first()


def add(person: Person, role: str) -> User:
    """Inside `write_lock`. They have no password yet."""
    names = (f"{person.username}{number if number > 1 else ''}" for number in count(1))
    username = next(n for n in names if not User.objects.filter(username__iexact=n).exists())
    first, _, last = ("" if person.name == username else person.name).partition(" ")
    return User.objects.create_user(
        username, person.email, role=role, sso_email=person.email, first_name=first, last_name=last
    )


def claiming(email: str) -> Q:
    """Every account that names this address, whoever typed it."""
    return Q(sso_email__iexact=email) | Q(email__iexact=email) | Q(username__iexact=email)


def deactivated_without_address() -> QuerySet[User]:
    """Single sign-on cannot tell these people from new colleagues, except by their username."""
    unknown = User.objects.filter(is_active=False, email="", sso_email="", identities=None)
    return unknown.exclude(username__contains="@")


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of the People page."""

    user: User
    state: str
    is_newcomer: bool
    invitation: Invitation | None
    """A link that still works: an admin's, or else one that was requested."""
    projects: list[str]


def entries() -> list[Entry]:
    locked_out = set(lockouts().values_list("username", flat=True))
    links = Invitation.objects.select_related("invited_by").order_by("is_reset_request")
    everyone = User.objects.prefetch_related("projects", Prefetch("invitations", links))
    return [
        _entry(user, user.username in locked_out)
        for user in everyone.order_by("-is_active", Lower("username"))
    ]


def lockouts() -> QuerySet[AccessAttempt]:
    found: QuerySet[AccessAttempt] = AccessAttempt.objects.filter(
        failures_since_start__gte=settings.AXES_FAILURE_LIMIT,
        attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME,
    )
    return found


def _entry(user: User, is_locked_out: bool) -> Entry:
    invitation = next(filter(invitations.is_open, user.invitations.all()), None)
    is_newcomer = invitations.is_newcomer(user)
    if not user.is_active:
        state = "Deactivated"
    elif is_locked_out:
        state = "Locked out"
    elif is_newcomer:
        state = "Invited" if invitation else "Invitation expired"
    else:
        state = "Active"
    projects = [project.name for project in user.projects.all() if not project.is_archived]
    return Entry(user, state, is_newcomer, invitation, projects)
