import sys

from django.apps import AppConfig
from django.db.backends.signals import connection_created

# A thread gives up the interpreter at each query and each row that it reads, and by default waits
# 5 ms to have it back from a busy one. A page, or the write lock's holder, would do so many times.
SWITCH_SECONDS = 0.0002


class RunsConfig(AppConfig):
    name = "runs"
    verbose_name = "Dashboard"

    def ready(self) -> None:
        from runs.core import lock  # It needs the models.

        connection_created.connect(lock.queue_writes)
        sys.setswitchinterval(SWITCH_SECONDS)
