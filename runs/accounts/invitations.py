"""One-time links. The same kind invites someone, resets their password and lifts a lockout."""

import secrets
from datetime import timedelta

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from runs.core.lock import mark_changed, write_lock
from runs.core.refusal import Refused
from runs.models import Invitation, User

LIFETIME = timedelta(days=7)
REQUESTED_LIFETIME = timedelta(hours=1)


def new_seed(form_token: str | None = None, *asked: object) -> str:
    """The same for one showing of a form, so that a double click shows the link that works."""
    return _hash("seed", form_token or secrets.token_hex(), asked)


def secret_of(seed: str) -> str:
    return _hash("secret", seed)[:40]


def path_of(seed: str) -> str:
    return reverse("invitation", args=[secret_of(seed)])


def issue(
    user: User, by: User | None = None, seed: str = "", is_reset_request: bool = False
) -> str:
    """Returns the new link's seed. It replaces their earlier links, but a request only its like."""
    if not user.is_active:
        raise Refused(f"{user} is deactivated. Reactivate them in Django admin first.")
    seed, now = seed or new_seed(), timezone.now()
    can_mail = bool(settings.EMAIL_HOST and user.email)
    with write_lock():
        earlier = user.invitations.all()
        (earlier.filter(is_reset_request=True) if is_reset_request else earlier).delete()
        Invitation.objects.create(
            user=user,
            invited_by=by,
            is_reset_request=is_reset_request,
            digest=_hash("digest", secret_of(seed)),
            account_digest=_account_digest(user),
            expires_at=now + (REQUESTED_LIFETIME if is_reset_request else LIFETIME),
            mail_seed=seed if can_mail else "",
            mail_due_at=now if can_mail else None,
        )
        mark_changed()  # Wakes an idle worker.
    return seed


def find(secret: str) -> Invitation | None:
    """If it still works. Looking uses nothing up, because mail scanners open links too."""
    found = Invitation.objects.filter(digest=_hash("digest", secret)).select_related("user").first()
    return found if found and is_open(found) else None


def is_open(invitation: Invitation) -> bool:
    maker = invitation.invited_by
    return (
        invitation.user.is_active
        # Its maker saw it, and could otherwise come back through someone else's account.
        and (maker is None or (maker.is_active and maker.is_admin))
        and invitation.expires_at > timezone.now()
        and invitation.account_digest == _account_digest(invitation.user)
    )


def is_newcomer(user: User) -> bool:
    return user.last_login is None and not user.has_usable_password()


def accept(secret: str, password_hash: str) -> User | None:
    """None if the link has stopped working. Django ends the sessions of the old password."""
    with write_lock():
        if not (invitation := find(secret)):
            return None
        user = invitation.user
        user.invitations.all().delete()
        user.password = password_hash
        user.save(update_fields=["password"])
        lift_lockout(username=user.username)
    return user


def _account_digest(user: User) -> str:
    return _hash("account", user.password, user.email)


def _hash(purpose: str, *parts: object) -> str:
    return salted_hmac(f"invitation-{purpose}", repr(parts), algorithm="sha256").hexdigest()
