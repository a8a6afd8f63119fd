import re

import pytest
from django.test import Client

from runs import urls
from runs.models import Role, User
from runs.services import accounts
from tests.conftest import fresh

OPEN = ("healthz", "accounts/login/", "setup/", "sandbox/", "shared/", "v1/")


@pytest.mark.parametrize(
    "route", [str(url.pattern) for url in urls.urlpatterns] + ["admin/runs/run/"]
)
def test_everything_else_needs_sign_in(client, db, route):
    response = client.get("/" + re.sub("<[^>]+>", "1", route))
    assert route.startswith(OPEN) or "/login/?next=" in response.url


def test_a_permalink_returns_there_after_sign_in(client, ask):
    permalink = ask().get_absolute_url()
    login = client.get(permalink).url
    assert client.post(login, {"username": "analyst", "password": "secret"}).url == permalink


def test_an_expired_login_moves_the_whole_page(client, db):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/runs/?q=a"}
    response = client.get("/pulse/", headers=headers)
    assert response["HX-Redirect"] == "/accounts/login/?next=%2Fruns%2F%3Fq%3Da"
    assert response.content == b""


@pytest.mark.parametrize(
    ("who", "allowed"),
    [("analyst", True), ("admin_user", True), ("colleague", False), ("viewer", False)],
)
def test_who_may_cancel(client, ask, request, who, allowed):
    run = ask()
    client.force_login(request.getfixturevalue(who))
    url = f"/runs/{run.id}/cancel/"
    assert (
        (url in client.get("/runs/").text)
        == (url in client.get(f"/runs/{run.id}/").text)
        == allowed
    )
    assert client.get(url).status_code == 405
    assert client.post(url).status_code == (302 if allowed else 403)
    assert (fresh(run).status == "cancelled") == allowed


def test_a_viewer_cannot_submit(client, viewer):
    client.force_login(viewer)
    assert client.post("/runs/new/", {"query": "q"}).status_code == 403
    assert "/runs/new/" not in client.get("/runs/").text


def test_the_role_decides_who_enters_admin(client, admin_user):
    client.force_login(admin_user)
    assert client.get("/admin/").status_code == 200
    admin_user.role = Role.ANALYST
    admin_user.save()
    assert client.get("/admin/").status_code == 302


def test_a_post_needs_the_csrf_token(analyst):
    client = Client(enforce_csrf_checks=True)
    client.force_login(analyst)
    assert client.post("/runs/new/", {"query": "q"}).status_code == 403


def test_the_content_security_policy_is_strict(page):
    policy = page.get("/runs/")["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("proxies", [0, 1])
def test_throttling_sees_the_real_client(client, analyst, settings, proxies):
    settings.PROXY_COUNT = proxies

    def sign_in(password, forwarded):
        data = {"username": "analyst", "password": password}
        return client.post("/accounts/login/", data, HTTP_X_FORWARDED_FOR=forwarded).status_code

    for number in range(5):
        sign_in("wrong", f"192.0.2.{number}, 203.0.113.7")
    assert sign_in("secret", "192.0.2.99, 203.0.113.7") == 429
    assert sign_in("secret", "203.0.113.8") == (302 if proxies else 429)


def test_password_change(page, analyst):
    new = "a longer pass phrase"
    page.post(
        "/accounts/password/",
        {"old_password": "secret", "new_password1": new, "new_password2": new},
    )
    assert User.objects.get().check_password(new)


def test_the_setup_link_works_once(client, db):
    link = f"/setup/{accounts.setup_token()}/"
    data = {"username": "first", "password1": "a long phrase", "password2": "a long phrase"}
    assert client.post("/setup/guess/", data).status_code == 404
    assert client.post(link, data).url == "/runs/"
    assert client.post(link, data | {"username": "second"}).status_code == 404
    assert User.objects.get().is_superuser
