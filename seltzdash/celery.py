import os

from celery import Celery
from celery.signals import setup_logging, task_prerun
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "seltzdash.settings")
# The web process runs Django's checks; here they would load every view for nothing.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("seltzdash", include=["runs.worker.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@setup_logging.connect
def keep_djangos_logging(**_: object) -> None:
    """With a receiver on this signal, Celery leaves logging alone."""


@task_prerun.connect
def check_the_database_connection(**_: object) -> None:
    """As Django does before each request."""
    close_old_connections()
