from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from runs.accounts import views

sign_in = LoginView.as_view(template_name="accounts/login.html", redirect_authenticated_user=True)

urlpatterns = [
    path("accounts/", views.account, name="account"),
    path("accounts/tokens/", views.create_token, name="create_token"),
    path("accounts/tokens/<id:token_id>/revoke/", views.revoke_token, name="revoke_token"),
    path("accounts/login/", sign_in, name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/password/", views.PasswordChange.as_view(), name="change_password"),
    path("setup/<str:token>/", views.setup, name="setup"),
]
