from django.contrib import admin
from django.urls import include, path

from runs.accounts.views.sign_in import admin_login

urlpatterns = [
    path("admin/login/", admin_login),
    path("admin/", admin.site.urls),
    path("", include("runs.urls")),
]

handler400 = "runs.core.errors.bad_request"
handler403 = "runs.core.errors.forbidden"
handler404 = "runs.core.errors.not_found"
handler500 = "runs.core.errors.server_error"
