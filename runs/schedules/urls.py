from django.urls import path
from django.views.generic import RedirectView

from runs.schedules import views

urlpatterns = [
    path("runs/<id:run_id>/compare/", views.comparison, name="compare"),
    path("runs/<id:run_id>/compare/<id:old_id>/", views.comparison, name="compare_with"),
    path("runs/<id:run_id>/repeat/", views.new, name="new_schedule"),
    path("tables/<id:table_id>/schedule/", views.of_table, name="table_schedule"),
    path("schedules/", views.index, name="schedule_list"),
    path("schedules/<id:schedule_id>/", views.show, name="schedule"),
    path("schedules/<id:schedule_id>/edit/", views.edit, name="edit_schedule"),
    path("schedules/<id:schedule_id>/run/", views.run_now, name="run_schedule"),
    path("schedules/<id:schedule_id>/pause/", views.pause, name="pause_schedule"),
    path("schedules/<id:schedule_id>/resume/", views.resume, name="resume_schedule"),
    path("schedules/<id:schedule_id>/delete/", views.delete, name="delete_schedule"),
    # Bookmarks, and messages that were sent, hold these.
    *(
        path(f"recurring/{rest}", RedirectView.as_view(pattern_name=name), name=f"old_{name}")
        for rest, name in [
            ("", "schedule_list"),
            ("<id:schedule_id>/", "schedule"),
            ("<id:schedule_id>/edit/", "edit_schedule"),
        ]
    ),
]
