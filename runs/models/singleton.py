from typing import Any, Self, cast

from django.db import models

from runs.models.prepared import prepared


@prepared
def _row_of(model: type[models.Model]) -> models.QuerySet[models.Model]:
    return model._default_manager.filter(pk=1)


class Singleton(models.Model):
    class Meta:
        abstract = True

    @classmethod
    def load(cls) -> Self:
        found = _row_of(cls)
        return cast(Self, found[0]) if found else cls._default_manager.get_or_create(pk=1)[0]

    @classmethod
    def lock(cls) -> Self:
        """Load the row, and hold it until the transaction ends."""
        return cls._default_manager.select_for_update().get_or_create(pk=1)[0]

    @classmethod
    def change(cls, **values: Any) -> None:
        if not cls._default_manager.update(**values):
            cls.load()
            cls._default_manager.update(**values)
