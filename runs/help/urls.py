from django.urls import path

from runs.help import views

urlpatterns = [
    path("help/", views.page, name="help"),
    path("help/<slug:name>/", views.page, name="help_page"),
    path("help/images/<str:name>", views.image, name="help_image"),
]
