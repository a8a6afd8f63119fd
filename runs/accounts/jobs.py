"""Mail one-time links."""

import logging

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.utils import timezone

from runs.accounts import invitations
from runs.models import Invitation
from runs.notifications.jobs import CLAIM, next_try, subject

log = logging.getLogger(__name__)

DONE = {"mail_due_at": None, "mail_seed": ""}


def due() -> QuerySet[Invitation]:
    return Invitation.objects.filter(mail_due_at__lte=timezone.now())


def mail_next() -> bool:
    invitation = due().select_related("user", "invited_by").order_by("mail_due_at").first()
    if invitation is None:
        return False
    this, tries = Invitation.objects.filter(digest=invitation.digest), invitation.mail_tries + 1
    if not invitations.is_open(invitation):
        this.update(**DONE)
        return True
    claim = this.filter(mail_tries=invitation.mail_tries)
    if not claim.update(mail_tries=tries, mail_due_at=timezone.now() + CLAIM):
        return True
    try:
        send_mail(*_message(invitation), None, [invitation.user.email])
    except (OSError, ValueError) as error:
        # A spam filter may quote the link that it refused.
        reason = str(error).replace(invitations.secret_of(invitation.mail_seed), "…")
        log.warning("Mailing a link to %s failed on try %s: %s", invitation.user, tries, reason)
        due_at = next_try(tries)
        this.update(mail_error=reason, **({"mail_due_at": due_at} if due_at else DONE))
    else:
        this.update(mail_error="", mailed_at=timezone.now(), **DONE)
    return True


def _message(invitation: Invitation) -> tuple[str, str]:
    user, sender = invitation.user, invitation.invited_by or "An admin"
    title = "Choose a new password for seltzdash"
    if invitation.is_reset_request:
        reason = "Someone asked to reset your password. If that was not you, ignore this message."
    elif invitations.is_newcomer(user):
        title = "You are invited to seltzdash"
        reason = f"{sender} has invited you to seltzdash, your team’s research dashboard."
    else:
        reason = f"{sender} has made you a link for a new password."
    expires_at = invitation.expires_at.astimezone(user.zone)
    return subject(title), (
        f"{reason}\n\nYour username is {user.username}. Choose your password here:\n\n"
        f"{settings.SITE_URL}{invitations.path_of(invitation.mail_seed)}\n\n"
        f"The link works once, until {expires_at:%d %b %Y, %H:%M %Z}.\n"
    )
