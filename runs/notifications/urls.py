from django.urls import path
from django.views.generic import RedirectView

from runs.notifications import views

urlpatterns = [
    path("notifications/", views.index, name="notifications"),
    path("notifications/header/", views.header, name="header"),
    path("notices/", RedirectView.as_view(pattern_name="notifications"), name="old_notifications"),
]
