from django.urls import path

from runs.api import views

urlpatterns = [
    path("v1/openapi.json", views.openapi, name="openapi"),
    path("v1/<path:path>", views.serve, name="api"),
]
