"""Asking one question."""

from runs.core import cancel, lifecycle, submit
from runs.core.lock import write_lock
from runs.models import Run, Status, User


def ask(user: User, asked: submit.RunRequest, key: str | None) -> tuple[Run, bool]:
    """An edited copy replaces a run that still waits. Otherwise both would be paid for."""
    with write_lock():
        if asked.previous:
            with lifecycle.locked_run(asked.previous.id) as earlier:
                if earlier.status == Status.QUEUED and earlier.owner_id == user.pk:
                    cancel.cancel(earlier.id, user)
        return submit.submit(user, asked, key)
