from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from runs.accounts.views import account, people, sign_in

login = LoginView.as_view(template_name="accounts/login.html", redirect_authenticated_user=True)

urlpatterns = [
    path("accounts/", account.account, name="account"),
    path("accounts/tokens/", account.create_token, name="create_token"),
    path("accounts/tokens/<id:token_id>/revoke/", account.revoke_token, name="revoke_token"),
    path("accounts/login/", login, name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/password/", account.PasswordChange.as_view(), name="change_password"),
    path("accounts/password/forgot/", sign_in.forgot_password, name="forgot_password"),
    path("accounts/sso/", sign_in.sso, name="sso"),
    path("accounts/sso/callback/", sign_in.sso, {"is_callback": True}, name="sso_callback"),
    path("people/", people.index, name="people"),
    path("people/<id:user_id>/link/", people.new_link, name="new_link"),
    path("invitation/<slug:secret>/", sign_in.invitation, name="invitation"),
    path("setup/<str:token>/", account.setup, name="setup"),
]
