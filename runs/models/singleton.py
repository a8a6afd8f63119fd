from typing import Any, Self

from django.db import models


class Singleton(models.Model):
    class Meta:
        abstract = True

    @classmethod
    def load(cls) -> Self:
        return cls._default_manager.get_or_create(pk=1)[0]

    @classmethod
    def lock(cls) -> Self:
        """Load the row, and hold it until the transaction ends."""
        return cls._default_manager.select_for_update().get_or_create(pk=1)[0]

    @classmethod
    def change(cls, **values: Any) -> None:
        if not cls._default_manager.update(**values):
            cls.load()
            cls._default_manager.update(**values)
