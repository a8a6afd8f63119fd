"""The first admin. There is no default password: a link that works once takes its place."""

from django.conf import settings
from django.utils.crypto import constant_time_compare, salted_hmac

from runs.core.lock import write_lock
from runs.models import Role, User


def setup_token() -> str:
    database = str(settings.DATABASES["default"]["NAME"])
    return salted_hmac("first-admin", database, algorithm="sha256").hexdigest()[:32]


def is_setup_open(token: str) -> bool:
    return constant_time_compare(token, setup_token()) and not User.objects.exists()


def create(user: User) -> User | None:
    """None if someone else came first."""
    with write_lock():
        if User.objects.exists():
            return None
        user.role = Role.ADMIN
        user.save()
    return user
