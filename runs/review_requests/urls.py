from django.urls import path

from runs.review_requests import views

urlpatterns = [
    path("runs/<id:run_id>/review-request/", views.ask_of_run, name="request_run_review"),
    path("tables/<id:table_id>/review-request/", views.ask_of_table, name="request_table_review"),
    path("review-requests/<id:request_id>/done/", views.finish, name="finish_review"),
    path("review-requests/<id:request_id>/withdraw/", views.withdraw, name="withdraw_review"),
]
