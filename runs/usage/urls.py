from django.urls import path

from runs.usage import views

urlpatterns = [
    path("usage/", views.show, name="usage"),
    path("usage/runs/", views.runs, name="usage_runs"),
    path("usage/export.csv", views.export_csv, name="export_usage"),
]
