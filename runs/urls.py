from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path, register_converter
from django.urls.converters import IntConverter
from django.views.generic import RedirectView

from runs.api import views as api
from runs.views import (
    accounts,
    ask,
    batches,
    compare,
    evidence,
    export,
    health,
    notices,
    run,
    run_list,
    sandbox,
    saved_questions,
    schedules,
    share,
    usage,
)


class IdConverter(IntConverter):
    regex = "[0-9]{1,18}"  # What a database's integer can hold.


register_converter(IdConverter, "id")

urlpatterns = [
    path("runs/", run_list.show),
    path("runs/new/", ask.new),
    path("runs/schema/", ask.edit_schema),
    path("runs/<id:run_id>/", run.show),
    path("runs/<id:run_id>/cancel/", run.cancel),
    path("runs/<id:run_id>/export.<slug:extension>", export.run),
    path("runs/<id:run_id>/share/", share.manage),
    path("shared/<slug:token>/", share.public),
    path("batches/", batches.index),
    path("batches/new/", batches.new),
    path("batches/<id:batch_id>/", batches.show),
    path("batches/<id:batch_id>/act/", batches.act),
    path("batches/<id:batch_id>/export.<slug:extension>", export.batch),
    path("questions/", saved_questions.index),
    path("questions/new/", saved_questions.edit),
    path("questions/<id:question_id>/", saved_questions.use),
    path("questions/<id:question_id>/edit/", saved_questions.edit),
    path("runs/<id:run_id>/compare/", compare.show),
    path("runs/<id:run_id>/compare/<id:old_id>/", compare.show),
    path("runs/<id:run_id>/repeat/", schedules.create),
    path("recurring/", schedules.index),
    path("recurring/<id:schedule_id>/", schedules.show),
    path("recurring/<id:schedule_id>/edit/", schedules.edit),
    path("recurring/<id:schedule_id>/act/", schedules.act),
    path("notices/", notices.index),
    path("accounts/", accounts.account),
    path("v1/openapi.json", api.openapi),
    path("v1/<path:path>", api.serve),
    path("runs/<id:run_id>/check/", evidence.check_run),
    path("runs/<id:run_id>/value/", evidence.value),
    path("batches/<id:batch_id>/check/", evidence.check_batch),
    path("pages/<id:page_id>/", evidence.stored_page),
    path("usage/", usage.show),
    path("pulse/", health.pulse),
    path("healthz", health.healthz),
    path("accounts/login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout/", LogoutView.as_view()),
    path("accounts/password/", accounts.PasswordChange.as_view()),
    path("setup/<str:token>/", accounts.setup),
    path("sandbox/<slug:slug>", sandbox.page),
    path("", RedirectView.as_view(url="/runs/")),
]
