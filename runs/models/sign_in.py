"""The ways in, other than a known password."""

from django.db import models
from django.utils import timezone

from runs.models.user import User


class Invitation(models.Model):
    """A one-time link with which someone chooses a password. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="invitations", db_index=False)
    invited_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    is_reset_request = models.BooleanField(default=False)
    digest = models.CharField(max_length=64, unique=True)
    # A hash of the password and the address. Changing either cancels the link.
    account_digest = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    # With the secret key, the worker makes the link from this. It is erased once the mail has gone.
    mail_seed = models.CharField(max_length=64, blank=True)
    mail_due_at = models.DateTimeField(null=True)
    mail_tries = models.PositiveSmallIntegerField(default=0)
    mail_error = models.TextField(blank=True)
    mailed_at = models.DateTimeField(null=True)

    class Meta:
        # Anyone can request a reset, so that link must not take the place of an admin's.
        constraints = [
            models.UniqueConstraint(fields=["user", "is_reset_request"], name="one_link_of_a_kind")
        ]


class ResetRequest(models.Model):
    """One use of “Forgot your password?”, kept for as long as it counts towards the limit."""

    who = models.CharField(max_length=254, blank=True)  # Erased once it has been looked up.
    client = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)


class Identity(models.Model):
    """Who someone is at an OpenID Connect provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities", db_index=False)
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        verbose_name = "single sign-on identity"
        verbose_name_plural = "single sign-on identities"
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_per_identity"),
            models.UniqueConstraint(fields=["user", "issuer"], name="one_identity_per_issuer"),
        ]

    def __str__(self) -> str:
        return self.subject
