from django.contrib.auth.views import LogoutView
from django.urls import path

from runs.accounts.views import account, links, people, sign_in

urlpatterns = [
    path("accounts/", account.account, name="account"),
    path("accounts/tokens/", account.create_token, name="create_token"),
    path("accounts/tokens/<id:token_id>/revoke/", account.revoke_token, name="revoke_token"),
    path("accounts/login/", sign_in.Login.as_view(), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/password/", account.PasswordChange.as_view(), name="change_password"),
    path("accounts/password/forgot/", sign_in.forgot_password, name="forgot_password"),
    path("accounts/sso/", sign_in.sso, name="sso"),
    path("accounts/sso/callback/", sign_in.sso, {"is_callback": True}, name="sso_callback"),
    path("people/", people.index, name="people"),
    path("people/<id:user_id>/link/", people.new_link, name="new_link"),
    path("invitation/<slug:secret>/", links.invitation, name="invitation"),
    path("setup/<str:secret>/", links.setup, name="setup"),
]
