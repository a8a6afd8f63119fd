from django.urls import path
from django.views.generic import RedirectView

from runs.research.views import ask, follow_up, run, run_list, saved_questions

urlpatterns = [
    path("runs/", run_list.show, name="run_list"),
    path("runs/new/", ask.new, name="new_run"),
    path("runs/schema/", ask.edit_schema, name="edit_schema"),
    path("runs/<id:run_id>/", run.show, name="run"),
    path("runs/<id:run_id>/cancel/", run.cancel, name="cancel_run"),
    path("runs/<id:run_id>/follow-up/", follow_up.ask, name="follow_up"),
    path("runs/<id:run_id>/title/", run.title, name="run_title"),
    path("runs/<id:run_id>/release/", run.release, name="release_run"),
    path("runs/<id:run_id>/resend/", run.settle, {"send_again": True}, name="resend_run"),
    path("runs/<id:run_id>/give-up/", run.settle, {"send_again": False}, name="give_up_run"),
    path("questions/", saved_questions.index, name="saved_question_list"),
    path("questions/new/", saved_questions.new, name="new_saved_question"),
    path("questions/<id:question_id>/", saved_questions.use, name="saved_question"),
    path("questions/<id:question_id>/edit/", saved_questions.edit, name="edit_saved_question"),
    path(
        "questions/<id:question_id>/delete/", saved_questions.delete, name="delete_saved_question"
    ),
    path("", RedirectView.as_view(pattern_name="run_list"), name="home"),
]
