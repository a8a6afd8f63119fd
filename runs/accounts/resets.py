"""“Forgot your password?”

The request only records what was typed, and the worker looks it up. So neither the answer nor
the time it takes depends on who exists.
"""

import ipaddress
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from runs.accounts import invitations
from runs.core.lock import write_lock
from runs.models import ResetRequest, User

WINDOW = timedelta(minutes=15)
PER_CLIENT = 5


def record(who: str, client_address: str | None) -> bool:
    """False if this client has asked too often."""
    client = _client(client_address or "")
    recent = ResetRequest.objects.filter(client=client, created_at__gt=timezone.now() - WINDOW)
    with write_lock():
        if recent.count() >= PER_CLIENT:
            return False
        ResetRequest.objects.create(who=who, client=client)
    return True


def _client(address: str) -> str:
    """An IPv6 client has a whole network to choose addresses from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def due() -> QuerySet[ResetRequest]:
    return ResetRequest.objects.filter(~Q(who="") | Q(created_at__lte=timezone.now() - WINDOW))


def answer_next() -> bool:
    with write_lock():
        if not (request := due().first()):
            return False
        if not request.who:
            request.delete()
            return True
        for user in _meant_by(request.who):
            if _may_reset(user):
                invitations.issue(user, is_reset_request=True)
        ResetRequest.objects.filter(pk=request.pk).update(who="")
    return True


def _meant_by(who: str) -> QuerySet[User]:
    """An address that an admin gave comes before one that someone typed for themselves."""
    vouched_for = User.objects.filter(Q(username__iexact=who) | Q(sso_email__iexact=who))
    return vouched_for or User.objects.filter(email__iexact=who)


def _may_reset(user: User) -> bool:
    recent = user.invitations.filter(is_reset_request=True, created_at__gt=timezone.now() - WINDOW)
    # Only an admin gives a first password. It would outlast an invitation, and let someone who
    # uses single sign-on past the provider's second factor.
    has_password = user.has_usable_password()
    return user.is_active and has_password and bool(user.email) and not recent.exists()
