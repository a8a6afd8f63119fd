from decimal import Decimal
from typing import Any

from django.core.validators import MinValueValidator
from django.db import models

from runs.models.singleton import Singleton


def limit_field(help_text: str, **options: Any) -> "models.DecimalField[Any, Decimal | None]":
    return models.DecimalField(
        max_digits=9,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=help_text,
        **options,
    )


class Team(Singleton):
    """What an admin can change without a restart."""

    person_limit = limit_field(
        "In dollars, for everyone without a limit of their own. Empty means no limit.",
        verbose_name="monthly limit per person",
        default=Decimal(250),
    )
    team_limit = limit_field(
        "In dollars, counting runs started elsewhere too. Empty means no limit.",
        verbose_name="monthly limit for the team",
    )
    batch_concurrency = models.PositiveSmallIntegerField(
        "runs at once in a batch", default=20, validators=[MinValueValidator(1)]
    )
    public_links = models.BooleanField(
        "allow public links",
        default=True,
        help_text="While this is off, no link can be made and none of the existing ones opens.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "team settings"

    def __str__(self) -> str:
        return "Team settings"
