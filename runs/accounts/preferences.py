from runs.core.lock import write_lock
from runs.models import User
from runs.schedules import slots


def save(user: User, email: str, wants_email: bool, time_zone: str) -> None:
    with write_lock():
        User.objects.filter(pk=user.pk).update(email=email, wants_email=wants_email)
        slots.set_time_zone(user, time_zone)
