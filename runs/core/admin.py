from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.utils import timezone


def to_the_second(field: str, label: str) -> Callable[..., str]:
    """A column or read-only field for a time, which Django would give to the minute."""

    @admin.display(description=label)
    def show(_: object, record: object) -> str:
        moment: datetime | None = getattr(record, field)
        return f"{timezone.localtime(moment):%Y-%m-%d %H:%M:%S %Z}" if moment else "-"

    return show


class ReadOnly:
    """For records of what happened: they are looked at and acted on, never edited or deleted."""

    def has_add_permission(self, *_: Any, **__: Any) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
