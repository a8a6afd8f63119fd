"""The smallest Django site with django-celery-results' admin, on SQLite in the working folder."""

import json
import sys
import uuid

from django.conf import settings
from django.core.wsgi import get_wsgi_application

APPS = ("admin", "auth", "contenttypes", "sessions", "messages")
PROCESSORS = ("template", "contrib.auth", "contrib.messages"), ("request", "auth", "messages")
settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    INSTALLED_APPS=[*(f"django.contrib.{app}" for app in APPS), "django_celery_results"],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": "results.sqlite3",
            "CONN_MAX_AGE": None,
        }
    },
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    f"django.{module}.context_processors.{name}"
                    for module, name in zip(*PROCESSORS, strict=True)
                ]
            },
        }
    ],
)
application = get_wsgi_application()

from django.contrib import admin  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.test import Client  # noqa: E402
from django.urls import path  # noqa: E402
from django_celery_results.models import TaskResult  # noqa: E402

urlpatterns = [path("admin/", admin.site.urls)]

if __name__ == "__main__":  # Seed it, and print a signed-in cookie.
    call_command("migrate", verbosity=0)
    TaskResult.objects.bulk_create(
        TaskResult(
            task_id=str(uuid.uuid4()),
            task_name="research",
            task_args=question,
            status="SUCCESS",
            result='"ok"',
        )
        for question in json.loads(sys.stdin.read())
    )
    client = Client()
    client.force_login(User.objects.create_superuser("admin"))
    print(f"sessionid={client.cookies['sessionid'].value}")
