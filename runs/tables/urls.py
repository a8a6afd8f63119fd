from django.urls import path

from runs.tables import views

urlpatterns = [
    path("batches/", views.index, name="batch_list"),
    path("batches/new/", views.new, name="new_batch"),
    path("batches/<id:batch_id>/", views.show, name="batch"),
    path("batches/<id:batch_id>/run/", views.run_rows, {"group": "waiting"}, name="run_batch"),
    path("batches/<id:batch_id>/retry/", views.run_rows, {"group": "failed"}, name="retry_batch"),
    path("batches/<id:batch_id>/cancel/", views.cancel, name="cancel_batch"),
    path("batches/<id:batch_id>/resume/", views.resume, name="resume_batch"),
    path("batches/<id:batch_id>/check/", views.check, name="check_batch"),
]
