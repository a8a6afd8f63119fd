import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone

from runs.models.run import Run
from runs.models.table import Table
from runs.models.user import User


def new_token() -> str:
    return secrets.token_urlsafe(24)


class ShareLink(models.Model):
    token = models.CharField(max_length=32, unique=True, default=new_token)
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="share_links")
    table = models.ForeignKey(Table, models.CASCADE, null=True, related_name="share_links")
    view_params = models.JSONField(default=dict, help_text="The table's order and filters.")
    column_keys = models.JSONField(default=list, help_text="Those on screen when it was made.")
    created_by = models.ForeignKey(User, models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    shows_corrections = models.BooleanField(
        default=True, help_text="Links made by version 0.1 promised to show none."
    )

    class Meta:
        verbose_name = "public link"
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(run=None) ^ models.Q(table=None), name="link_to_run_or_table"
            )
        ]

    def __str__(self) -> str:
        return f"Link to “{self.run or self.table}”"

    def get_absolute_url(self) -> str:
        return reverse("public_link", args=[self.token])

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "open" if timezone.now() < self.expires_at else "expired"
