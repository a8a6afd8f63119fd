from django.urls import include, path, register_converter

from runs.core.ids import IdConverter

register_converter(IdConverter, "id")

FEATURES = (
    *("research", "notifications", "evidence", "tables", "schedules"),
    *("sharing", "projects", "usage", "review_requests", "accounts", "help", "api", "core"),
)
urlpatterns = [path("", include(f"runs.{feature}.urls")) for feature in FEATURES]
