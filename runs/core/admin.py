from typing import Any


class ReadOnly:
    """For records of what happened: they are looked at and acted on, never edited or deleted."""

    def has_add_permission(self, *_: Any, **__: Any) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
