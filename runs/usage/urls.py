from django.urls import path

from runs.usage import views

urlpatterns = [path("usage/", views.show, name="usage")]
