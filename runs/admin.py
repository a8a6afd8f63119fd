"""Django admin's own settings. Each feature registers its pages."""

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import reverse_lazy

import runs.accounts.admin
import runs.notifications.admin
import runs.projects.admin
import runs.research.admin
import runs.schedules.admin
import runs.sharing.admin
import runs.tables.admin  # noqa: F401

apps.get_app_config("axes").verbose_name = "Sign-ins"
admin.site.site_header = admin.site.site_title = "seltzdash admin"
admin.site.index_title = "Manage the dashboard"
admin.site.enable_nav_sidebar = False  # The lists need its room.
admin.site.site_url = reverse_lazy("run_list")  # type: ignore[assignment]
admin.site.unregister(Group)  # A person's role is all that decides what they may do.
