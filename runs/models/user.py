from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import AbstractUser
from django.contrib.sessions.models import Session
from django.db import models
from django.db.models.functions import Lower

from runs.models.team import limit_field


class Role(models.TextChoices):
    VIEWER = "viewer"
    ANALYST = "analyst"
    ADMIN = "admin"


class User(AbstractUser):
    role = models.CharField(
        max_length=10,
        choices=Role,
        default=Role.ANALYST,
        help_text="Viewers read. Analysts also submit and manage their own work. Admins do all.",
    )
    monthly_limit = limit_field("In dollars. Leave it empty for the team’s limit per person.")
    time_zone = models.CharField(max_length=64, blank=True)
    last_project = models.ForeignKey("Project", models.SET_NULL, null=True, related_name="+")
    wants_email = models.BooleanField("e-mail me my notifications", default=False)
    # Apart from `email`, which people can change for themselves.
    sso_email = models.EmailField(
        "single sign-on address",
        blank=True,
        help_text="Whoever the provider verifies as this address first gets this account.",
    )

    hidden_projects: tuple[int, ...] | None = None
    """Kept by `permissions.hidden_projects`."""
    hidden_batches: tuple[int, ...] | None = None
    """Kept by `permissions.hidden_batches`."""
    subtotals: dict[object, Any] | None = None
    """Kept by `spending.read_ahead`."""

    class Meta(AbstractUser.Meta):
        constraints = [
            models.UniqueConstraint(
                Lower("sso_email"),
                condition=~models.Q(sso_email=""),
                name="one_user_per_sso_email",
                violation_error_message="Someone else has that single sign-on address.",
            )
        ]

    def __str__(self) -> str:
        return self.get_full_name() or self.username

    def save(self, *args: Any, **kwargs: Any) -> None:
        # The role is the one switch. Django's flags follow it, except in `createsuperuser`.
        if self._state.adding and self.is_superuser:
            self.role = Role.ADMIN
        self.is_staff = self.is_superuser = self.is_admin
        # On coming back too, for someone who was deactivated in another way.
        if User.objects.filter(pk=self.pk).exclude(is_active=self.is_active).exists():
            self._revoke_access()
        super().save(*args, **kwargs)

    def _revoke_access(self) -> None:
        self.tokens.all().delete()
        self.invitations.all().delete()
        for session in Session.objects.all():
            if session.get_decoded().get(SESSION_KEY) == str(self.pk):
                session.delete()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or settings.TIME_ZONE)

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN
