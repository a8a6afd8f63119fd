from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group

from runs.admin import notice, run, share, team, user, work  # noqa: F401

apps.get_app_config("axes").verbose_name = "Sign-ins"
admin.site.site_header = admin.site.site_title = "seltzdash admin"
admin.site.index_title = "Manage the dashboard"
admin.site.site_url = "/runs/"
admin.site.unregister(Group)  # A person's role is all that decides what they may do.
