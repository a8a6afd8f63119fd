from django.urls import path

from runs.evidence import views

urlpatterns = [
    path("runs/<id:run_id>/check/", views.check_run, name="check_run"),
    path("runs/<id:run_id>/value/", views.value, name="value"),
    path("runs/<id:run_id>/claims/<id:number>/", views.claim, name="claim"),
    path("pages/<id:page_id>/", views.stored_page, name="stored_page"),
]
