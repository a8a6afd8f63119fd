from django.db import models

from runs.models.project import Work
from runs.models.user import User


class Notification(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="notifications", db_index=False)
    title = models.CharField(max_length=300)
    detail = models.TextField(blank=True)
    path = models.TextField()
    # What it is about. That decides who may see it, also after a move to another project.
    run = models.ForeignKey("Run", models.CASCADE, null=True, related_name="+")
    table = models.ForeignKey("Table", models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    is_read = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["user", "is_read"], name="notice_by_user")]

    def __str__(self) -> str:
        return self.title

    @property
    def about(self) -> Work | None:
        return self.run or self.table


class Destination(models.Model):
    """A team channel that is told of runs and batches that end."""

    name = models.CharField(max_length=100)
    url = models.CharField(
        "address",
        max_length=2000,
        help_text="Paste the webhook address from Slack, Teams or Discord. Any other http(s) "
        "address is sent JSON, and an Apprise URL works too. It is a secret: only admins see it.",
    )
    is_active = models.BooleanField("active", default=True)

    def __str__(self) -> str:
        return self.name


class Delivery(models.Model):
    notification = models.ForeignKey(Notification, models.CASCADE)
    destination = models.ForeignKey(
        Destination, models.CASCADE, null=True, help_text="None for the owner's e-mail."
    )
    due_at = models.DateTimeField(null=True, db_index=True)
    tries = models.PositiveSmallIntegerField(default=0)
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"To {self.destination or 'e-mail'}"
