from django.urls import path

from runs.projects import views

urlpatterns = [
    path("projects/<id:project_id>/", views.show, name="project"),
]
