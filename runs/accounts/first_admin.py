"""The first admin. There is no default password: a link that works once takes its place."""

from django.conf import settings
from django.utils.crypto import constant_time_compare, salted_hmac

from runs.core.lock import write_lock
from runs.models import Role, User


def setup_token() -> str:
    database = str(settings.DATABASES["default"]["NAME"])
    return salted_hmac("first-admin", database, algorithm="sha256").hexdigest()[:32]


def is_needed() -> bool:
    """Others may be there already, by single sign-on or by `seltzdash invite`."""
    return not User.objects.filter(role=Role.ADMIN).exists()


def is_setup_open(token: str) -> bool:
    return constant_time_compare(token, setup_token()) and is_needed()


def create(user: User) -> User | None:
    """None if someone else came first."""
    with write_lock():
        if not is_needed():
            return None
        user.role = Role.ADMIN
        user.save()
    return user
