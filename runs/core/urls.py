from django.urls import path

from runs.core import sandbox_pages, views

urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("sandbox/<str:slug>", sandbox_pages.page, name="sandbox_page"),
]
