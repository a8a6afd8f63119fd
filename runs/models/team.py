from django.db import models

from runs.models.state import Singleton


class Team(Singleton):
    """What an admin can change without a restart."""

    public_links = models.BooleanField(
        "allow public links",
        default=True,
        help_text="While this is off, no link can be made and none of the existing ones opens.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "team settings"

    def __str__(self) -> str:
        return "Team settings"
