from django.urls import path

from runs.projects import views

urlpatterns = [
    path("projects/", views.index, name="project_list"),
    path("projects/new/", views.new, name="new_project"),
    path("projects/<id:project_id>/", views.show, name="project"),
    path("projects/<id:project_id>/edit/", views.edit, name="edit_project"),
    *(
        path(f"{start}/{verb}/", view, {"is_archived": verb == "archive"}, name=f"{verb}_{name}")
        for start, view, name in (
            ("projects/<id:project_id>", views.archive, "project"),
            ("work", views.archive_work, "work"),
        )
        for verb in ("archive", "restore")
    ),
    path("work/move/", views.move, name="move_work"),
]
